//! Making pitched arrays, and what only they have.

use std::ops::RangeBounds;

use super::{
    ArrayRef, PitchedDeviceArray, PitchedRef, PitchedView, PitchedViewMut, RaggedDeviceArray,
    RaggedView, RaggedViewMut, TwoDimensional, moves,
};
use crate::device::tuning::PADDED_TO;
use crate::device::{Address, Buffer};
use crate::error::{checked_size, expect_count};
use crate::rows::{Rows, Shape, Starts, checked_range};
use crate::{Device, DevicePtr, Element, Error, Lengths, Offsets, Result};

/// How far apart a new pitched array's rows are. Either way the width is first rounded up to a
/// multiple of 16 elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pitch {
    /// What `cuMemAllocPitch` makes of that width: on an H100, the next multiple of 512 bytes. Such
    /// memory is slow to allocate and free, and both may wait. On the CPU it is the same as `Tight`.
    #[default]
    Driver,
    /// That width alone, from the pool. Narrow rows take far less memory this way.
    Tight,
}

pub(crate) fn padded_width(width: usize) -> Result<usize> {
    width.checked_next_multiple_of(PADDED_TO).ok_or(Error::TooLarge)
}

/// The length that all the rows of these offsets must have, which is 0 if there are none.
pub(crate) fn common_length(offsets: &[usize]) -> Result<usize> {
    let lengths = offsets.windows(2).map(|row| row[1] - row[0]);
    let expected = lengths.clone().next().unwrap_or(0);
    match lengths.enumerate().find(|&(_, length)| length != expected) {
        Some((row, found)) => Err(Error::RowLength { row, expected, found }),
        None => Ok(expected),
    }
}

impl<T: Element> PitchedDeviceArray<T> {
    /// A rectangle with the driver's pitch and every byte zero.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::<u8>::zeros(&Device::best()?, 2, 1)?;
    /// assert_eq!(grid.to_vec()?, [0, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn zeros(device: &Device, rows: usize, width: usize) -> Result<Self> {
        Self::zeros_with_pitch(device, rows, width, Pitch::Driver)
    }

    /// As [`zeros`](Self::zeros), with a choice of pitch.
    ///
    /// ```
    /// # use serrate::*;
    /// let narrow = PitchedDeviceArray::<f32>::zeros_with_pitch(&Device::best()?, 1000, 3, Pitch::Tight)?;
    /// assert_eq!(narrow.pitch_bytes(), 64);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn zeros_with_pitch(
        device: &Device,
        rows: usize,
        width: usize,
        pitch: Pitch,
    ) -> Result<Self> {
        Self::with_pitch(device, rows, width, pitch)?.zeroed()
    }

    /// A rectangle with the driver's pitch and `value` in every element.
    ///
    /// ```
    /// # use serrate::*;
    /// assert_eq!(PitchedDeviceArray::full(&Device::best()?, 2, 1, 7)?.to_rows()?, [[7], [7]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn full(device: &Device, rows: usize, width: usize, value: T) -> Result<Self> {
        Self::full_with_pitch(device, rows, width, value, Pitch::Driver)
    }

    /// As [`full`](Self::full), with a choice of pitch.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::full_with_pitch(&Device::best()?, 2, 3, 7u8, Pitch::Tight)?;
    /// assert_eq!((grid.get(1, 2)?, grid.pitch_bytes()), (7, 16));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn full_with_pitch(
        device: &Device,
        rows: usize,
        width: usize,
        value: T,
        pitch: Pitch,
    ) -> Result<Self> {
        Self::with_pitch(device, rows, width, pitch)?.filled(value)
    }

    /// Uploads values, row after row, into a rectangle with the driver's pitch. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// assert_eq!(grid.get(1, 0)?, 3);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ValueCount`] unless there are `rows * width` values.
    pub fn from_slice(device: &Device, values: &[T], rows: usize, width: usize) -> Result<Self> {
        Self::from_slice_with_pitch(device, values, rows, width, Pitch::Driver)
    }

    /// As [`from_slice`](Self::from_slice), with a choice of pitch.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice_with_pitch(&Device::best()?, &[5u8, 6], 2, 1, Pitch::Tight)?;
    /// assert_eq!((grid.get(1, 0)?, grid.pitch_bytes()), (6, 16));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_slice_with_pitch(
        device: &Device,
        values: &[T],
        rows: usize,
        width: usize,
        pitch: Pitch,
    ) -> Result<Self> {
        expect_count!(ValueCount, checked_size(rows, width)?, values.len())?;
        let mut array = Self::with_pitch(device, rows, width, pitch)?;
        array.upload(values)?;
        Ok(array)
    }

    /// The width rounded up to a multiple of 16. The pitch holds at least this many elements.
    pub fn padded_width(&self) -> usize {
        padded_width(self.width()).expect("it was allocated with this width")
    }

    /// An array for the caller to fill.
    pub(crate) fn with_pitch(
        device: &Device,
        rows: usize,
        width: usize,
        pitch: Pitch,
    ) -> Result<Self> {
        let shape = Shape::Uniform { rows, width };
        if pitch == Pitch::Tight {
            return Self::allocate(device, shape);
        }
        let (memory, pitch_bytes) = Buffer::pitched::<T>(device, rows, padded_width(width)?)?;
        // SAFETY: the memory is new, and has these rows at this pitch.
        Ok(unsafe {
            Self::own(shape, Starts::Pitched { base: memory.address(), pitch_bytes }, memory)
        })
    }
}

