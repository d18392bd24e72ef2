//! A further level of rows over any array.

mod format;
mod host;
mod inner;
mod vectors;
mod wrap;

use std::ops::RangeBounds;

pub(crate) use self::format::EDGE;
pub use self::host::FromRows;
pub use self::inner::Inner;
pub use self::wrap::Wrap;
use crate::error::expect_count;
use crate::ops::Picks;
use crate::rows::{Rows, Shape, Starts};
use crate::{
    ArrayLike, ArrayRef, Device, DeviceVector, Element, Flat, Indices, Lengths, Offsets,
    RaggedDeviceArray, RaggedView, Result,
};

/// Rows that each hold some neighbouring rows of `A`, which is a ragged or pitched array, a view of
/// one, or nested itself. Polygons of rings of points are `Nested<RaggedDeviceArray<T>>`, and
/// sentences of token vectors `Nested<PitchedDeviceArray<T>>`.
///
/// ```
/// # use serrate::*;
/// let weeks = [vec![vec![2, 5], vec![4]], vec![], vec![vec![1]]];
/// let rain = Nested::<RaggedDeviceArray<i32>>::from_rows(&Device::best()?, &weeks)?;
/// let so_far = rain.map_innermost(|days| days.row_cumsum())?;
/// assert_eq!(so_far.to_string(), "[[[2, 7], [4]], [], [[1]]]");
/// let each_day = rain.map_innermost(|days| days.row_sum())?; // a reduction takes a level off
/// assert_eq!(each_day.to_rows()?, [vec![7, 4], vec![], vec![1]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Nested<A> {
    /// Their elements are the inner rows.
    offsets: Offsets,
    inner: A,
}

impl<A: Inner> Nested<A> {
    /// Gives each outer row as many of the inner rows as its length. Waits, unless given [`Offsets`].
    ///
    /// # Errors
    /// Those of [`Offsets::from_lengths`], or [`RowCount`](crate::Error::RowCount) unless they take
    /// all the inner rows.
    pub fn from_lengths(inner: A, lengths: &(impl Lengths + ?Sized)) -> Result<Self> {
        let offsets = Offsets::from_lengths(inner.innermost().device(), lengths)?;
        expect_count!(RowCount, offsets.elements(), inner.count())?;
        Ok(Self { offsets, inner })
    }

    /// Gives outer row `r` the inner rows `offsets[r]..offsets[r + 1]`. Waits.
    ///
    /// # Errors
    /// Those of [`Offsets::new`] and of [`from_lengths`](Self::from_lengths).
    pub fn from_offsets(inner: A, offsets: &(impl Indices + ?Sized)) -> Result<Self> {
        let offsets = Offsets::new(inner.innermost().device(), offsets)?;
        Self::from_lengths(inner, &offsets)
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.offsets.device()
    }

    /// The number of outer rows.
    pub fn rows(&self) -> usize {
        self.offsets.rows()
    }

    /// Which inner rows each outer row has.
    pub fn offsets(&self) -> &Offsets {
        &self.offsets
    }

    /// All the rows one level down.
    pub fn inner(&self) -> &A {
        &self.inner
    }

    /// The array beneath every level, with all of its operations.
    pub fn innermost(&self) -> &ArrayRef<A::Element, A::Layout> {
        self.inner.innermost()
    }

    /// Takes the outer level off, with no copy.
    pub fn into_parts(self) -> (A, Offsets) {
        (self.inner, self.offsets)
    }

    /// Runs any operation on the innermost rows, and puts the outer levels around its result, with
    /// no copy. A vector with a value for each of those rows takes their place, and so has a level less.
    ///
    /// # Errors
    /// The operation's own, or [`RowCount`](crate::Error::RowCount) if it changes the number of rows.
    pub fn map_innermost<'a, B: Wrap>(
        &'a self,
        operation: impl FnOnce(&'a ArrayRef<A::Element, A::Layout>) -> Result<B>,
    ) -> Result<<Self as Inner>::Around<B>> {
        self.around(operation(self.innermost())?)
    }

