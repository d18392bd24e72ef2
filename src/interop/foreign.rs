//! Views of memory that another library owns.

use crate::device::expect_aligned;
use crate::error::checked_size;
use crate::rows::{Rows, Shape, Starts};
use crate::{
    Device, DevicePtr, Element, Error, Offsets, PitchedView, PitchedViewMut, RaggedView,
    RaggedViewMut, Result, VectorView, VectorViewMut, View, ViewMut,
};

impl<T: Element> VectorView<'_, T> {
    /// Borrows `len` values that another library owns. Nothing is copied, and nothing waits.
    ///
    /// On the CPU, `start` is an address on the host. With no values it may be anything.
    ///
    /// ```
    /// # use serrate::*;
    /// let theirs = [2u32, 3, 5];
    /// let start = DevicePtr::<u32>::new(theirs.as_ptr() as u64);
    /// // SAFETY: `theirs` holds three values, and outlives the view unchanged.
    /// let primes = unsafe { VectorView::from_raw_parts(&Device::cpu(), start, 3)? };
    /// assert_eq!(primes.row_sum()?.to_vec()?, [10]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// - The values are initialised memory of `device`, and any work that writes them is done or
    ///   [ordered before ours](Device::order_after).
    /// - They stay allocated and unwritten while the view lives, **and until the work queued on it
    ///   is done**: call [`Device::order_before`] or [`Device::synchronize`] before handing them back.
    ///
    /// # Errors
    /// [`Error::Misaligned`], [`Error::NotDeviceMemory`] or [`Error::PastAllocation`]. On the CPU
    /// the last two catch only a null pointer and a range that wraps round.
    pub unsafe fn from_raw_parts(device: &Device, start: DevicePtr<T>, len: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        packed(device, start, Shape::flat(len)).map(|rows| unsafe { View::from_rows(rows) })
    }
}

impl<T: Element> VectorViewMut<'_, T> {
    /// As [`VectorView::from_raw_parts`], for writing.
    ///
    /// # Safety
    /// As there, and nothing else reads the values meanwhile.
    pub unsafe fn from_raw_parts(device: &Device, start: DevicePtr<T>, len: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        packed(device, start, Shape::flat(len)).map(|rows| unsafe { ViewMut::from_rows(rows) })
    }
}

impl<T: Element> RaggedView<'_, T> {
    /// Borrows values that another library owns, as rows that lie back to back on the device of
    /// `offsets`. Nothing is copied, and nothing waits.
    ///
    /// If the offsets are foreign too, view them as a vector and give that to [`Offsets::new`].
    ///
    /// ```
    /// # use serrate::*;
    /// let theirs = [2, 5, 4];
    /// let offsets = Offsets::new(&Device::cpu(), &[0, 2, 3])?;
    /// let start = DevicePtr::<i32>::new(theirs.as_ptr() as u64);
    /// // SAFETY: `theirs` holds three values, and outlives the view unchanged.
    /// let rain = unsafe { RaggedView::from_raw_parts(start, &offsets)? };
    /// assert_eq!(rain.row_sum()?.to_vec()?, [7, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// As for [`VectorView::from_raw_parts`], with `offsets.elements()` values.
    ///
    /// # Errors
    /// Those of [`VectorView::from_raw_parts`].
    pub unsafe fn from_raw_parts(start: DevicePtr<T>, offsets: &Offsets) -> Result<Self> {
        let rows = packed(offsets.device(), start, Shape::Ragged(offsets.clone()))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { View::from_rows(rows) })
    }
}

impl<T: Element> RaggedViewMut<'_, T> {
    /// As [`RaggedView::from_raw_parts`], for writing.
    ///
    /// # Safety
    /// As there, and nothing else reads the values meanwhile.
    pub unsafe fn from_raw_parts(start: DevicePtr<T>, offsets: &Offsets) -> Result<Self> {
        let rows = packed(offsets.device(), start, Shape::Ragged(offsets.clone()))?;
        // SAFETY: the caller's promise, and rows that lie back to back do not overlap.
        Ok(unsafe { ViewMut::from_rows(rows) })
    }
}

impl<T: Element> PitchedView<'_, T> {
    /// Borrows a rectangle that another library owns. Nothing is copied, and nothing waits. The
    /// last row needs no padding after it.
    ///
    /// ```
    /// # use serrate::*;
    /// let theirs = [1, 2, -1, 3, 4];
    /// let start = DevicePtr::<i32>::new(theirs.as_ptr() as u64);
    /// // SAFETY: `theirs` holds both rows, and outlives the view unchanged.
    /// let grid = unsafe { PitchedView::from_raw_parts(&Device::cpu(), start, 2, 2, 12)? };
    /// assert_eq!(grid.to_rows()?, [[1, 2], [3, 4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// As for [`VectorView::from_raw_parts`], for each row, and they lie in one allocation.
    ///
    /// # Errors
    /// Those of [`VectorView::from_raw_parts`], or [`Error::PitchTooSmall`].
    pub unsafe fn from_raw_parts(
        device: &Device,
        start: DevicePtr<T>,
        rows: usize,
        width: usize,
        pitch_bytes: usize,
    ) -> Result<Self> {
        let rows = pitched(device, start, rows, width, pitch_bytes)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { View::from_rows(rows) })
    }
}

impl<T: Element> PitchedViewMut<'_, T> {
    /// As [`PitchedView::from_raw_parts`], for writing. What lies between the rows is left alone.
    ///
    /// # Safety
    /// As there, and nothing else reads the rows meanwhile.
    pub unsafe fn from_raw_parts(
        device: &Device,
        start: DevicePtr<T>,
        rows: usize,
        width: usize,
        pitch_bytes: usize,
    ) -> Result<Self> {
        let rows = pitched(device, start, rows, width, pitch_bytes)?;
        // SAFETY: the caller's promise, and the pitch was checked to keep the rows apart.
        Ok(unsafe { ViewMut::from_rows(rows) })
    }
}

fn packed<T: Element>(device: &Device, start: DevicePtr<T>, shape: Shape) -> Result<Rows> {
    let bytes = checked_size(shape.elements(), size_of::<T>())?;
    let base = device.check_foreign::<T>(start.address(), bytes)?;
    Ok(Rows::new(device, shape, Starts::Packed { base }, size_of::<T>()))
}

fn pitched<T: Element>(
    device: &Device,
    start: DevicePtr<T>,
    rows: usize,
    width: usize,
    pitch_bytes: usize,
) -> Result<Rows> {
    expect_aligned::<T>("pitch", pitch_bytes as u64)?;
    let pitch_elements = pitch_bytes / size_of::<T>();
    if pitch_elements < width {
        return Err(Error::PitchTooSmall { pitch_elements, width });
    }
    let padded_bytes = checked_size(rows.max(1), pitch_bytes)?;
    let padding_bytes = pitch_bytes - width * size_of::<T>();
    let bytes = if rows == 0 || width == 0 { 0 } else { padded_bytes - padding_bytes };
    let base = device.check_foreign::<T>(start.address(), bytes)?;
    let starts = Starts::Pitched { base, pitch_bytes };
    Ok(Rows::new(device, Shape::Uniform { rows, width }, starts, size_of::<T>()))
}
