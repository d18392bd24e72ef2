//! The greatest or the least few of each row.

use super::{Codec, Keys, Order, cpu, cuda, take};
use crate::device::tuning::{SELECTED, THREADS};
use crate::device::{Grid, kernels};
use crate::rows::{Integers, Rows, Shape, Window};
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// The `k` greatest of each row from the greatest down, and their positions: the start of a
    /// descending [`row_argsort`](Self::row_argsort). A short row comes whole, NaNs come first, and
    /// of equal values the first wins.
    ///
    /// Up to 8 are selected in one reading of the values, and on a GPU up to 256 of long rows. More
    /// take a sort. Waits if ragged rows are cut short, to learn the result's size.
    ///
    /// ```
    /// # use serrate::*;
    /// let scores = RaggedDeviceArray::from_rows(&Device::best()?, [vec![4, 9, 1, 7], vec![3]])?;
    /// let (best, positions) = scores.row_top_k(2)?;
    /// assert_eq!(best.to_rows()?, [vec![9, 7], vec![3]]);
    /// assert_eq!(positions.to_rows()?, [vec![1, 3], vec![0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_top_k(&self, k: usize) -> Result<(DeviceArray<T, L>, DeviceArray<u64, L>)> {
        self.first_k(k, Order::Descending)
    }

    /// As [`row_top_k`](Self::row_top_k), for the `k` least from the least up. NaNs come last.
    ///
    /// ```
    /// # use serrate::*;
    /// let distances = DeviceVector::from_slice(&Device::best()?, &[4.0, f32::NAN, 1.0, 7.0])?;
    /// let (nearest, positions) = distances.row_bottom_k(2)?;
    /// assert_eq!((nearest.to_vec()?, positions.to_vec()?), (vec![1.0, 4.0], vec![2, 0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_bottom_k(&self, k: usize) -> Result<(DeviceArray<T, L>, DeviceArray<u64, L>)> {
        self.first_k(k, Order::Ascending)
    }

    fn first_k(&self, k: usize, order: Order) -> Result<(DeviceArray<T, L>, DeviceArray<u64, L>)> {
        let (rows, codec) = (self.placement(), Codec::new::<T>(order));
        if (SELECTED + 1..=k).contains(&rows.shape.longest()) {
            let (mut values, positions) = (self.allocate_like()?, self.row_argsort(order)?);
            // SAFETY: these are positions within these rows, in their shape.
            unsafe { take(rows, &positions, &mut values)? };
            return Ok((values, positions));
        }
        let call = if order == Order::Descending { "`row_top_k`" } else { "`row_bottom_k`" };
        let kept = cut_to(rows, k, call)?;
        let selectable = kept.longest() <= SELECTED && rows.shape.longest() < cuda::SELECTABLE;
        let mut values = DeviceArray::allocate(self.device(), kept)?;
        let mut positions = values.allocate_like()?;
        match (self.device().gpu(), selectable) {
            // An argmin would put NaNs first.
            (Some(gpu), _) if k == 1 && order == Order::Descending => {
                let (found, kernel) =
                    (self.row_argmax()?, kernels::top_k::keep_one.of_size(size_of::<T>()));
                let (to, at) = (values.placement(), positions.placement());
                let arguments = (
                    rows.shape.raw(),
                    rows.raw(),
                    found.address(),
                    to.shape.raw(),
                    to.raw(),
                    at.raw(),
                );
                // SAFETY: the kernel takes these arguments. Both results are new, with a place for each row that has a position.
                unsafe { gpu.launch(kernel, Grid::covering(self.rows(), THREADS), arguments)? };
                return Ok((values, positions));
            }
            (Some(gpu), _) if cuda::suits_shortlist(&rows.shape, values.shape().longest()) => {
                // SAFETY: both are new, in the shape of these rows cut short.
                unsafe {
                    cuda::shortlist(gpu, rows, codec, values.placement(), positions.placement())?
                };
                return Ok((values, positions));
            }
            (Some(gpu), true) => {
                // SAFETY: both are new, in the shape of these rows cut short.
                unsafe {
                    cuda::select(gpu, rows, codec, values.placement(), positions.placement())?
                };
                return Ok((values, positions));
            }
            (Some(gpu), false) => {
                // A narrow key shares a word with its position, which leaves its own room spare.
                let spare_per_key =
                    if size_of::<T>() < size_of::<u64>() { size_of::<T>() } else { 0 };
                let (all, mask) = Keys::new(self, order).positions(gpu, spare_per_key)?;
                // SAFETY: `positions` is new, and its rows are no longer.
                unsafe { cuda::take(gpu, None, &all.rows, mask, positions.placement())? }
            }
            (None, true) => cpu::select(self.on_host(), codec, positions.on_host_mut()),
            (None, false) => {
                cpu::map(self.row_argsort(order)?.on_host(), positions.on_host_mut(), |_, at| at)
            }
        }
        // SAFETY: these are positions within these rows, in the shape of `values`.
        unsafe { take(rows, &positions, &mut values)? };
        Ok((values, positions))
    }
}

/// The shape of at most `most` elements of each row.
fn cut_to(rows: &Rows, most: usize, call: &'static str) -> Result<Shape> {
    if matches!(&rows.shape, Shape::Ragged(offsets) if offsets.longest() > most) {
        rows.device.refuse_in_graph(call)?;
    }
    Ok(match (&rows.shape, rows.device.gpu()) {
        (shape, _) if shape.longest() <= most => shape.clone(),
        (&Shape::Uniform { rows, .. }, _) => Shape::Uniform { rows, width: most },
        (_, Some(gpu)) if most <= SELECTED => Shape::Ragged(cuda::kept_offsets(gpu, rows, most)?),
        (shape, _) => {
            let all = Integers::counting(&rows.device, shape.rows());
            rows.through(&Window::clipped(all, 0, 0, most))?.shape
        }
    })
}