    /// For each inner row, the value of its outer row.
    ///
    /// ```
    /// # use serrate::*;
    /// let rain = Nested::<RaggedDeviceArray<i32>>::from_rows(&Device::best()?, [[[2], [5]], [[4], [1]]])?;
    /// let bias = rain.spread(&[10, 20])?;
    /// assert_eq!(rain.map_innermost(|days| days.add(bias.per_row()))?.to_rows()?, [[[12], [15]], [[24], [21]]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount) unless there is a value for each outer row.
    pub fn spread<T: Element>(
        &self,
        values: &(impl ArrayLike<T, Flat> + ?Sized),
    ) -> Result<DeviceVector<T>> {
        self.offsets.spread(&*values.on(self.device())?)
    }

    /// A view of some neighbouring outer rows. Waits.
    ///
    /// # Errors
    /// [`RangeOutOfBounds`](crate::Error::RangeOutOfBounds).
    pub fn slice_rows(&self, rows: impl RangeBounds<usize>) -> Result<Nested<A::View<'_>>> {
        let (offsets, inner_rows) = self.offsets.part(rows)?;
        Ok(Nested { offsets, inner: self.inner.part(inner_rows)? })
    }

    /// A copy of these outer rows, which may repeat. Waits.
    ///
    /// # Errors
    /// [`RowOutOfRange`](crate::Error::RowOutOfRange).
    pub fn select_rows(&self, rows: &(impl Indices + ?Sized)) -> Result<Nested<A::Owned>> {
        self.picked(&Picks::new(self.device(), rows, self.rows())?)
    }

    /// A copy of the outer rows where a mask is not zero. Waits.
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount) unless it has an entry for each.
    pub fn filter_rows(
        &self,
        mask: &(impl ArrayLike<u8, Flat> + ?Sized),
    ) -> Result<Nested<A::Owned>> {
        self.picked(&Picks::marked(self.device(), mask, self.rows())?)
    }
}

impl<A> Nested<A> {
    /// For a graph: this level's offsets on the handle that `place` moves rows to, around what
    /// `lend` makes of the inner array.
    pub(crate) fn placed_again<'a, B, E>(
        &'a mut self,
        place: impl Fn(&Rows) -> Result<Rows, E>,
        lend: impl FnOnce(&'a mut A) -> Result<B, E>,
    ) -> Result<Nested<B>, E> {
        let shape = Shape::Ragged(self.offsets.clone());
        let of_nothing = Rows::new(self.offsets.device(), shape, Starts::Packed { base: 0 }, 0);
        let Shape::Ragged(offsets) = place(&of_nothing)?.shape else {
            unreachable!("it keeps their shape")
        };
        Ok(Nested { offsets, inner: lend(&mut self.inner)? })
    }
}

impl<T: Element> Nested<RaggedDeviceArray<T>> {
    /// Makes one row of each outer row's inner rows, with no copy of the values. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rain = Nested::<RaggedDeviceArray<i32>>::from_rows(&Device::best()?, [[vec![2, 5], vec![4]]])?;
    /// assert_eq!(rain.merge_levels()?.to_rows()?, [[2, 5, 4]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn merge_levels(&self) -> Result<RaggedView<'_, T>> {
        let shape = Shape::Ragged(self.offsets.merged_with(self.inner.offsets())?);
        let rows = self.inner.placement();
        // SAFETY: an owner's rows lie back to back, and these take the same elements.
        Ok(unsafe { self.inner.lend(rows.rearranged(shape, rows.starts.clone())) })
    }
}

impl<T: Element> Nested<RaggedView<'_, T>> {
    /// The same for a view, whose rows may lie apart, and so are copied.
    pub fn merge_levels(&self) -> Result<RaggedDeviceArray<T>> {
        RaggedDeviceArray::from_parts(
            self.inner.flatten()?,
            self.offsets.merged_with(self.inner.offsets())?,
        )
    }
}

impl<A: Inner> Nested<Nested<A>> {
    /// The same for the two outer levels of three or more.
    pub fn merge_levels(&self) -> Result<Nested<A::View<'_>>> {
        let Nested { offsets, inner } = &self.inner;
        Ok(Nested {
            offsets: self.offsets.merged_with(offsets)?,
            inner: inner.part(0..inner.count())?,
        })
    }
}
