//! Views of rows. None moves a value.

use std::ops::RangeBounds;

use super::{ArrayRef, RaggedView, RaggedViewMut, TwoDimensional, View, ViewMut};
use crate::rows::{Integers, Window};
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
        // SAFETY: they are a checked range of these rows, in the same layout.
        Ok(unsafe { self.lend(self.placement().slice(rows)?) })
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
        // SAFETY: they are a checked range of these rows, in the same layout.
        Ok(unsafe { self.lend_mut(self.placement().slice(rows)?) })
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
        self.device().refuse_in_graph("`select_rows`")?;
        let window = Window::clipped(rows.list().on(self.device())?, 0, 0, usize::MAX);
        self.through(&window)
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
        self.device().refuse_in_graph("`trim_rows`")?;
        self.through(&self.clipping(front, back, usize::MAX))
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
        self.device().refuse_in_graph("`trim_rows_mut`")?;
        self.clipped_mut(front, back, usize::MAX)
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
        self.device().refuse_in_graph("`truncate_rows`")?;
        self.through(&self.clipping(0, 0, length))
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
        self.device().refuse_in_graph("`truncate_rows_mut`")?;
        self.clipped_mut(0, 0, length)
    }

    fn clipping(&self, front: usize, back: usize, longest: usize) -> Window<'_> {
        Window::clipped(Integers::counting(self.device(), self.rows()), front, back, longest)
    }

    fn clipped_mut(
        &mut self,
        front: usize,
        back: usize,
        longest: usize,
    ) -> Result<RaggedViewMut<'_, T>> {
        let rows = self.placement().through(&self.clipping(front, back, longest))?;
        // SAFETY: each is a checked part of a different row.
        Ok(unsafe { self.lend_mut(rows) })
    }
}

impl<T: Element, L> ArrayRef<T, L> {
    /// Waits.
    pub(crate) fn through(&self, window: &Window) -> Result<RaggedView<'_, T>> {
        // SAFETY: each is a checked part of a row.
        Ok(unsafe { self.lend(self.placement().through(window)?) })
    }
}
