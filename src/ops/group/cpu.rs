//! Grouping on the CPU: a counting sort.

use super::{Grouped, out_of_range};
use crate::device::Buffer;
use crate::rows::{Integers, Shape};
use crate::{DeviceVector, Result, VectorRef};

pub fn group(keys: &Integers, groups: usize) -> Result<Grouped> {
    let mut entries = Buffer::new::<u64>(keys.device(), keys.len())?;
    let mut bounds = Buffer::new::<u64>(keys.device(), groups + 1)?;
    let (slots, cursors) = (entries.on_host_mut::<u64>(), &mut bounds.on_host_mut::<u64>()[1..]);
    for entry in 0..keys.len() {
        match cursors.get_mut(keys.on_host(entry) as usize) {
            Some(count) => *count += 1,
            None => return Err(out_of_range(keys, entry, groups)?),
        }
    }
    // Each cursor goes from its group's start to its end, which is the bound that it is stored in.
    let mut start = 0;
    for cursor in cursors.iter_mut() {
        start += std::mem::replace(cursor, start);
    }
    for entry in 0..keys.len() {
        let cursor = &mut cursors[keys.on_host(entry) as usize];
        slots[*cursor as usize] = entry as u64;
        *cursor += 1;
    }
    Ok(Grouped {
        entries: DeviceVector::from_buffer(entries),
        bounds: DeviceVector::from_buffer(bounds),
    })
}

pub fn find_rows(shape: &Shape, elements: &VectorRef<u64>, rows: &mut VectorRef<u64>) {
    let shape = shape.on_host();
    let row_of = |element: u64| shape.row_holding(element as usize) as u64;
    let elements = elements.on_host().row(0);
    rows.on_host_mut().for_each_piece(|_, positions, piece| {
        piece.iter_mut().zip(&elements[positions]).for_each(|(row, &at)| *row = row_of(at));
    });
}
