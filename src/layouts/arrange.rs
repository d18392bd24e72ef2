//! Putting a dataset's rows into each of the layouts.

use std::any::Any;
use std::sync::Arc;

use super::advice::DRIVER_PITCH_BYTES;
use super::{Dataset, Skipped, Storage};
use crate::array::padded_width;
use crate::device::{Address, Buffer};
use crate::rows::{Rows, Shape, Starts};
use crate::{
    Device, DeviceVector, Offsets, Pitch, PitchedDeviceArray, PitchedRef, RaggedDeviceArray, Result,
};

/// The most rows to allocate one by one. Each costs the driver some ten microseconds, and as much
/// to free.
const MOST_ALLOCATIONS: usize = 1 << 17;
/// The alignment that the driver promises for an allocation. It may round further.
const ALLOCATION_ALIGNMENT: usize = 256;
const MOST_HOST_BYTES: usize = 2 << 30;

/// Some rows that do not overlap, what owns their values, and the bytes that it has for them.
pub struct Built(pub Rows, pub Box<dyn Any>, pub usize);

/// Why the layout should not be tried, if it would not fit or would take too long.
pub fn refuse(device: &Device, data: &Dataset, storage: Storage) -> Result<Option<Skipped>> {
    if storage == Storage::PerRow && data.rows() > MOST_ALLOCATIONS {
        return Ok(Some(Skipped(format!("{} allocations would take many seconds", data.rows()))));
    }
    let mut row_bytes = padded_width(data.longest())? * size_of::<f32>();
    if device.is_cuda() && matches!(storage, Storage::Pitched | Storage::PitchedMisaligned) {
        row_bytes = row_bytes.next_multiple_of(DRIVER_PITCH_BYTES);
    }
    let bytes = row_bytes as f64 * data.rows() as f64;
    let room = device.gpu().map_or(MOST_HOST_BYTES, |gpu| gpu.memory_bytes() / 4);
    let too_big = storage.is_rectangle() && bytes > room as f64;
    Ok(too_big.then(|| Skipped(format!("pads to {:.1} GiB", bytes / f64::from(1 << 30)))))
}

pub fn arrange(device: &Device, data: &Dataset, storage: Storage) -> Result<Built> {
    if storage == Storage::PerRow {
        return allocate_each_row(device, data);
    }
    let ragged = RaggedDeviceArray::from_offsets(device, data.values(), data.offsets())?;
    rearrange(ragged, data, storage)
}

fn allocate_each_row(device: &Device, data: &Dataset) -> Result<Built> {
    let upload = |row| -> Result<DeviceVector<f32>> {
        let mut vector =
            DeviceVector::from_buffer(Buffer::unpooled::<f32>(device, data.row(row).len())?);
        vector.upload(data.row(row))?;
        Ok(vector)
    };
    let vectors = (0..data.rows()).map(upload).collect::<Result<Vec<_>>>()?;
    let pointers: Vec<Address> = vectors.iter().map(|vector| vector.address()).collect();
    let starts =
        Starts::Table { table: Arc::new(Buffer::from_slice(device, &pointers)?), first: 0 };
    let rows = Rows::new(
        device,
        Shape::Ragged(Offsets::new(device, data.offsets())?),
        starts,
        size_of::<f32>(),
    );
    let bytes = vectors
        .iter()
        .map(|vector| vector.memory_bytes().next_multiple_of(ALLOCATION_ALIGNMENT))
        .sum();
    Ok(Built(rows, Box::new(vectors), bytes))
}

fn rearrange(ragged: RaggedDeviceArray<f32>, data: &Dataset, storage: Storage) -> Result<Built> {
    let (device, rows, width) = (ragged.device(), data.rows(), data.longest());
    let fill = |rectangle: &mut PitchedRef<f32>| -> Result<Rows> {
        let uniform = rectangle.placement().clone();
        let mut view = rectangle.with_lengths_mut(ragged.offsets())?;
        view.assign(&ragged)?;
        Ok(if data.is_uniform() { uniform } else { view.placement().clone() })
    };

    Ok(match storage {
        Storage::Dense => {
            let mut vector = DeviceVector::zeros(device, rows * width)?;
            let (placed, bytes) =
                (fill(&mut vector.as_pitched_mut(rows, width, width)?)?, vector.memory_bytes());
            Built(placed, Box::new(vector), bytes)
        }
        Storage::Pitched | Storage::PitchedMisaligned | Storage::PitchedTight => {
            let late = usize::from(storage == Storage::PitchedMisaligned);
            let pitch = if storage == Storage::PitchedTight { Pitch::Tight } else { Pitch::Driver };
            let mut array =
                PitchedDeviceArray::zeros_with_pitch(device, rows, late + width, pitch)?;
            let (placed, bytes) = (fill(&mut array.slice_mut(.., late..)?)?, array.memory_bytes());
            Built(placed, Box::new(array), bytes)
        }
        _ => {
            let pool = ragged.placement();
            let placed =
                if storage == Storage::RaggedTable { pool.through_table()? } else { pool.clone() };
            Built(placed, Box::new(ragged), size_of_val(data.values()))
        }
    })
}
