//! Indices that are checked once, for any number of calls.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::listed::Listed;
use super::take::position_out_of_range;
use crate::array::sealed;
use crate::error::expect_count;
use crate::rows::sealed::Indices as _;
use crate::rows::{Bound, Rows, Shape};
use crate::{ArrayRef, Device, DeviceArray, Index, Layout, Lengths, Offsets, Ragged, Result, View};

/// Indices that are known to be in range, and cannot change. Every call that takes indices takes
/// these, and does not wait to check them again, so it can go in a [`Graph`](crate::Graph).
///
/// A call that needs a tighter bound than theirs checks them as it would any others. Clones share
/// their memory.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let links = RaggedDeviceArray::from_rows(&device, [vec![1u32, 2], vec![], vec![0]])?.checked_below(3)?;
/// let rank = DeviceVector::from_slice(&device, &[0.5, 0.25, 0.125])?;
/// assert_eq!(rank.gather(&links)?.row_sum()?.to_vec()?, [0.375, 0.0, 0.5]);
/// # Ok::<(), Error>(())
/// ```
pub struct CheckedIndices<I: 'static, L = Ragged> {
    view: View<'static, I, L>,
    owner: Arc<DeviceArray<I, L>>,
}

impl<I: Index, L: Layout> ArrayRef<I, L> {
    /// A copy that is known to hold only indices below `limit`: of a vector's elements, or of a
    /// matrix's rows. Waits.
    ///
    /// # Errors
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for the first entry that is not.
    pub fn checked_below(&self, limit: usize) -> Result<CheckedIndices<I, L>> {
        Listed::new(self).expect_below(limit, "`checked_below`")?;
        // SAFETY: it has just been checked.
        Ok(unsafe { CheckedIndices::new(self.to_array()?, Bound::Below(limit)) })
    }

    /// A copy that is known to hold only positions in rows of these lengths, for
    /// [`row_take`](Self::row_take) from any array that shares those [`Offsets`]. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let words = RaggedDeviceArray::from_rows(&Device::best()?, [b"tea".to_vec(), b"on".to_vec()])?;
    /// let order = words.row_argsort(Order::Ascending)?.checked_within(words.offsets())?;
    /// assert_eq!(words.row_take(&order)?.to_vec()?, b"aetno");
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`PositionOutOfRange`](crate::Error::PositionOutOfRange),
    /// [`RowCount`](crate::Error::RowCount), or those of [`Offsets::from_lengths`].
    pub fn checked_within(
        &self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<CheckedIndices<I, L>> {
        self.device().refuse_in_graph("`checked_within`")?;
        let offsets = Offsets::from_lengths(self.device(), lengths)?;
        expect_count!(RowCount, offsets.rows(), self.rows())?;
        let (source, listed) = (Shape::Ragged(offsets.clone()), Listed::new(self));
        let lengths = super::reshape::lengths_of(self.device(), &source)?;
        if let Some(entry) = listed.first_not_within(&lengths.list().on(self.device())?, None)? {
            return Err(position_out_of_range(&source, listed, entry)?);
        }
        // SAFETY: it has just been checked.
        Ok(unsafe { CheckedIndices::new(self.to_array()?, Bound::Within(offsets)) })
    }
}

impl<I: Index, L: Layout> CheckedIndices<I, L> {
    /// # Safety
    /// The indices lie within the bound.
    pub(super) unsafe fn new(indices: DeviceArray<I, L>, bound: Bound) -> Self {
        // SAFETY: the caller's promise. The view is lent only while the owner lives, and nothing
        // writes what that holds.
        let view = unsafe { View::from_rows(indices.placement().clone().bounded(bound)) };
        Self { view, owner: Arc::new(indices) }
    }

    /// # Safety
    /// `place` gives the same rows.
    pub(crate) unsafe fn placed_again<E>(
        &self,
        place: impl Fn(&Rows) -> Result<Rows, E>,
    ) -> Result<Self, E> {
        // SAFETY: the caller's promise, and the result shares the owner.
        let view = unsafe { View::from_rows(place(self.placement())?) };
        Ok(Self { view, owner: self.owner.clone() })
    }
}

impl<I, L> Deref for CheckedIndices<I, L> {
    type Target = ArrayRef<I, L>;

    fn deref(&self) -> &ArrayRef<I, L> {
        &self.view
    }
}

impl<I, L> Clone for CheckedIndices<I, L> {
    fn clone(&self) -> Self {
        Self { view: self.view.clone(), owner: self.owner.clone() }
    }
}

impl<I: Index, L: Layout> sealed::ArrayLike<I, L> for CheckedIndices<I, L> {
    fn on(&self, device: &Device) -> Result<sealed::Held<'_, I, L>> {
        self.view.on(device)
    }

    fn array(&self) -> Option<&ArrayRef<I, L>> {
        Some(self)
    }
}

impl<I: Index, L: Layout> fmt::Debug for CheckedIndices<I, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CheckedIndices").field(&self.view).finish()
    }
}
