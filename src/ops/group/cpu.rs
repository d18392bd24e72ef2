//! Grouping on the CPU: a counting sort.

use crate::device::Buffer;
use crate::ops::listed::unsigned;
use crate::rows::Shape;
use crate::{DeviceVector, Index, Offsets, RaggedDeviceArray, Result, VectorRef};

/// The entries of each group. Every key is below `groups`.
pub fn group(keys: &VectorRef<impl Index>, groups: usize) -> Result<RaggedDeviceArray<u64>> {
    let (device, keys) = (keys.device(), keys.on_host().row(0));
    let mut entries = Buffer::new::<u64>(device, keys.len())?;
    let mut bounds = Buffer::new::<u64>(device, groups + 1)?;
    let (slots, cursors) = (entries.on_host_mut::<u64>(), &mut bounds.on_host_mut::<u64>()[1..]);
    keys.iter().for_each(|&key| cursors[unsigned(key)] += 1);
    // Each cursor goes from its group's start to its end, which is the bound that it is stored in.
    let mut start = 0;
    for cursor in cursors.iter_mut() {
        start += std::mem::replace(cursor, start);
    }
    for (&key, entry) in keys.iter().zip(0..) {
        let cursor = &mut cursors[unsigned(key)];
        slots[*cursor as usize] = entry;
        *cursor += 1;
    }
    let offsets = Offsets::new(device, bounds.on_host::<u64>())?;
    RaggedDeviceArray::from_parts(DeviceVector::from_buffer(entries), offsets)
}

pub fn find_rows(shape: &Shape, elements: &VectorRef<u64>, rows: &mut VectorRef<u64>) {
    let shape = shape.on_host();
    let row_of = |element: u64| shape.row_holding(element as usize) as u64;
    let elements = elements.on_host().row(0);
    rows.on_host_mut().for_each_piece(|_, positions, piece| {
        piece.iter_mut().zip(&elements[positions]).for_each(|(row, &at)| *row = row_of(at));
    });
}
