//! Filtering on the CPU: count each row, and then copy. Long rows are halved between threads.

use crate::device::Buffer;
use crate::rows::{HostRows, HostRowsMut, Integers, join};
use crate::{Device, Element, Offsets, Result};

/// The longest part of a row that one task takes.
const GRAIN: usize = 1 << 18;

/// The offsets of what `mask` keeps.
pub fn offsets(mask: HostRows<u8>) -> Result<Offsets> {
    let rows = mask.shape().rows();
    Offsets::check_rows(rows)?;
    let mut lengths = Buffer::new::<u64>(&Device::cpu(), rows)?;
    mask.shape().map_rows(lengths.on_host_mut(), |row| count(mask.row(row)) as u64);
    Offsets::scan(&Integers::of_buffer(&lengths, 0, rows))
}

/// Writes `reader(row)(position)` for each position that `mask` keeps.
pub fn keep<T: Element, Read: Fn(usize) -> T + Sync>(
    mask: HostRows<u8>,
    out: HostRowsMut<T>,
    reader: impl Fn(usize) -> Read + Sync,
) {
    out.for_each_row(|row, out| keep_part(mask.row(row), 0, out, &reader(row)));
}

pub fn keep_values<T: Element>(mask: HostRows<u8>, values: HostRows<T>, out: HostRowsMut<T>) {
    keep(mask, out, |row| {
        let values = values.row(row);
        move |position| values[position]
    });
}

fn count(flags: &[u8]) -> usize {
    if flags.len() <= GRAIN {
        return flags.iter().map(|&flag| u32::from(flag != 0)).sum::<u32>() as usize;
    }
    let (left, right) = flags.split_at(flags.len() / 2);
    let (left, right) = join(|| count(left), || count(right));
    left + right
}

/// `flags` start at position `first`.
fn keep_part<T: Element>(
    flags: &[u8],
    first: usize,
    out: &mut [T],
    read: &(impl Fn(usize) -> T + Sync),
) {
    if flags.len() > GRAIN {
        let (left, right) = flags.split_at(flags.len() / 2);
        let (left_out, right_out) = out.split_at_mut(count(left));
        join(
            || keep_part(left, first, left_out, read),
            || keep_part(right, first + left.len(), right_out, read),
        );
        return;
    }
    // Writing every value, and stepping past only those that are kept, leaves no branch to guess.
    let mut kept = 0;
    for (position, &flag) in (first..).zip(flags) {
        let Some(slot) = out.get_mut(kept) else { return };
        *slot = read(position);
        kept += usize::from(flag != 0);
    }
}
