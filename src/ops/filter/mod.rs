//! Keeping what a mask marks.

mod cpu;
mod cuda;
mod kept;
mod padding;

pub(super) use self::kept::KeptFilter;
use crate::error::expect_count;
use crate::rows::Shape;
use crate::{
    ArrayLike, ArrayRef, DeviceArray, Element, Flat, Layout, Offsets, RaggedView, Result,
    TwoDimensional,
};

impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// The elements whose entry in `mask` is not zero, in order. Every row stays, even if it is left
    /// empty. A vector gives a vector, and anything else a ragged array.
    ///
    /// Waits once, to learn the result's size, and also if the shapes must be compared: see
    /// [`Offsets::same_as`].
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let hits = RaggedDeviceArray::from_rows(&device, [vec![2, 5, 7], vec![4]])?;
    /// let odd = RaggedDeviceArray::from_lengths(&device, &[0, 1, 1, 0], hits.offsets())?;
    /// assert_eq!(hits.filter(&odd)?.to_rows()?, [vec![5, 7], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn filter<M: Layout>(
        &self,
        mask: &(impl ArrayLike<u8, M> + ?Sized),
    ) -> Result<DeviceArray<T, L::Resized>> {
        self.device().refuse_in_graph("`filter`")?;
        let mask = mask.on(self.device())?;
        let advice = "for a mask with an entry for each row, use `filter_rows`";
        self.shape().refuse_one_per_row(mask.shape(), advice)?;
        self.expect_same_shape(&mask)?;
        let Some(gpu) = self.device().gpu() else {
            let mut kept = allocate(cpu::offsets(mask.on_host())?)?;
            cpu::keep_values(mask.on_host(), self.on_host(), kept.on_host_mut());
            return Ok(kept);
        };
        // SAFETY: the two have the same row lengths, and one device.
        unsafe { cuda::keep(gpu, mask.placement(), Some(self.placement())) }
    }
}

impl<T: Element, L: TwoDimensional> ArrayRef<T, L> {
    /// A view of the rows whose entry in `mask` is not zero, in order. It moves no values. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let events = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1], vec![2, 3], vec![4]])?;
    /// assert_eq!(events.filter_rows(&[false, true, true])?.to_rows()?, [vec![2, 3], vec![4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount) unless there is one entry per row, or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn filter_rows(
        &self,
        mask: &(impl ArrayLike<u8, Flat> + ?Sized),
    ) -> Result<RaggedView<'_, T>> {
        self.device().refuse_in_graph("`filter_rows`")?;
        let mask = mask.on(self.device())?;
        expect_count!(RowCount, self.rows(), mask.len())?;
        self.select_rows(&mask.row_nonzero()?)
    }
}

impl<L: Layout> ArrayRef<u8, L> {
    /// The positions in each row that are not zero, in order. A vector gives a vector, and anything
    /// else a ragged array. Waits once, to learn the result's size.
    ///
    /// ```
    /// # use serrate::*;
    /// let reached = DeviceVector::from_slice(&Device::best()?, &[0u8, 1, 0, 9])?;
    /// assert_eq!(reached.row_nonzero()?.to_vec()?, [1, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_nonzero(&self) -> Result<DeviceArray<u64, L::Resized>> {
        self.device().refuse_in_graph("`row_nonzero`")?;
        let Some(gpu) = self.device().gpu() else {
            let mut kept = allocate(cpu::offsets(self.on_host())?)?;
            cpu::keep(self.on_host(), kept.on_host_mut(), |_| |position| position as u64);
            return Ok(kept);
        };
        // SAFETY: the result holds `u64`s.
        unsafe { cuda::keep(gpu, self.placement(), None) }
    }
}

/// A ragged array or a vector with these rows, for an operation to fill.
fn allocate<T: Element, L: Layout>(offsets: Offsets) -> Result<DeviceArray<T, L>> {
    let device = offsets.device().clone();
    let shape = if L::FLAT { Shape::flat(offsets.elements()) } else { Shape::Ragged(offsets) };
    DeviceArray::allocate(&device, shape)
}
