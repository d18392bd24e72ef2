//! Moving values of any type between rows on one device.

mod cuda;

use super::{ArrayRef, Layout, PitchedDeviceArray};
use crate::{Device, Element, Result};

/// The two must be on one device, and have the same row lengths.
pub fn copy<T: Element>(
    from: &ArrayRef<T, impl Layout>,
    to: &mut ArrayRef<T, impl Layout>,
) -> Result<()> {
    if let Some(gpu) = from.device().gpu() {
        return cuda::copy(gpu, from, to);
    }
    let from = from.on_host();
    to.on_host_mut()
        .for_each_piece(|row, positions, piece| piece.copy_from_slice(&from.row(row)[positions]));
    Ok(())
}

pub fn fill<T: Element>(to: &mut ArrayRef<T, impl Layout>, value: T) -> Result<()> {
    refuse_odd_size_in_graph::<T>(to.device())?;
    if let Some(gpu) = to.device().clone().gpu() {
        return cuda::fill(gpu, to, value);
    }
    to.on_host_mut().for_each_piece(|_, _, piece| piece.fill(value));
    Ok(())
}

/// Copies as much of each row as fits, and then `fill`. The two must have as many rows.
pub fn pad<T: Element>(
    from: &ArrayRef<T, impl Layout>,
    fill: T,
    to: &mut PitchedDeviceArray<T>,
) -> Result<()> {
    refuse_odd_size_in_graph::<T>(to.device())?;
    if let Some(gpu) = from.device().gpu() {
        return cuda::pad(gpu, from, fill, to);
    }
    let from = from.on_host();
    to.on_host_mut().for_each_piece(|row, positions, piece| {
        let values = from.row(row).get(positions.start..).unwrap_or_default();
        let (copied, rest) = piece.split_at_mut(values.len().min(piece.len()));
        copied.copy_from_slice(&values[..copied.len()]);
        rest.fill(fill);
    });
    Ok(())
}

/// A GPU must upload a fill value whose size does not divide 16, and a graph cannot replay that.
fn refuse_odd_size_in_graph<T>(device: &Device) -> Result<()> {
    if cuda::PACK_BYTES.is_multiple_of(size_of::<T>()) {
        return Ok(());
    }
    device.refuse_in_graph("filling with an element whose size does not divide 16")
}
