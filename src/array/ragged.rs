//! Making ragged arrays, and what only they have.

use super::{
    DeviceArray, DeviceVector, Layout, RaggedDeviceArray, RaggedRef, VectorView, VectorViewMut,
};
use crate::device::host_extend;
use crate::error::expect_count;
use crate::rows::{Rows, Shape, Starts};
use crate::{Device, Element, Indices, Lengths, Offsets, Result};

/// What a row may yield to [`RaggedDeviceArray::from_rows`]: a value, or a reference to one.
pub trait RowItem<T>: sealed::RowItem<T> {}

mod sealed {
    pub trait RowItem<T> {
        fn value(self) -> T;
    }
}

impl<T: Element> RowItem<T> for T {}
impl<T: Element> RowItem<T> for &T {}

impl<T: Element> sealed::RowItem<T> for T {
    fn value(self) -> T {
        self
    }
}

impl<T: Element> sealed::RowItem<T> for &T {
    fn value(self) -> T {
        *self
    }
}

impl<T: Element> RaggedDeviceArray<T> {
    /// Uploads rows, which may be slices, vectors, ndarray rows or any other iterators. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let triangle = RaggedDeviceArray::from_rows(&Device::best()?, (0..3).map(|n| 0..n))?;
    /// assert_eq!(triangle.to_rows()?, [vec![], vec![0], vec![0, 1]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_rows<R>(device: &Device, rows: impl IntoIterator<Item = R>) -> Result<Self>
    where
        R: IntoIterator<Item: RowItem<T>>,
    {
        let (mut values, mut offsets) = (Vec::new(), vec![0]);
        for row in rows {
            host_extend(&mut values, row.into_iter().map(sealed::RowItem::value))?;
            host_extend(&mut offsets, [values.len()])?;
        }
        Self::from_offsets(device, &values, &offsets)
    }

    /// Uploads values, of which row `r` takes `offsets[r]..offsets[r + 1]`. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_offsets(&Device::best()?, &[1, 2, 3], &[0, 2, 3])?;
    /// assert_eq!(rows.to_rows()?, [vec![1, 2], vec![3]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Offsets::new`], or [`ValueCount`](crate::Error::ValueCount) unless the rows take
    /// all the values.
    pub fn from_offsets(
        device: &Device,
        values: &[T],
        offsets: &(impl Indices + ?Sized),
    ) -> Result<Self> {
        Self::from_lengths(device, values, &Offsets::new(device, offsets)?)
    }

    /// Uploads values, of which each row takes as many as its length. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_lengths(&Device::best()?, &[1, 2, 3], &[2, 1])?;
    /// assert_eq!(rows.to_rows()?, [vec![1, 2], vec![3]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Offsets::from_lengths`], or [`ValueCount`](crate::Error::ValueCount) unless the
    /// rows take all the values.
    pub fn from_lengths(
        device: &Device,
        values: &[T],
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<Self> {
        let offsets = Offsets::from_lengths(device, lengths)?;
        expect_count!(ValueCount, offsets.elements(), values.len())?;
        Self::from_parts(DeviceVector::from_slice(device, values)?, offsets)
    }

    /// Makes a vector the pool of a ragged array, with no copy.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// let offsets = Offsets::from_lengths(values.device(), &[2, 1])?;
    /// let rows = RaggedDeviceArray::from_parts(values, offsets)?;
    /// assert_eq!(rows.to_rows()?, [vec![1, 2], vec![3]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ValueCount`](crate::Error::ValueCount) or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    /// To keep the vector if that happens, view it [`with_lengths`](crate::ArrayRef::with_lengths).
    pub fn from_parts(values: DeviceVector<T>, offsets: Offsets) -> Result<Self> {
        values.device().expect_same(offsets.device())?;
        expect_count!(ValueCount, offsets.elements(), values.len())?;
        // SAFETY: the rows lie back to back, and were checked to take just these values.
        Ok(unsafe { Self::own(Shape::Ragged(offsets), values.rows.starts, values.memory) })
    }

    /// Takes the array apart again, with no copy.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// let (values, offsets) = rows.into_parts();
    /// assert_eq!((values.len(), offsets.rows()), (3, 2));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn into_parts(self) -> (DeviceVector<T>, Offsets) {
        let offsets = self.offsets().clone();
        // SAFETY: an owner's rows lie back to back, and so make one.
        (
            unsafe {
                DeviceVector::own(Shape::flat(offsets.elements()), self.rows.starts, self.memory)
            },
            offsets,
        )
    }