impl<T: Element> PitchedRef<T> {
    /// The number of elements in each row, without padding.
    pub fn width(&self) -> usize {
        self.shape().longest()
    }

    /// The distance from the start of one row to the next. It need not be a whole number of elements.
    pub fn pitch_bytes(&self) -> usize {
        self.origin().1
    }

    /// Where the first row starts.
    pub fn as_device_ptr(&self) -> DevicePtr<T> {
        DevicePtr::new(self.origin().0)
    }

    /// A sub-rectangle.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4, 5, 6], 2, 3)?;
    /// assert_eq!(grid.slice(.., 1..)?.to_rows()?, [[2, 3], [5, 6]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RangeOutOfBounds`].
    pub fn slice(
        &self,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> Result<PitchedView<'_, T>> {
        // SAFETY: they are a checked part of this rectangle.
        Ok(unsafe { self.lend(self.columns(columns)?.slice(rows)?) })
    }

    /// As [`slice`](Self::slice), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// grid.slice_mut(.., 1..)?.fill(0)?;
    /// assert_eq!(grid.to_vec()?, [1, 0, 3, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn slice_mut(
        &mut self,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> Result<PitchedViewMut<'_, T>> {
        // SAFETY: they are a checked part of this rectangle.
        Ok(unsafe { self.lend_mut(self.columns(columns)?.slice(rows)?) })
    }

    /// The start of each row, as a ragged view. Waits, unless given [`Offsets`].
    ///
    /// ```
    /// # use serrate::*;
    /// let padded = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 0, 0, 4, 5, 0], 2, 3)?;
    /// assert_eq!(padded.with_lengths(&[1, 2])?.to_rows()?, [vec![1], vec![4, 5]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowCount`], or [`Error::SpanOutOfRange`] for a length above the width.
    pub fn with_lengths(&self, lengths: &(impl Lengths + ?Sized)) -> Result<RaggedView<'_, T>> {
        // SAFETY: each is the start of one of these rows, and was checked to be no longer.
        Ok(unsafe { self.lend(self.shortened(lengths)?) })
    }

    /// As [`with_lengths`](Self::with_lengths), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// grid.with_lengths_mut(&[2, 1])?.fill(0)?;
    /// assert_eq!(grid.to_vec()?, [0, 0, 0, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_lengths_mut(
        &mut self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<RaggedViewMut<'_, T>> {
        // SAFETY: each is the start of one of these rows, and was checked to be no longer.
        Ok(unsafe { self.lend_mut(self.shortened(lengths)?) })
    }

    /// Copies what [`with_lengths`](Self::with_lengths) views into a new ragged array.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// assert_eq!(grid.to_ragged(&[1, 2])?.to_rows()?, [vec![1], vec![3, 4]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_ragged(&self, lengths: &(impl Lengths + ?Sized)) -> Result<RaggedDeviceArray<T>> {
        self.with_lengths(lengths)?.to_array()
    }

    fn origin(&self) -> (Address, usize) {
        match self.placement().starts {
            Starts::Pitched { base, pitch_bytes } => (base, pitch_bytes),
            _ => unreachable!("a pitched array has a pitch"),
        }
    }

    fn columns(&self, columns: impl RangeBounds<usize>) -> Result<Rows> {
        let columns = checked_range(columns, self.width(), "columns")?;
        let (all, (base, pitch_bytes)) = (self.placement(), self.origin());
        let starts = Starts::Pitched { base: all.advance(base, columns.start), pitch_bytes };
        Ok(all.rearranged(Shape::Uniform { rows: self.rows(), width: columns.len() }, starts))
    }

    fn shortened(&self, lengths: &(impl Lengths + ?Sized)) -> Result<Rows> {
        let offsets = Offsets::from_lengths(self.device(), lengths)?;
        expect_count!(RowCount, self.rows(), offsets.rows())?;
        offsets.expect_at_most(self.width())?;
        Ok(self.placement().rearranged(Shape::Ragged(offsets), self.placement().starts.clone()))
    }
}

impl<T: Element, L: TwoDimensional> ArrayRef<T, L> {
    /// Copies the rows into a rectangle as wide as the longest, with `fill` after the shorter ones.
    /// It has the driver's pitch, so this may wait.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = RaggedDeviceArray::from_rows(&Device::best()?, [vec![7, 8], vec![9]])?;
    /// assert_eq!(tokens.to_pitched(-1)?.to_rows()?, [[7, 8], [9, -1]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_pitched(&self, fill: T) -> Result<PitchedDeviceArray<T>> {
        self.to_pitched_with(fill, self.shape().longest(), Pitch::Driver)
    }

    /// As [`to_pitched`](Self::to_pitched), with a choice of width and pitch. Longer rows are cut.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// assert_eq!(rows.to_pitched_with(0, 3, Pitch::Tight)?.to_rows()?, [[1, 2, 0], [3, 0, 0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_pitched_with(
        &self,
        fill: T,
        width: usize,
        pitch: Pitch,
    ) -> Result<PitchedDeviceArray<T>> {
        let mut padded = PitchedDeviceArray::with_pitch(self.device(), self.rows(), width, pitch)?;
        moves::pad(self, fill, &mut padded)?;
        Ok(padded)
    }
}
