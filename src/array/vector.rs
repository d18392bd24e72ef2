//! Flat data, and views of it as rows.

use std::ops::RangeBounds;

use super::{
    DeviceVector, PitchedView, PitchedViewMut, RaggedView, RaggedViewMut, VectorRef, VectorView,
    VectorViewMut,
};
use crate::device::{Address, Buffer};
use crate::error::{checked_size, expect_count};
use crate::rows::{Integers, List, Rows, Shape, Starts, Window, checked_range, sealed};
use crate::{Device, DevicePtr, Element, Error, Index, Indices, Lengths, Offsets, Result};

impl<T: Element> DeviceVector<T> {
    /// Uploads values. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let primes = DeviceVector::from_slice(&Device::best()?, &[2, 3, 5])?;
    /// assert_eq!((primes.len(), primes.get(2)?), (3, 5));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        Ok(Self::from_buffer(Buffer::from_slice(device, values)?))
    }

    /// `len` elements with every byte zero.
    ///
    /// ```
    /// # use serrate::*;
    /// assert_eq!(DeviceVector::<u32>::zeros(&Device::best()?, 2)?.to_vec()?, [0, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        Self::allocate(device, Shape::flat(len))?.zeroed()
    }

    /// `len` copies of `value`.
    ///
    /// ```
    /// # use serrate::*;
    /// assert_eq!(DeviceVector::full(&Device::best()?, 2, 7)?.to_vec()?, [7, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn full(device: &Device, len: usize, value: T) -> Result<Self> {
        Self::allocate(device, Shape::flat(len))?.filled(value)
    }

    /// The buffer must have been made for `T`.
    pub(crate) fn from_buffer(memory: Buffer) -> Self {
        // SAFETY: the one row is no longer than the memory, which is aligned for `T` on any device.
        unsafe {
            Self::own(
                Shape::flat(memory.bytes() / size_of::<T>()),
                Starts::Packed { base: memory.address() },
                memory,
            )
        }
    }

    pub(crate) fn into_buffer(self) -> Buffer {
        self.memory
    }
}

impl<T: Element> VectorRef<T> {
    pub(crate) fn bytes_mut(&mut self) -> VectorViewMut<'_, u8> {
        let (bytes, base) = (self.len() * size_of::<T>(), self.address());
        let rows = Rows::new(self.device(), Shape::flat(bytes), Starts::Packed { base }, 1);
        // SAFETY: they are this vector's own, and any bytes make a `T`.
        unsafe { VectorViewMut::from_rows(rows) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the values start.
    pub fn as_device_ptr(&self) -> DevicePtr<T> {
        DevicePtr::new(self.address())
    }

    /// Downloads one element. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// assert_eq!(DeviceVector::from_slice(&Device::best()?, &[2, 3, 5])?.get(1)?, 3);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::PositionOutOfRange`].
    pub fn get(&self, position: usize) -> Result<T> {
        self.read_element(0, position)
    }

    /// Overwrites one element. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// values.set(1, 9)?;
    /// assert_eq!(values.to_vec()?, [1, 9, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::PositionOutOfRange`].
    pub fn set(&mut self, position: usize, value: T) -> Result<()> {
        self.write_element(0, position, value)
    }

    /// A range of elements.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// assert_eq!(values.slice(1..)?.to_vec()?, [2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RangeOutOfBounds`].
    pub fn slice(&self, positions: impl RangeBounds<usize>) -> Result<VectorView<'_, T>> {
        self.part_of_row(0, positions)
    }