    /// The same values in the `Resized` of some layout: still ragged, or as a vector.
    pub(crate) fn into_resized<L: Layout>(self) -> DeviceArray<T, L> {
        assert!(!L::PADDED);
        let shape = if L::FLAT { Shape::flat(self.elements()) } else { self.rows.shape };
        // SAFETY: an owner's rows lie back to back, which suits both layouts that are not padded.
        unsafe { DeviceArray::own(shape, self.rows.starts, self.memory) }
    }

    /// Rows of these lengths, with every byte zero. Waits, unless given [`Offsets`].
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::<u32>::zeros(&Device::best()?, &[2, 1])?;
    /// assert_eq!(rows.to_rows()?, [vec![0, 0], vec![0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Offsets::from_lengths`].
    pub fn zeros(device: &Device, lengths: &(impl Lengths + ?Sized)) -> Result<Self> {
        Self::allocate(device, Shape::Ragged(Offsets::from_lengths(device, lengths)?))?.zeroed()
    }

    /// As [`zeros`](Self::zeros), with `value` in every element.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// let ones = RaggedDeviceArray::full(rows.device(), rows.offsets(), 1u8)?;
    /// assert_eq!(ones.to_rows()?, [vec![1, 1], vec![1]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn full(device: &Device, lengths: &(impl Lengths + ?Sized), value: T) -> Result<Self> {
        Self::allocate(device, Shape::Ragged(Offsets::from_lengths(device, lengths)?))?
            .filled(value)
    }

    /// The pool: all values, row after row.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1u32, 2], vec![3]])?;
    /// assert_eq!(rows.values().row_sum()?.get(0)?, 6); // over all rows
    /// # Ok::<(), Error>(())
    /// ```
    pub fn values(&self) -> VectorView<'_, T> {
        // SAFETY: the pool is an owner's rows, back to back.
        unsafe { self.lend(self.pool()) }
    }

    /// As [`values`](Self::values), for writing.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.values_mut().set(2, 9)?;
    /// assert_eq!(rows.get(1, 0)?, 9);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn values_mut(&mut self) -> VectorViewMut<'_, T> {
        let pool = self.pool();
        // SAFETY: the pool is an owner's rows, back to back.
        unsafe { self.lend_mut(pool) }
    }

    fn pool(&self) -> Rows {
        self.rows.rearranged(
            Shape::flat(self.elements()),
            Starts::Packed { base: self.memory.address() },
        )
    }
}

impl<T: Element> DeviceVector<T> {
    /// As [`with_lengths`](crate::ArrayRef::with_lengths), but the rows own the values, which are not
    /// copied. Waits, unless given [`Offsets`].
    ///
    /// ```
    /// # use serrate::*;
    /// let words = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1i64, 2], vec![3], vec![4]])?;
    /// let sums_by_sentence = words.row_sum()?.into_ragged(&[2, 1])?;
    /// assert_eq!(sums_by_sentence.to_rows()?, [vec![3, 3], vec![4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ValueCount`](crate::Error::ValueCount) unless the rows take all the values.
    pub fn into_ragged(self, lengths: &(impl Lengths + ?Sized)) -> Result<RaggedDeviceArray<T>> {
        let offsets = Offsets::from_lengths(self.device(), lengths)?;
        RaggedDeviceArray::from_parts(self, offsets)
    }
}

impl<T: Element> RaggedRef<T> {
    /// The row boundaries. A view has its own, which start at zero and leave no gaps.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// assert_eq!(rows.offsets().to_vec()?, [0, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn offsets(&self) -> &Offsets {
        match self.shape() {
            Shape::Ragged(offsets) => offsets,
            Shape::Uniform { .. } => unreachable!("a ragged array has offsets"),
        }
    }
}
