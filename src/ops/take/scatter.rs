//! Writing into a vector at given indices.

use super::{cpu, cuda};
use crate::device::host_slice_mut;
use crate::ops::listed::{Listed, refuse_unchecked};
use crate::{ArrayLike, ArrayRef, DeviceVector, Element, Index, Layout, Result, VectorRef};

/// Each checks all its indices before it writes anything, and so waits, unless they are
/// [`CheckedIndices`](crate::CheckedIndices).
impl<T: Element> VectorRef<T> {
    /// Writes each of `values` at the index in the same place of `indices`. Where an index repeats,
    /// the last value wins, whole and on every run.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut parent = DeviceVector::full(&Device::best()?, 4, -1)?;
    /// parent.scatter(&[3, 0, 3], &[10, 20, 30])?;
    /// assert_eq!(parent.to_vec()?, [20, -1, -1, 30]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for the first such entry, counted row after
    /// row. [`RowCount`](crate::Error::RowCount) or [`RowLength`](crate::Error::RowLength) unless the
    /// two have one shape, or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn scatter<I: Index, M: Layout, N: Layout>(
        &mut self,
        indices: &(impl ArrayLike<I, M> + ?Sized),
        values: &(impl ArrayLike<T, N> + ?Sized),
    ) -> Result<()> {
        refuse_unchecked(self.device(), indices, |rows| rows.known_below(self.len()), "`scatter`")?;
        let (indices, values) = (indices.on(self.device())?, values.on(self.device())?);
        indices.expect_same_shape(&values)?;
        self.write_at(&indices, &values, false)
    }

    /// Writes `value` at every one of `indices`.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let neighbours = RaggedDeviceArray::from_rows(&device, [vec![1, 3], vec![2], vec![3]])?;
    /// let mut reached = DeviceVector::<u8>::zeros(&device, 4)?;
    /// reached.scatter_fill(&neighbours.select_rows(&[0, 2])?, 1)?;
    /// assert_eq!(reached.to_vec()?, [0, 1, 0, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn scatter_fill<I: Index, M: Layout>(
        &mut self,
        indices: &(impl ArrayLike<I, M> + ?Sized),
        value: T,
    ) -> Result<()> {
        refuse_unchecked(
            self.device(),
            indices,
            |rows| rows.known_below(self.len()),
            "`scatter_fill`",
        )?;
        let indices = indices.on(self.device())?;
        self.write_at(&indices, &DeviceVector::full(self.device(), 1, value)?, true)
    }

    /// `values` is a vector of one if `repeat` is set, or else has the shape of `indices`.
    fn write_at<I: Index>(
        &mut self,
        indices: &ArrayRef<I, impl Layout>,
        values: &ArrayRef<T, impl Layout>,
        repeat: bool,
    ) -> Result<()> {
        Listed::new(indices).expect_below(self.len(), "`scatter`")?;
        if let Some(gpu) = self.device().gpu() {
            let (to, from) = (self.placement(), values.placement());
            // SAFETY: the indices are in range, the shapes are as described above, and `self` is
            // borrowed exclusively.
            return unsafe { cuda::scatter(gpu, to, Listed::new(indices), from, repeat) };
        }
        // SAFETY: these are the vector's own values, on the host and borrowed exclusively.
        let to = unsafe { host_slice_mut(self.address(), self.len()) };
        let values = values.on_host();
        cpu::scatter(to, indices.on_host(), |row, position| {
            if repeat { values.row(0)[0] } else { values.row(row)[position] }
        });
        Ok(())
    }
}
