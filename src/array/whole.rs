//! Sizes and copies, for an array of any layout.

use super::{ArrayRef, DeviceArray, DeviceVector, Layout, View, ViewMut, moves};
use crate::rows::Shape;
use crate::{Device, Element, Offsets, Result};

impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// The device that holds the values.
    pub fn device(&self) -> &Device {
        &self.placement().device
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape().rows()
    }

    /// The number of elements in all rows, without padding.
    pub fn elements(&self) -> usize {
        self.shape().elements()
    }

    /// A view of the whole.
    pub fn view(&self) -> View<'_, T, L> {
        // SAFETY: they are these very rows.
        unsafe { self.lend(self.placement().clone()) }
    }

    /// A writable view of the whole.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, L> {
        // SAFETY: they are these very rows.
        unsafe { self.lend_mut(self.placement().clone()) }
    }

    /// Copies the values into a new array from the pool. A view's rows come to lie in order, with no
    /// gaps or overlaps.
    ///
    /// ```
    /// # use serrate::*;
    /// let words = RaggedDeviceArray::from_rows(&Device::best()?, [b"to".to_vec(), b"be".to_vec()])?;
    /// let echo = words.select_rows(&[1, 0, 1])?.to_array()?;
    /// assert_eq!(echo.values().to_vec()?, b"betobe");
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "clone", alias = "to_owned")]
    pub fn to_array(&self) -> Result<DeviceArray<T, L>> {
        let mut copy = self.allocate_like()?;
        moves::copy(self, &mut copy)?;
        Ok(copy)
    }

    /// Copies the values into a vector, row after row and without padding.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1u8, 2, 3, 4], 2, 2)?;
    /// assert_eq!(grid.flatten()?.row_sum()?.to_vec()?, [10]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn flatten(&self) -> Result<DeviceVector<T>> {
        let mut flat = DeviceVector::allocate(self.device(), Shape::flat(self.elements()))?;
        let starts = flat.placement().starts.clone();
        let packed = self.placement().rearranged(self.shape().clone(), starts);
        // SAFETY: they lie back to back in `flat`, which has as many elements.
        moves::copy(self, &mut unsafe { flat.lend_mut::<L>(packed) })?;
        Ok(flat)
    }

    /// Copies the array to any device. Unless that is this one or a sibling, it goes through the
    /// host and waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// assert_eq!(rows.to_device(&Device::cpu())?.row_max()?.to_vec()?, [2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_device(&self, device: &Device) -> Result<DeviceArray<T, L>> {
        if device.is_sibling_of(self.device()) {
            let mut copy = self.to_array()?;
            return copy.move_to(device).map(|()| copy);
        }
        let shape = match self.shape() {
            Shape::Ragged(offsets) => Shape::Ragged(Offsets::new(device, &offsets.to_vec()?)?),
            uniform => uniform.clone(),
        };
        let mut copy = DeviceArray::allocate(device, shape)?;
        copy.upload(&self.to_vec()?)?;
        Ok(copy)
    }

    /// Sets every element to `value`. Waits if the element's size does not divide 16.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.fill(7)?;
    /// assert_eq!(rows.to_vec()?, [7; 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn fill(&mut self, value: T) -> Result<()> {
        moves::fill(self, value)
    }

    /// Copies the values of an array of any layout that has the same row lengths. Waits if those
    /// must be compared: see [`Offsets::same_as`].
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// rows.assign(&grid.with_lengths(&[2, 1])?.add(10)?)?;
    /// assert_eq!(rows.to_vec()?, [11, 12, 13]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn assign(&mut self, source: &ArrayRef<T, impl Layout>) -> Result<()> {
        self.expect_same_shape(source)?;
        moves::copy(source, self)
    }

    /// An array of the same shape and layout, for an operation to fill.
    pub(crate) fn allocate_like<U: Element>(&self) -> Result<DeviceArray<U, L>> {
        DeviceArray::allocate(self.device(), self.shape().clone())
    }

    pub(crate) fn expect_same_shape(
        &self,
        other: &ArrayRef<impl Element, impl Layout>,
    ) -> Result<()> {
        self.device().expect_same(other.device())?;
        self.shape().expect_same(other.shape(), self.device())
    }
}
