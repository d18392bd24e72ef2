//! A filter or an order within rows, for several arrays.

use std::fmt;

use super::filter::KeptFilter;
use super::reshape::Picks;
use crate::rows::Shape;
use crate::{
    ArrayRef, DeviceVector, Element, Index, Number, Offsets, Order, RaggedDeviceArray, RaggedRef,
    Result, TwoDimensional,
};

/// Which elements of each row to keep, and in what order. It is worked out once, and then applies to
/// any number of arrays with those row lengths. The results share their offsets.
///
/// ```
/// # use serrate::*;
/// let pt = RaggedDeviceArray::from_rows(&Device::best()?, [vec![20.0, 90.0, 45.0], vec![10.0]])?;
/// let tag = RaggedDeviceArray::from_lengths(pt.device(), &[1u8, 2, 3, 4], pt.offsets())?;
/// let hard = Selection::filter(&pt.greater(40.0)?)?;
/// assert_eq!(hard.apply(&tag)?.to_rows()?, [vec![2, 3], vec![]]);
/// let hardest_first = Selection::sort(&pt, Order::Descending)?;
/// assert_eq!(hardest_first.apply(&tag)?.to_rows()?, [vec![2, 3, 1], vec![4]]);
/// # Ok::<(), Error>(())
/// ```
pub struct Selection {
    source: Offsets,
    way: Way,
}

enum Way {
    Filter(KeptFilter),
    /// The number of each element that it takes, counted through all rows.
    Entries(Offsets, Picks),
}

impl Selection {
    /// The elements where a mask is not zero. Waits.
    pub fn filter(mask: &RaggedRef<u8>) -> Result<Self> {
        mask.device().refuse_in_graph("`Selection::filter`")?;
        Ok(Self { source: mask.offsets().clone(), way: Way::Filter(KeptFilter::new(mask)?) })
    }

    /// All elements, in the order of [`row_sort_by_key`](ArrayRef::row_sort_by_key).
    pub fn sort(keys: &RaggedRef<impl Number>, order: Order) -> Result<Self> {
        let sorted = numbers(keys.offsets())?.row_sort_by_key(keys, order)?;
        Ok(Self::of_entries(keys.offsets(), sorted))
    }

    /// The elements at some positions of each row, as in [`row_take`](ArrayRef::row_take), of arrays
    /// that have these offsets. Waits.
    ///
    /// # Errors
    /// Those of `row_take`.
    pub fn take(
        from: &Offsets,
        positions: &ArrayRef<impl Index, impl TwoDimensional>,
    ) -> Result<Self> {
        from.device().refuse_in_graph("`Selection::take`")?;
        let taken = numbers(from)?.row_take(positions)?;
        let offsets = match taken.shape() {
            Shape::Ragged(offsets) => offsets.clone(),
            Shape::Uniform { .. } => Offsets::from_lengths(from.device(), &taken.row_lengths()?)?,
        };
        Ok(Self::of_entries(from, RaggedDeviceArray::from_parts(taken.flatten()?, offsets)?))
    }

    fn of_entries(source: &Offsets, entries: RaggedDeviceArray<u64>) -> Self {
        let (entries, offsets) = entries.into_parts();
        // SAFETY: they are some of the source's `numbers`.
        let picks = unsafe { Picks::unchecked(entries, source.elements()) };
        Self { source: source.clone(), way: Way::Entries(offsets, picks) }
    }

    /// Those of every result.
    pub fn offsets(&self) -> &Offsets {
        match &self.way {
            Way::Filter(filter) => filter.offsets(),
            Way::Entries(offsets, _) => offsets,
        }
    }

    /// The selected elements of an array. It waits to compare row lengths, unless the array shares
    /// the offsets that the selection was made for.
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn apply<T: Element>(&self, values: &RaggedRef<T>) -> Result<RaggedDeviceArray<T>> {
        self.expect_source(values.offsets())?;
        match &self.way {
            // SAFETY: they have the mask's row lengths and device, as just checked.
            Way::Filter(filter) => unsafe { filter.keep(values) },
            Way::Entries(offsets, picks) => {
                RaggedDeviceArray::from_parts(picks.of_elements(values)?, offsets.clone())
            }
        }
    }

    pub(crate) fn expect_source(&self, offsets: &Offsets) -> Result<()> {
        self.source.device().expect_same(offsets.device())?;
        Shape::Ragged(self.source.clone())
            .expect_same(&Shape::Ragged(offsets.clone()), offsets.device())
    }

    /// The selected elements, counted through all rows.
    pub(crate) fn picks(&self) -> Result<Picks> {
        let entries = self.apply(&numbers(&self.source)?)?.into_parts().0;
        // SAFETY: they are some of the source's `numbers`.
        Ok(unsafe { Picks::unchecked(entries, self.source.elements()) })
    }
}

/// Each element's number, counted through all rows.
fn numbers(offsets: &Offsets) -> Result<RaggedDeviceArray<u64>> {
    let all = DeviceVector::arange(offsets.device(), 0..offsets.elements() as u64)?;
    RaggedDeviceArray::from_parts(all, offsets.clone())
}

impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selection").field("from", &self.source).field("to", self.offsets()).finish()
    }
}
