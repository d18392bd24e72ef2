//! Views of rows. None moves a value.

use std::ops::RangeBounds;

use super::{ArrayRef, RaggedView, RaggedViewMut, TwoDimensional, View, ViewMut};
use crate::rows::{Integers, Rows, Window};
use crate::{Element, Indices, Result};

/// A ragged view has new offsets, so making one waits once. Rows that may overlap are read-only.
impl<T: Element, L: TwoDimensional> ArrayRef<T, L> {
    /// A range of rows.
    ///
    /// ```
    /// # use serrate::*;
    /// let all = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1], vec![2, 3], vec![4]])?;
    /// assert_eq!(all.slice_rows(1..)?.to_rows()?, [vec![2, 3], vec![4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RangeOutOfBounds`](crate::Error::RangeOutOfBounds).
    pub fn slice_rows(&self, rows: impl RangeBounds<usize>) -> Result<View<'_, T, L>> {
        Ok(self.lend(self.placement().slice(rows)?))
    }

    /// As [`slice_rows`](Self::slice_rows), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.slice_rows_mut(1..)?.fill(0)?;
    /// assert_eq!(rows.to_vec()?, [1, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn slice_rows_mut(&mut self, rows: impl RangeBounds<usize>) -> Result<ViewMut<'_, T, L>> {
        Ok(self.lend_mut(self.placement().slice(rows)?))
    }

    /// The rows with these numbers, in this order. A row may be picked many times.
    ///
    /// ```
    /// # use serrate::*;
    /// let all = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1], vec![2, 3], vec![4]])?;
    /// assert_eq!(all.select_rows(&[2, 0, 2])?.to_rows()?, [[4], [1], [4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowOutOfRange`](crate::Error::RowOutOfRange).
    pub fn select_rows(&self, rows: &(impl Indices + ?Sized)) -> Result<RaggedView<'_, T>> {
        let window = Window::clipped(rows.list().on(self.device())?, 0, 0, usize::MAX);
        Ok(self.lend(self.placement().through(&window)?))
    }

    /// Each row without its first `front` and last `back` elements. A row with no more is left empty.
    ///
    /// ```
    /// # use serrate::*;
    /// let all = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2, 3, 4], vec![5]])?;
    /// assert_eq!(all.trim_rows(1, 1)?.to_rows()?, [vec![2, 3], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn trim_rows(&self, front: usize, back: usize) -> Result<RaggedView<'_, T>> {
        Ok(self.lend(self.clipped(front, back, usize::MAX)?))
    }

    /// As [`trim_rows`](Self::trim_rows), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.trim_rows_mut(1, 0)?.fill(0)?;
    /// assert_eq!(rows.to_vec()?, [1, 0, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn trim_rows_mut(&mut self, front: usize, back: usize) -> Result<RaggedViewMut<'_, T>> {
        Ok(self.lend_mut(self.clipped(front, back, usize::MAX)?))
    }

    /// The first `length` elements of each row, or all of a shorter one.
    ///
    /// ```
    /// # use serrate::*;
    /// let all = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2, 3, 4], vec![5]])?;
    /// assert_eq!(all.truncate_rows(2)?.to_rows()?, [vec![1, 2], vec![5]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn truncate_rows(&self, length: usize) -> Result<RaggedView<'_, T>> {
        Ok(self.lend(self.clipped(0, 0, length)?))
    }

    /// As [`truncate_rows`](Self::truncate_rows), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.truncate_rows_mut(1)?.fill(0)?;
    /// assert_eq!(rows.to_vec()?, [0, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn truncate_rows_mut(&mut self, length: usize) -> Result<RaggedViewMut<'_, T>> {
        Ok(self.lend_mut(self.clipped(0, 0, length)?))
    }

    fn clipped(&self, front: usize, back: usize, longest: usize) -> Result<Rows> {
        let every_row = Integers::counting(self.device(), self.rows());
        self.placement().through(&Window::clipped(every_row, front, back, longest))
    }
}
