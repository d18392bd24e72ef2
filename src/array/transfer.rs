//! Uploading and downloading whole arrays.

use super::{ArrayRef, DeviceArray, Layout, Ragged, moves};
use crate::device::{Address, CopyScope, Rectangle, Transfer, host_vec};
use crate::error::expect_count;
use crate::rows::{Shape, Starts};
use crate::{Element, Result};

impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// Downloads all values, row after row, without padding. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// assert_eq!(rows.to_vec()?, [1, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = host_vec(self.elements())?;
        self.download(&mut values)?;
        Ok(values)
    }

    /// As [`to_vec`](Self::to_vec), into memory that the caller has.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// let mut host = [0; 3];
    /// rows.download(&mut host)?;
    /// assert_eq!(host, [1, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ValueCount`](crate::Error::ValueCount) unless there is exactly one slot per element.
    pub fn download(&self, values: &mut [T]) -> Result<()> {
        // SAFETY: both sides hold the rectangle, and the slice is borrowed until the copy is done.
        self.download_by(values, |copy| unsafe { self.device().transfer(copy) })
    }

    /// Overwrites all values, row after row. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.upload(&[4, 5, 6])?;
    /// assert_eq!(rows.get(1, 0)?, 6);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ValueCount`](crate::Error::ValueCount) unless there is exactly one value per element.
    pub fn upload(&mut self, values: &[T]) -> Result<()> {
        let device = self.device().clone();
        // SAFETY: as for downloading, and the array is borrowed exclusively.
        self.upload_by(values, |copy| unsafe { device.transfer(copy) })
    }

    /// As [`download`](Self::download), but the values arrive by the end of the
    /// [`copy_scope`](crate::copy_scope), which has an example. The array may be changed or dropped
    /// at once. Does not wait if `values` is [pinned](crate::PinnedArray), and otherwise may.
    pub fn download_async<'host>(
        &self,
        scope: &CopyScope<'host>,
        values: &'host mut [T],
    ) -> Result<()> {
        // SAFETY: both sides hold the rectangle, and the slice is borrowed for `'host`.
        self.download_by(values, |copy| unsafe { scope.start(self.device(), copy) })
    }

    /// As [`upload`](Self::upload), but `values` stays borrowed until the end of the
    /// [`copy_scope`](crate::copy_scope), which has an example. The array may be used at once. Does
    /// not wait if `values` is [pinned](crate::PinnedArray), and otherwise may.
    pub fn upload_async<'host>(
        &mut self,
        scope: &CopyScope<'host>,
        values: &'host [T],
    ) -> Result<()> {
        let device = self.device().clone();
        // SAFETY: as for downloading, and all later work on the array queues behind the copy.
        self.upload_by(values, |copy| unsafe { scope.start(&device, copy) })
    }

    /// # Safety
    /// The array is uniform or contiguous. `to` may be written for as many rows of its width, or of
    /// all its elements, that lie `pitch_elements` apart.
    pub(crate) unsafe fn download_pitched(&self, to: *mut T, pitch_elements: usize) -> Result<()> {
        let (from, part) = self.rectangle().expect("promised by the caller");
        let part = Rectangle { host_pitch_bytes: pitch_elements * size_of::<T>(), ..part };
        // SAFETY: the rectangle is our own rows, and the caller answers for the other side.
        unsafe { self.device().transfer(Transfer::download(from, to.cast(), part)) }
    }

    /// # Safety
    /// As for [`download_pitched`](Self::download_pitched), with `from` being read.
    pub(crate) unsafe fn upload_pitched(
        &mut self,
        from: *const T,
        pitch_elements: usize,
    ) -> Result<()> {
        let (to, part) = self.rectangle().expect("promised by the caller");
        let part = Rectangle { host_pitch_bytes: pitch_elements * size_of::<T>(), ..part };
        // SAFETY: the rectangle is our own rows, and the caller answers for the other side.
        unsafe { self.device().transfer(Transfer::upload(from.cast(), to, part)) }
    }

    /// Calls `run` with the copy that fills `values`. Scattered rows are packed first.
    fn download_by(
        &self,
        values: &mut [T],
        run: impl FnOnce(Transfer) -> Result<()>,
    ) -> Result<()> {
        expect_count!(ValueCount, self.elements(), values.len())?;
        if let Some((from, part)) = self.rectangle() {
            return run(Transfer::download(from, values.as_mut_ptr().cast(), part));
        }
        let mut packed = DeviceArray::<T, Ragged>::allocate(self.device(), self.shape().clone())?;
        moves::copy(self, &mut packed)?;
        packed.download_by(values, run)
    }

    /// Calls `run` with the copy that reads `values`. Scattered rows are unpacked afterwards.
    fn upload_by(&mut self, values: &[T], run: impl FnOnce(Transfer) -> Result<()>) -> Result<()> {
        expect_count!(ValueCount, self.elements(), values.len())?;
        if let Some((to, part)) = self.rectangle() {
            return run(Transfer::upload(values.as_ptr().cast(), to, part));
        }
        let mut packed = DeviceArray::<T, Ragged>::allocate(self.device(), self.shape().clone())?;
        packed.upload_by(values, run)?;
        moves::copy(&packed, self)
    }

    /// The values as the driver can copy them, with the rows back to back on the host.
    fn rectangle(&self) -> Option<(Address, Rectangle)> {
        match (self.shape(), &self.placement().starts) {
            (&Shape::Uniform { rows, width }, &Starts::Pitched { base, pitch_bytes }) => {
                let row = Rectangle::line(width * size_of::<T>());
                Some((base, Rectangle { rows, device_pitch_bytes: pitch_bytes, ..row }))
            }
            _ => Some((
                self.placement().contiguous()?,
                Rectangle::line(self.elements() * size_of::<T>()),
            )),
        }
    }
}
