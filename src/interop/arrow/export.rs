//! Downloading into Arrow's arrays.

use std::sync::Arc;

use arrow_array::{
    ArrowPrimitiveType, FixedSizeListArray, GenericListArray, GenericListViewArray,
    OffsetSizeTrait, PrimitiveArray,
};
use arrow_buffer::{OffsetBuffer, ScalarBuffer};
use arrow_schema::{Field, FieldRef};

use super::ArrowElement;
use crate::array::common_length;
use crate::device::host_collect;
use crate::{ArrayRef, Error, Flat, Layout, Result, TwoDimensional, VectorRef};

/// An Arrow array that can hold `T`s in layout `L`: any kind of list for ragged or pitched rows, and
/// a primitive array for a vector.
///
/// ```
/// # use serrate::{*, arrow_60::arrow_array::{FixedSizeListArray, Float32Array}};
/// let image = PitchedDeviceArray::full(&Device::best()?, 2, 3, 0.5f32)?;
/// assert_eq!(image.to_arrow::<FixedSizeListArray>()?.value_length(), 3);
/// assert_eq!(image.row_sum()?.to_arrow::<Float32Array>()?.values(), &[1.5, 1.5]);
/// # Ok::<(), Error>(())
/// ```
pub trait ArrowTarget<T, L>: sealed::ArrowTarget<T, L> {}

impl<T, L, A: sealed::ArrowTarget<T, L>> ArrowTarget<T, L> for A {}

mod sealed {
    pub trait ArrowTarget<T, L>: Sized {
        fn download(array: &crate::ArrayRef<T, L>) -> crate::Result<Self>;
    }
}

impl<T: ArrowElement, L: Layout> ArrayRef<T, L> {
    /// Downloads into the kind of Arrow array that is asked for, with no nulls. Waits.
    ///
    /// ```
    /// # use serrate::{*, arrow_60::arrow_array::LargeListArray};
    /// let rain = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 5], vec![], vec![4]])?;
    /// assert_eq!(rain.to_arrow::<LargeListArray>()?.value_offsets(), [0, 2, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ListTooLong`] if the values need a large list and this is not one. For a fixed-size
    /// list, [`Error::RowLength`] unless the rows are equally long.
    pub fn to_arrow<A: ArrowTarget<T, L>>(&self) -> Result<A> {
        A::download(self)
    }
}

impl<T: ArrowElement, P: ArrowPrimitiveType<Native = T>> sealed::ArrowTarget<T, Flat>
    for PrimitiveArray<P>
{
    fn download(vector: &VectorRef<T>) -> Result<Self> {
        Ok(Self::new(vector.to_vec()?.into(), None))
    }
}

impl<T: ArrowElement, L: TwoDimensional, O: OffsetSizeTrait> sealed::ArrowTarget<T, L>
    for GenericListArray<O>
{
    fn download(rows: &ArrayRef<T, L>) -> Result<Self> {
        expect_countable::<O>(rows.elements())?;
        let (field, items, offsets) = download_items(rows)?;
        Ok(Self::new(field, OffsetBuffer::new(narrow(offsets.into_iter())?), items, None))
    }
}

impl<T: ArrowElement, L: TwoDimensional, O: OffsetSizeTrait> sealed::ArrowTarget<T, L>
    for GenericListViewArray<O>
{
    fn download(rows: &ArrayRef<T, L>) -> Result<Self> {
        expect_countable::<O>(rows.elements())?;
        let (field, items, offsets) = download_items(rows)?;
        let starts = narrow(offsets.windows(2).map(|row| row[0]))?;
        let sizes = narrow(offsets.windows(2).map(|row| row[1] - row[0]))?;
        Ok(Self::new(field, starts, sizes, items, None))
    }
}

impl<T: ArrowElement, L: TwoDimensional> sealed::ArrowTarget<T, L> for FixedSizeListArray {
    fn download(rows: &ArrayRef<T, L>) -> Result<Self> {
        let width = rows.shape().longest();
        expect_countable::<i32>(width)?;
        let (field, items, offsets) = download_items(rows)?;
        common_length(&offsets)?;
        Ok(Self::try_new_with_length(field, width as i32, items, None, rows.rows())
            .expect("every row has that many items of that type"))
    }
}

fn download_items<T: ArrowElement>(
    rows: &ArrayRef<T, impl TwoDimensional>,
) -> Result<(FieldRef, arrow_array::ArrayRef, Vec<usize>)> {
    let (values, offsets) = rows.to_values_and_offsets()?;
    // Nullable as Arrow's builders make it, so that the types of both compare equal.
    let field = Field::new_list_field(T::Primitive::DATA_TYPE, true);
    let items = PrimitiveArray::<T::Primitive>::new(values.into(), None);
    Ok((Arc::new(field), Arc::new(items), offsets))
}

pub fn expect_countable<O: OffsetSizeTrait>(elements: usize) -> Result<()> {
    let limit = O::MAX_OFFSET;
    if elements > limit { Err(Error::ListTooLong { elements, limit }) } else { Ok(()) }
}

pub fn narrow<O: OffsetSizeTrait>(
    counts: impl ExactSizeIterator<Item = usize>,
) -> Result<ScalarBuffer<O>> {
    Ok(host_collect(counts.map(|count| Ok(O::usize_as(count))))?.into())
}
