//! Sorting within rows, and what follows from it.

mod cpu;
mod cuda;
mod keys;
mod quantile;
mod search;
mod top;
mod unique;

use cuda::{Keys, argsort};
use keys::Codec;
pub use search::Side;

use crate::rows::{HostRows, Rows};
use crate::{ArrayLike, ArrayRef, DeviceArray, Element, Layout, Number, Result};

/// The direction of a sort. Every NaN counts as greater than any number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// The least first, and NaNs last.
    #[default]
    Ascending,
    /// NaNs first, and then the greatest.
    Descending,
}

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Sorts each row. Every value keeps its bits, so `-0.0` counts as less than `0.0` here, and
    /// NaNs come in an order that their bits decide.
    ///
    /// ```
    /// # use serrate::*;
    /// let laps = RaggedDeviceArray::from_rows(&Device::best()?, [vec![5, 3, 4], vec![2, 1]])?;
    /// assert_eq!(laps.row_sort(Order::Ascending)?.to_rows()?, [vec![3, 4, 5], vec![1, 2]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_sort(&self, order: Order) -> Result<DeviceArray<T, L>> {
        let (mut sorted, codec) = (self.allocate_like()?, Codec::new::<T>(order));
        match self.device().gpu() {
            // SAFETY: `sorted` is new, and like `self`.
            Some(gpu) => unsafe { cuda::sort(gpu, self.placement(), codec, sorted.placement())? },
            None => cpu::sort(self.on_host(), codec, sorted.on_host_mut()),
        }
        Ok(sorted)
    }

    /// The positions that would sort each row, counted from its start. Equal values keep their
    /// order in both directions. The two zeros are equal, and so are all NaNs.
    ///
    /// ```
    /// # use serrate::*;
    /// let votes = DeviceVector::from_slice(&Device::best()?, &[2, 7, 2, 7, 1])?;
    /// assert_eq!(votes.row_argsort(Order::Descending)?.to_vec()?, [1, 3, 0, 2, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_argsort(&self, order: Order) -> Result<DeviceArray<u64, L>> {
        let mut out = self.allocate_like()?;
        match self.device().gpu() {
            // SAFETY: `out` is new, and holds `u64`s in the shape of `self`.
            Some(gpu) => unsafe {
                argsort(gpu, Keys::new(self, order), out.placement(), size_of::<u64>())?
            },
            None => cpu::argsort(self.on_host(), Codec::new::<T>(order), out.on_host_mut()),
        }
        Ok(out)
    }
}

impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// Arranges each row in the order that [`row_argsort`](Self::row_argsort) gives for that row of
    /// `keys`. Waits if the row lengths must be compared: see
    /// [`Offsets::same_as`](crate::Offsets::same_as).
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let points = DeviceVector::from_slice(&device, &[[9, 9], [1, 1], [5, 5]])?;
    /// let depths = DeviceVector::from_slice(&device, &[0.9, 0.1, 0.5])?;
    /// let nearest_first = points.row_sort_by_key(&depths, Order::Ascending)?;
    /// assert_eq!(nearest_first.to_vec()?, [[1, 1], [5, 5], [9, 9]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn row_sort_by_key<K: Number, M: Layout>(
        &self,
        keys: &(impl ArrayLike<K, M> + ?Sized),
        order: Order,
    ) -> Result<DeviceArray<T, L>> {
        let keys = &*keys.on(self.device())?;
        self.expect_same_shape(keys)?;
        if let Some(gpu) = self.device().gpu() {
            // The sort may use the room that the result then takes.
            let (positions, mask) = Keys::new(keys, order).positions(gpu, size_of::<T>())?;
            let (from, sorted) = (self.placement(), self.allocate_like()?);
            // SAFETY: an argsort gives positions within rows as long as these, and `sorted` is new.
            unsafe { cuda::take(gpu, Some(from), &positions.rows, mask, sorted.placement())? };
            return Ok(sorted);
        }
        let positions = keys.row_argsort(order)?;
        let mut sorted = self.allocate_like()?;
        // SAFETY: an argsort gives positions within rows as long as these.
        unsafe { take(self.placement(), &positions, &mut sorted)? };
        Ok(sorted)
    }
}

/// Sets `out[row][i] = from[row][positions[row][i]]`.
///
/// # Safety
/// All are on one device and have as many rows. `from` holds `T`s that are borrowed for the call,
/// each position is within its row of `from`, and no row of `out` is longer than that of `positions`.
pub(super) unsafe fn take<T: Element>(
    from: &Rows,
    positions: &ArrayRef<u64, impl Layout>,
    out: &mut ArrayRef<T, impl Layout>,
) -> Result<()> {
    if let Some(gpu) = from.device.gpu() {
        // SAFETY: the caller's promise, and `out` is borrowed exclusively.
        return unsafe { cuda::take(gpu, Some(from), positions.placement(), !0, out.placement()) };
    }
    // SAFETY: the caller's promise.
    let from = unsafe { HostRows::<T>::new(from) };
    cpu::map(positions.on_host(), out.on_host_mut(), |row, at| from.row(row)[at as usize]);
    Ok(())
}
