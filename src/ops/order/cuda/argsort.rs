//! An argsort sorts words that hold a key above its position. Keys too wide for that take several
//! rounds, from their lowest bits up.

use super::sort::{sort_within, spare_allowance};
use super::{Codec, Packed, optional, take};
use crate::device::{Gpu, Grid, kernels};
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

/// `out` holds `u64`s, in the shape of the keys. Its sorts may allocate `spare_per_key` bytes for
/// each key, and unless that holds a `u64`, its rows must be packed.
pub unsafe fn argsort(gpu: &Gpu, keys: Keys, out: &Rows, spare_per_key: usize) -> Result<()> {
    let spare_bytes = keys.rows.shape.elements() * spare_per_key + spare_allowance(keys.rows);
    // SAFETY: the caller's promise.
    unsafe { argsort_within(gpu, keys, out, spare_bytes) }
}

/// `spare_bytes` is as for [`sort_within`].
unsafe fn argsort_within(gpu: &Gpu, keys: Keys, out: &Rows, spare_bytes: usize) -> Result<()> {
    let Keys { rows, codec, bits } = keys;
    let shape = &rows.shape;
    if shape.elements() == 0 {
        return Ok(());
    }
    let position_bits = shape.longest().next_power_of_two().ilog2();
    let shifts = (0..bits).step_by((u64::BITS - position_bits) as usize);
    let other = (shifts.len() > 1).then(|| Packed::like(rows, size_of::<u64>())).transpose()?;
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
                gpu.launch(
                    kernels::order::tag_keys.of_size(rows.element_bytes),
                    Grid::of(tiles.len()),
                    arguments,
                )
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

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use super::*;
    use crate::device::tuning::TILE;
    use crate::{Device, RaggedDeviceArray};

    fn check<T: Number + Ord>(mut key: impl FnMut() -> T) {
        let device = Device::cuda(0).unwrap();
        let rows: [Vec<T>; _] =
            [3, 6 * TILE, 0, 2 * TILE + 7].map(|n| (0..n).map(|_| key()).collect());
        let keys = RaggedDeviceArray::from_rows(&device, &rows).unwrap();
        let (gpu, positions) = (device.gpu().unwrap(), keys.allocate_like::<u64>().unwrap());
        let (keys, least_spare) = (Keys::new(&keys, Order::Ascending), 4 * TILE * size_of::<u64>());
        // SAFETY: `positions` is new, and packed.
        unsafe { argsort_within(gpu, keys, positions.placement(), least_spare).unwrap() };
        let expected = rows.map(|row| {
            let mut order: Vec<_> = (0..row.len() as u64).collect();
            order.sort_by_key(|&at| row[at as usize]);
            order
        });
        assert!(positions.to_rows().unwrap() == expected);
    }

    #[test]
    fn portions_keep_equal_keys_in_order_through_one_round_or_two() {
        let mut random = fastrand::Rng::with_seed(1);
        check(|| random.u8(..));
        check(|| random.u64(..9) << 60 | random.u64(..9));
    }
}
