//! Uploading and downloading whole arrays.

use super::{ArrayRef, DeviceArray, Layout, Ragged, moves};
use crate::device::{Address, Rectangle, host_vec};
use crate::error::expect_count;
use crate::rows::{Shape, Starts};
use crate::{Element, Result};

impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// Downloads all values, row after row, without padding. Waits.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = host_vec(self.elements())?;
        self.download(&mut values)?;
        Ok(values)
    }

    /// As [`to_vec`](Self::to_vec), into memory that the caller has.
    ///
    /// # Errors
    /// [`ValueCount`](crate::Error::ValueCount) unless there is exactly one slot per element.
    pub fn download(&self, values: &mut [T]) -> Result<()> {
        expect_count!(ValueCount, self.elements(), values.len())?;
        let Some(width) = self.copied_width() else {
            return self.packed()?.download(values);
        };
        // SAFETY: the slice holds those rows back to back.
        unsafe { self.download_pitched(values.as_mut_ptr(), width) }
    }

    /// Overwrites all values, row after row. Waits.
    ///
    /// # Errors
    /// [`ValueCount`](crate::Error::ValueCount) unless there is exactly one value per element.
    pub fn upload(&mut self, values: &[T]) -> Result<()> {
        expect_count!(ValueCount, self.elements(), values.len())?;
        let Some(width) = self.copied_width() else {
            let mut packed =
                DeviceArray::<T, Ragged>::allocate(self.device(), self.shape().clone())?;
            packed.upload(values)?;
            return moves::copy(&packed, self);
        };
        // SAFETY: the slice holds those rows back to back.
        unsafe { self.upload_pitched(values.as_ptr(), width) }
    }

    /// # Safety
    /// The array is uniform or contiguous. `to` may be written for as many rows of its width, or of
    /// all its elements, that lie `pitch_elements` apart.
    pub(crate) unsafe fn download_pitched(&self, to: *mut T, pitch_elements: usize) -> Result<()> {
        let (from, part) = self.rectangle().expect("promised by the caller");
        let part = Rectangle { to_pitch_bytes: pitch_elements * size_of::<T>(), ..part };
        // SAFETY: the rectangle is our own rows, and the caller answers for the other side.
        unsafe { self.device().download(from, to.cast(), part) }
    }

    /// # Safety
    /// As for [`download_pitched`](Self::download_pitched), with `from` being read.
    pub(crate) unsafe fn upload_pitched(
        &mut self,
        from: *const T,
        pitch_elements: usize,
    ) -> Result<()> {
        let (to, part) = self.rectangle().expect("promised by the caller");
        let part = Rectangle { from_pitch_bytes: pitch_elements * size_of::<T>(), ..part };
        // SAFETY: the rectangle is our own rows, and the caller answers for the other side.
        unsafe { self.device().upload(from.cast(), to, part) }
    }

    fn packed(&self) -> Result<DeviceArray<T, Ragged>> {
        let mut packed = DeviceArray::allocate(self.device(), self.shape().clone())?;
        moves::copy(self, &mut packed)?;
        Ok(packed)
    }

    fn copied_width(&self) -> Option<usize> {
        self.rectangle().map(|(_, part)| part.width_bytes / size_of::<T>())
    }

    /// The values as the driver can copy them, with our pitch on both sides.
    fn rectangle(&self) -> Option<(Address, Rectangle)> {
        match (self.shape(), &self.placement().starts) {
            (&Shape::Uniform { rows, width }, &Starts::Pitched { base, pitch_bytes }) => {
                let width_bytes = width * size_of::<T>();
                Some((
                    base,
                    Rectangle {
                        rows,
                        width_bytes,
                        from_pitch_bytes: pitch_bytes,
                        to_pitch_bytes: pitch_bytes,
                    },
                ))
            }
            _ => Some((
                self.placement().contiguous()?,
                Rectangle::line(self.elements() * size_of::<T>()),
            )),
        }
    }
}
