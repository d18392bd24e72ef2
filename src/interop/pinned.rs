//! ndarray's views of pinned memory.

use ndarray::{ArrayView, ArrayViewMut, Dimension, IntoDimension};

use crate::error::expect_count;
use crate::{Element, Error, PinnedArray, Result};

impl<T: Element> PinnedArray<T> {
    /// The values as an array of any shape, in row-major order. Nothing is copied, and nothing waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let mut pinned = PinnedArray::zeros(&device, 6)?;
    /// pinned.as_ndarray_mut((2, 3))?.column_mut(1).fill(5u8);
    /// let image = PitchedDeviceArray::from_ndarray(&device, &pinned.as_ndarray((2, 3))?)?;
    /// assert_eq!(image.to_rows()?, [[0, 5, 0], [0, 5, 0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ValueCount`] unless the shape takes all the values.
    pub fn as_ndarray<S: IntoDimension>(&self, shape: S) -> Result<ArrayView<'_, T, S::Dim>> {
        ArrayView::from_shape(self.checked_shape(shape)?, self).map_err(|_| Error::TooLarge)
    }

    /// As [`as_ndarray`](Self::as_ndarray), for writing.
    pub fn as_ndarray_mut<S: IntoDimension>(
        &mut self,
        shape: S,
    ) -> Result<ArrayViewMut<'_, T, S::Dim>> {
        ArrayViewMut::from_shape(self.checked_shape(shape)?, self).map_err(|_| Error::TooLarge)
    }

    fn checked_shape<S: IntoDimension>(&self, shape: S) -> Result<S::Dim> {
        let shape = shape.into_dimension();
        expect_count!(ValueCount, shape.size_checked().ok_or(Error::TooLarge)?, self.len())?;
        Ok(shape)
    }
}
