//! Picking items by number, through any levels of rows.

use super::Measure;
use super::rule::Rule;
use crate::error::expect_count;
use crate::ops::group::flattened;
use crate::ops::listed::Listed;
use crate::ops::order::take;
use crate::ops::vectors::gather;
use crate::rows::{Rows, Shape, Starts};
use crate::{
    ArrayLike, ArrayRef, Device, DeviceVector, Element, Error, Flat, Indices, Layout, Offsets,
    PitchedDeviceArray, PitchedRef, Ragged, Result, VectorView,
};

/// Numbers of items, which are known to be in range.
pub struct Picks {
    numbers: DeviceVector<u64>,
    among: usize,
}

impl Picks {
    /// Waits.
    pub fn new(device: &Device, rows: &(impl Indices + ?Sized), among: usize) -> Result<Self> {
        device.refuse_in_graph("`select_rows`")?;
        let rows = rows.list().on(device)?;
        let no_lengths = Shape::Uniform { rows: rows.len(), width: 0 };
        let numbers =
            DeviceVector::<u64>::from_buffer(Measure::Length.added_to(&rows, &no_lengths, 1)?);
        match Listed::new(&numbers).first_not_below(among, None)? {
            Some(entry) => Err(Error::RowOutOfRange { row: rows.fetch(entry)?, rows: among }),
            None => Ok(Self { numbers, among }),
        }
    }

    /// Those where a mask is not zero. Waits.
    pub fn marked(
        device: &Device,
        mask: &(impl ArrayLike<u8, Flat> + ?Sized),
        among: usize,
    ) -> Result<Self> {
        device.refuse_in_graph("`filter_rows`")?;
        let mask = mask.on(device)?;
        expect_count!(RowCount, among, mask.len())?;
        Ok(Self { numbers: mask.row_nonzero()?, among })
    }

    /// # Safety
    /// Each number is below `among`.
    pub unsafe fn unchecked(numbers: DeviceVector<u64>, among: usize) -> Self {
        Self { numbers, among }
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    /// The items are an array's elements, counted through all rows.
    pub fn of_elements<T: Element>(
        &self,
        values: &ArrayRef<T, impl Layout>,
    ) -> Result<DeviceVector<T>> {
        self.numbers.device().expect_same(values.device())?;
        expect_count!(ValueCount, self.among, values.elements())?;
        let mut picked = self.numbers.allocate_like()?;
        // SAFETY: each is one row on one device, and the numbers are below its length.
        flattened(values, |values| unsafe {
            take(values.placement(), &self.numbers, &mut picked)
        })?;
        Ok(picked)
    }

    /// The items are a rectangle's rows.
    pub fn of_vectors<T: Element>(&self, vectors: &PitchedRef<T>) -> Result<PitchedDeviceArray<T>> {
        self.numbers.device().expect_same(vectors.device())?;
        expect_count!(RowCount, self.among, vectors.rows())?;
        // SAFETY: the numbers are on its device, and below its number of rows.
        unsafe { gather(vectors, self.numbers.shape(), Some(Listed::new(&self.numbers))) }
    }

    /// The items are some offsets' rows. Gives their own offsets, and the picks of their elements. Waits.
    pub fn of_rows(&self, offsets: &Offsets) -> Result<(Offsets, Self)> {
        let (bounds, device) = (bounds_of(offsets), offsets.device());
        let starts = self.of_elements(&bounds.slice(..offsets.rows())?)?;
        let lengths = self.of_elements(&bounds.slice(1..)?)?.sub(&starts)?;
        let picked = Offsets::from_lengths(device, &lengths)?;
        let shape = Shape::Ragged(picked.clone());
        let mut numbers = Rule::Position.number::<Ragged>(device, &shape, &shape)?;
        numbers.add_in_place(starts.per_row())?;
        Ok((picked, Self { numbers: numbers.into_parts().0, among: offsets.elements() }))
    }
}

impl Offsets {
    /// Those of our rows if each held, in place of some of `inner`'s rows, all of their elements. Waits.
    pub(crate) fn merged_with(&self, inner: &Self) -> Result<Self> {
        self.device().refuse_in_graph("`merge_levels`")?;
        Self::new(self.device(), &bounds_of(inner).gather(&bounds_of(self))?)
    }

    /// For each element, its row's value.
    pub(crate) fn spread<T: Element>(&self, values: &ArrayRef<T, Flat>) -> Result<DeviceVector<T>> {
        expect_count!(RowCount, self.rows(), values.len())?;
        let shape = Shape::Ragged(self.clone());
        let numbers = Rule::Row.number::<Ragged>(self.device(), &shape, &shape)?.into_parts().0;
        Picks { numbers, among: self.rows() }.of_elements(values)
    }
}

fn bounds_of(offsets: &Offsets) -> VectorView<'_, u64> {
    let (shape, base) = (Shape::flat(offsets.rows() + 1), offsets.bounds().address());
    let rows = Rows::new(offsets.device(), shape, Starts::Packed { base }, size_of::<u64>());
    // SAFETY: they hold that many, and never change.
    unsafe { VectorView::from_rows(rows) }
}