    /// As [`slice`](Self::slice), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// values.slice_mut(1..)?.fill(0)?;
    /// assert_eq!(values.to_vec()?, [1, 0, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn slice_mut(
        &mut self,
        positions: impl RangeBounds<usize>,
    ) -> Result<VectorViewMut<'_, T>> {
        self.part_of_row_mut(0, positions)
    }

    /// The values, cut into rows of these lengths. Waits, unless given [`Offsets`].
    ///
    /// ```
    /// # use serrate::*;
    /// let values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// assert_eq!(values.with_lengths(&[2, 1])?.row_max()?.to_vec()?, [2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ValueCount`] unless the rows take all the values.
    pub fn with_lengths(&self, lengths: &(impl Lengths + ?Sized)) -> Result<RaggedView<'_, T>> {
        // SAFETY: the rows lie back to back, and were checked to take just these values.
        Ok(unsafe { self.lend(self.cut(lengths)?) })
    }

    /// As [`with_lengths`](Self::with_lengths), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// values.with_lengths_mut(&[2, 1])?.set(1, 0, 9)?;
    /// assert_eq!(values.to_vec()?, [1, 2, 9]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_lengths_mut(
        &mut self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<RaggedViewMut<'_, T>> {
        // SAFETY: the rows lie back to back, and were checked to take just these values.
        Ok(unsafe { self.lend_mut(self.cut(lengths)?) })
    }

    /// Rows that start anywhere: row `r` is `lengths[r]` values from `starts[r]` on. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let signal = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3, 4])?;
    /// assert_eq!(signal.spans(&[2, 0], &[2, 3])?.to_rows()?, [vec![3, 4], vec![1, 2, 3]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// The rows may overlap, so they cannot be written:
    ///
    /// ```compile_fail,E0596
    /// # use serrate::*;
    /// let mut signal = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3, 4])?;
    /// signal.spans(&[2, 0], &[2, 3])?.fill(0)?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::SpanOutOfRange`], or [`Error::RowCount`] unless there are as many starts as lengths.
    pub fn spans(
        &self,
        starts: &(impl Indices + ?Sized),
        lengths: &(impl Indices + ?Sized),
    ) -> Result<RaggedView<'_, T>> {
        self.device().refuse_in_graph("`spans`")?;
        let device = self.device();
        let (starts, lengths) = (starts.list().on(device)?, lengths.list().on(device)?);
        let rows = Integers::repeating(device, 0, starts.len());
        self.through(&Window { rows, starts, lengths, cut_back: 0, clip: false })
    }

    /// A rectangle whose rows start `pitch_elements` apart. With that equal to `width`, it is dense.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 0, 3, 4])?;
    /// assert_eq!(values.as_pitched(2, 2, 3)?.to_rows()?, [[1, 2], [3, 4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::PitchTooSmall`], or [`Error::RangeOutOfBounds`] if the rectangle does not fit.
    pub fn as_pitched(
        &self,
        rows: usize,
        width: usize,
        pitch_elements: usize,
    ) -> Result<PitchedView<'_, T>> {
        // SAFETY: the rows were checked to lie within these values, a width or more apart.
        Ok(unsafe { self.lend(self.folded(rows, width, pitch_elements)?) })
    }

    /// As [`as_pitched`](Self::as_pitched), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// values.as_pitched_mut(2, 1, 2)?.fill(0)?;
    /// assert_eq!(values.to_vec()?, [0, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn as_pitched_mut(
        &mut self,
        rows: usize,
        width: usize,
        pitch_elements: usize,
    ) -> Result<PitchedViewMut<'_, T>> {
        // SAFETY: the rows were checked to lie within these values, a width or more apart.
        Ok(unsafe { self.lend_mut(self.folded(rows, width, pitch_elements)?) })
    }

    pub(crate) fn address(&self) -> Address {
        self.placement().contiguous().expect("a vector has no gaps")
    }

    fn cut(&self, lengths: &(impl Lengths + ?Sized)) -> Result<Rows> {
        let offsets = Offsets::from_lengths(self.device(), lengths)?;
        expect_count!(ValueCount, offsets.elements(), self.len())?;
        Ok(self
            .placement()
            .rearranged(Shape::Ragged(offsets), Starts::Packed { base: self.address() }))
    }

    fn folded(&self, rows: usize, width: usize, pitch_elements: usize) -> Result<Rows> {
        if pitch_elements < width {
            return Err(Error::PitchTooSmall { pitch_elements, width });
        }
        let pitch_bytes = checked_size(pitch_elements, size_of::<T>())?;
        let end = if rows == 0 { 0 } else { checked_size(rows - 1, pitch_elements)? + width };
        checked_range(..end, self.len(), "elements")?;
        let starts = Starts::Pitched { base: self.address(), pitch_bytes };
        Ok(self.placement().rearranged(Shape::Uniform { rows, width }, starts))
    }
}

macro_rules! indices {
    ($($vector:ty),*) => {$(
        impl<I: Index> sealed::Indices for $vector {
            fn list(&self) -> List<'_> {
                // SAFETY: these are the vector's own values, borrowed for as long as the list.
                unsafe { List::on_device::<I>(self.device(), self.address(), self.len()) }
            }
        }
    )*};
}
indices!(VectorRef<I>, DeviceVector<I>, VectorView<'_, I>, VectorViewMut<'_, I>);
