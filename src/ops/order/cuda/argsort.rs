//! An argsort sorts words that hold a key above its position. Keys too wide for that take several
//! rounds, from their lowest bits up.

use std::ops::Range;

use super::sort::{sort_within, spare_allowance};
use super::{Codec, Packed, optional, take};
use crate::device::{Gpu, Grid, kernels};
use crate::rows::Rows;
use crate::{ArrayRef, Layout, Number, Order, Result};

#[derive(Clone, Copy)]
pub struct Keys<'a> {
    rows: &'a Rows,
    codec: Codec,
}

impl<'a> Keys<'a> {
    pub fn new<T: Number>(keys: &'a ArrayRef<T, impl Layout>, order: Order) -> Self {
        Self { rows: keys.placement(), codec: Codec::new::<T>(order) }
    }

    /// Their argsort in scratch memory, and the mask that leaves it of each word there. See
    /// [`argsort`] for `spare_per_key`.
    pub fn positions(self, gpu: &Gpu, spare_per_key: usize) -> Result<(Packed, u64)> {
        let is_short = self.have_short_tags();
        let words =
            Packed::like(self.rows, if is_short { size_of::<u32>() } else { size_of::<u64>() })?;
        // SAFETY: the words are new, and packed.
        unsafe {
            match is_short {
                true => self.sort_tags(gpu, None, 0, &words.rows, usize::MAX)?,
                false => argsort(gpu, self, &words.rows, spare_per_key)?,
            }
        }
        Ok((words, self.position_mask()))
    }

    fn bits(self) -> u32 {
        8 * self.rows.element_bytes as u32
    }

    fn position_bits(self) -> u32 {
        self.rows.shape.longest().next_power_of_two().ilog2()
    }

    fn position_mask(self) -> u64 {
        (1 << self.position_bits()) - 1
    }

    /// Those of 32 bits sort in under half the time, and with their spare room take no more memory.
    fn have_short_tags(self) -> bool {
        self.bits() + self.position_bits().max(1) <= u32::BITS
    }

    /// Sorts tags of the keys' bits from `shift` on. An `order` holds positions within each row, and
    /// is not `tagged`. `spare_bytes` is as for [`sort_within`].
    unsafe fn sort_tags(
        self,
        gpu: &Gpu,
        order: Option<&Rows>,
        shift: u32,
        tagged: &Rows,
        spare_bytes: usize,
    ) -> Result<()> {
        let (Self { rows, codec }, tag_bytes) = (self, tagged.element_bytes as u32);
        let tag = |tiles: Range<usize>| {
            let (planned, kernel) =
                (rows.shape.planned(gpu)?, kernels::order::tag_keys.of_size(rows.element_bytes));
            let (from, to, first) = (rows.raw(), tagged.raw(), tiles.start as u32);
            let arguments = (
                planned,
                from,
                codec,
                optional(order),
                shift,
                self.position_bits(),
                to,
                tag_bytes,
                first,
            );
            // SAFETY: the kernel takes these arguments, and the rest is the caller's promise.
            unsafe { gpu.launch(kernel, Grid::of(tiles.len()), arguments) }
        };
        let ascending =
            if tag_bytes == 4 { Codec::new::<u32> } else { Codec::new::<u64> }(Order::Ascending);
        // SAFETY: the caller's promise.
        unsafe { sort_within(gpu, tagged, ascending, tagged, spare_bytes, tag) }
    }
}

/// `out` holds `u64`s, in the shape of the keys. Its sorts may allocate `spare_per_key` bytes for
/// each key, and unless that holds a `u64`, its rows must be packed.
pub unsafe fn argsort(gpu: &Gpu, keys: Keys, out: &Rows, spare_per_key: usize) -> Result<()> {
    if keys.have_short_tags() {
        let (tags, mask) = keys.positions(gpu, spare_per_key)?;
        // SAFETY: the caller's promise.
        return unsafe { take(gpu, None, &tags.rows, mask, out) };
    }
    let spare_bytes = keys.rows.shape.elements() * spare_per_key + spare_allowance(keys.rows);
    // SAFETY: the caller's promise.
    unsafe { argsort_within(gpu, keys, out, spare_bytes) }
}

/// `spare_bytes` is as for [`sort_within`].
unsafe fn argsort_within(gpu: &Gpu, keys: Keys, out: &Rows, spare_bytes: usize) -> Result<()> {
    let shifts = (0..keys.bits()).step_by((u64::BITS - keys.position_bits()) as usize);
    let other =
        (shifts.len() > 1).then(|| Packed::like(keys.rows, size_of::<u64>())).transpose()?;
    let mut order = None;
    for (shift, rounds_left) in shifts.clone().zip((0..shifts.len()).rev()) {
        let tagged =
            other.as_ref().filter(|_| rounds_left % 2 == 1).map_or(out, |other| &other.rows);
        // SAFETY: the caller's promise, and the low bits of `tagged` are positions within each row.
        unsafe {
            keys.sort_tags(gpu, order, shift, tagged, spare_bytes)?;
            take(gpu, order, tagged, keys.position_mask(), tagged)?;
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
    fn ranges_of_tiles_keep_equal_keys_in_order_through_one_round_or_two() {
        let mut random = fastrand::Rng::with_seed(1);
        check(|| random.u8(..));
        check(|| random.u64(..9) << 60 | random.u64(..9));
    }
}
