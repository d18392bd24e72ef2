//! From nested iterators, and back to nested `Vec`s.

use super::{Inner, Nested};
use crate::array::common_length;
use crate::device::{host_collect, host_extend};
use crate::{Device, Element, Pitch, PitchedDeviceArray, RaggedDeviceArray, Result, RowItem};

/// An array that can be made of rows of type `Row`, which iterate over what its own rows hold.
pub trait FromRows<Row>: Inner {
    #[doc(hidden)]
    fn uploaded(device: &Device, rows: &mut dyn Iterator<Item = Row>) -> Result<Self>;
}

impl<T: Element, Row: IntoIterator<Item: RowItem<T>>> FromRows<Row> for RaggedDeviceArray<T> {
    fn uploaded(device: &Device, rows: &mut dyn Iterator<Item = Row>) -> Result<Self> {
        Self::from_rows(device, rows)
    }
}

impl<T: Element, Row: IntoIterator<Item: RowItem<T>>> FromRows<Row> for PitchedDeviceArray<T> {
    fn uploaded(device: &Device, rows: &mut dyn Iterator<Item = Row>) -> Result<Self> {
        let rows = RaggedDeviceArray::from_rows(&Device::cpu(), rows)?;
        let (values, offsets) = rows.to_values_and_offsets()?;
        let width = common_length(&offsets)?;
        Self::from_slice_with_pitch(device, &values, rows.rows(), width, Pitch::Tight)
    }
}

impl<A: FromRows<Row::Item>, Row: IntoIterator> FromRows<Row> for Nested<A> {
    fn uploaded(device: &Device, rows: &mut dyn Iterator<Item = Row>) -> Result<Self> {
        let (mut inner_rows, mut offsets) = (Vec::new(), vec![0]);
        for row in rows {
            host_extend(&mut inner_rows, row)?;
            host_extend(&mut offsets, [inner_rows.len()])?;
        }
        Self::from_offsets(A::uploaded(device, &mut inner_rows.into_iter())?, &offsets)
    }
}

impl<A: Inner> Nested<A> {
    /// Uploads rows of rows, to the depth of its type. They may be slices, vectors or any other
    /// iterators. Waits.
    ///
    /// # Errors
    /// [`RowLength`](crate::Error::RowLength) if the innermost rows are to be pitched, and differ in length.
    pub fn from_rows<Row>(device: &Device, rows: impl IntoIterator<Item = Row>) -> Result<Self>
    where
        Self: FromRows<Row>,
    {
        Self::uploaded(device, &mut rows.into_iter())
    }

    /// Downloads it, with a `Vec` for each level. Waits.
    pub fn to_rows(&self) -> Result<Vec<Vec<A::Row>>> {
        let mut inner_rows = self.inner.downloaded()?.into_iter();
        let row = |length| host_collect(inner_rows.by_ref().take(length).map(Ok));
        host_collect(self.offsets.to_lengths()?.into_iter().map(row))
    }
}
