//! Ordering on the CPU. Rows are shared between threads, and so are the parts of a long row.

use bytemuck::{Pod, cast_slice_mut};
use rayon::slice::ParallelSliceMut;

use super::keys::Codec;
use crate::Element;
use crate::rows::{HostRows, HostRowsMut};

/// Rows of at least this many values are sorted by several threads.
const SHARED: usize = 1 << 15;

pub fn sort<T: Element>(rows: HostRows<T>, codec: Codec, out: HostRowsMut<T>) {
    out.for_each_row(|row, sorted| {
        sorted.iter_mut().zip(rows.row(row)).for_each(|(key, &value)| *key = codec.encode(value));
        sort_keys(cast_slice_mut(sorted), size_of::<T>());
        sorted.iter_mut().for_each(|key| *key = codec.decode(*key));
    });
}

/// Takes bytes, so that the sort is compiled once for each size.
fn sort_keys(keys: &mut [u8], key_bytes: usize) {
    fn sort_as<Key: Pod + Ord + Send>(bytes: &mut [u8]) {
        let keys: &mut [Key] = cast_slice_mut(bytes);
        if keys.len() < SHARED { keys.sort_unstable() } else { keys.par_sort_unstable() }
    }
    match key_bytes {
        1 => sort_as::<u8>(keys),
        2 => sort_as::<u16>(keys),
        4 => sort_as::<u32>(keys),
        _ => sort_as::<u64>(keys),
    }
}

pub fn argsort<T: Element>(rows: HostRows<T>, codec: Codec, out: HostRowsMut<u64>) {
    out.for_each_row(|row, positions| {
        let values = rows.row(row);
        let position_bits = values.len().next_power_of_two().ilog2();
        if 8 * size_of::<T>() as u32 + position_bits > u64::BITS {
            return sort_positions(positions, &|position| codec.rank(values[position as usize]));
        }
        for ((tagged, &value), position) in positions.iter_mut().zip(values).zip(0..) {
            *tagged = codec.rank(value) << position_bits | position;
        }
        sort_keys(cast_slice_mut(positions), size_of::<u64>());
        positions.iter_mut().for_each(|tagged| *tagged &= (1 << position_bits) - 1);
    });
}

/// For keys that leave no room for a position beside them.
fn sort_positions(positions: &mut [u64], rank: &(dyn Fn(u64) -> u64 + Sync)) {
    positions.iter_mut().zip(0..).for_each(|(slot, position)| *slot = position);
    positions.par_sort_unstable_by_key(|&position| (rank(position), position));
}

/// The start of each row's argsort, by insertion: for outputs with short rows.
pub fn select<T: Element>(rows: HostRows<T>, codec: Codec, out: HostRowsMut<u64>) {
    out.for_each_row(|row, best| {
        let values = rows.row(row);
        let rank_at = |position: u64| codec.rank(values[position as usize]);
        let Some(last) = best.len().checked_sub(1) else { return };
        let mut worst = 0;
        for (position, &value) in values.iter().enumerate() {
            let rank = codec.rank(value);
            if position > last && rank >= worst {
                continue;
            }
            let end = position.min(last);
            let mut place = end;
            while place > 0 && rank_at(best[place - 1]) > rank {
                best[place] = best[place - 1];
                place -= 1;
            }
            best[place] = position as u64;
            worst = rank_at(best[end]);
        }
    });
}

/// Sets `out[row][i] = each(row, from[row][i])`. The rows of `out` may be shorter.
pub fn map<T: Element, U: Element>(
    from: HostRows<T>,
    out: HostRowsMut<U>,
    each: impl Fn(usize, T) -> U + Sync,
) {
    out.for_each_piece(|row, positions, piece| {
        let values = &from.row(row)[positions];
        piece.iter_mut().zip(values).for_each(|(slot, &value)| *slot = each(row, value));
    });
}

/// The runs of equal values in a sorted row.
pub fn repeats<T: Element>(sorted: &[T], codec: Codec) -> impl Iterator<Item = &[T]> {
    sorted.chunk_by(move |&a, &b| codec.rank(a) == codec.rank(b))
}
