//! An argsort sorts words that hold a key above its position. Keys too wide for that take several
//! rounds, from their lowest bits up.

use super::sort::sort_within;
use super::{Codec, Packed, kernel, optional, take};
use crate::device::{Gpu, Grid};
use crate::ops::scratch::allowance;
use crate::rows::Rows;
use crate::{ArrayRef, Layout, Number, Order, Result};

#[derive(Clone, Copy)]
pub struct Keys<'a> {
    rows: &'a Rows,
    codec: Codec,
    /// How many of each key's bits can be set.
    bits: u32,
}

impl<'a> Keys<'a> {
    pub fn new<T: Number>(keys: &'a ArrayRef<T, impl Layout>, order: Order) -> Self {
        let bits = 8 * size_of::<T>() as u32;
        Self { rows: keys.placement(), codec: Codec::new::<T>(order), bits }
    }

    /// Integers of any type that all fit a `u32`, in ascending order.
    pub fn small(rows: &'a Rows) -> Self {
        Self { rows, codec: Codec::new::<u64>(Order::Ascending), bits: u32::BITS }
    }

    /// Their argsort in scratch memory. See [`argsort`] for `spare_per_key`.
    pub fn positions(self, gpu: &Gpu, spare_per_key: usize) -> Result<Packed> {
        let positions = Packed::like(self.rows, size_of::<u64>())?;
        // SAFETY: the positions are new, and packed.
        unsafe { argsort(gpu, self, &positions.rows, spare_per_key)? };
        Ok(positions)
    }
}

/// `out` holds `u64`s, in the shape of the keys. Its sorts may allocate `spare_per_key` bytes for each
/// key, and unless that holds a `u64`, its rows must be packed.
pub unsafe fn argsort(gpu: &Gpu, keys: Keys, out: &Rows, spare_per_key: usize) -> Result<()> {
    let Keys { rows, codec, bits } = keys;
    let shape = &rows.shape;
    if shape.elements() == 0 {
        return Ok(());
    }
    let position_bits = shape.longest().next_power_of_two().ilog2();
    let shifts = (0..bits).step_by((u64::BITS - position_bits) as usize);
    let other = (shifts.len() > 1).then(|| Packed::like(rows, size_of::<u64>())).transpose()?;
    let spare_bytes =
        shape.elements() * spare_per_key + allowance(shape.elements() * rows.element_bytes);
    let (planned, ascending) = (shape.planned(gpu)?, Codec::new::<u64>(Order::Ascending));

    let mut order = None;
    for (shift, rounds_left) in shifts.clone().zip((0..shifts.len()).rev()) {
        let tagged =
            other.as_ref().filter(|_| rounds_left % 2 == 1).map_or(out, |other| &other.rows);
        let tag = |tiles: std::ops::Range<usize>| {
            let (from, to, first) = (rows.raw(), tagged.raw(), tiles.start as u32);
            let arguments =
                (planned, from, codec, optional(order), shift, position_bits, to, first);
            // SAFETY: the kernel takes these arguments. `tagged` is new and `order` is another
            // buffer, which holds positions within each row.
            unsafe {
                gpu.launch(kernel("order", "tag_keys", rows), Grid::of(tiles.len()), arguments)
            }
        };
        // SAFETY: the caller's promise, and the low bits of `tagged` are positions within each row.
        unsafe {
            sort_within(gpu, tagged, ascending, tagged, spare_bytes, tag)?;
            take(gpu, order, tagged, (1 << position_bits) - 1, tagged)?;
        }
        order = Some(tagged);
    }
    Ok(())
}
