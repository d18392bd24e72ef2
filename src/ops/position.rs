//! An index that may be missing.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::device::host_collect;
use crate::{ArrayRef, Layout, Result, View};

/// An `Option<usize>` that a device can hold: a position within a row, or none for an empty row.
///
/// To a kernel it is a `u64`, with all bits set for none.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Position(u64);

impl Position {
    /// No position.
    pub const NONE: Self = Self(u64::MAX);

    /// This position. No row has one at `usize::MAX`, which gives [`NONE`](Self::NONE).
    pub const fn new(position: usize) -> Self {
        Self(position as u64)
    }

    /// The position, if there is one.
    pub fn get(self) -> Option<usize> {
        (self != Self::NONE).then_some(self.0 as usize)
    }
}

impl From<Option<usize>> for Position {
    fn from(position: Option<usize>) -> Self {
        position.map_or(Self::NONE, Self::new)
    }
}

impl From<Position> for Option<usize> {
    fn from(position: Position) -> Self {
        position.get()
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Some(position) => position.fmt(f),
            None => f.pad("None"),
        }
    }
}

impl<L: Layout> ArrayRef<Position, L> {
    /// Downloads the positions, row after row. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![]])?;
    /// assert_eq!(rows.row_argmax()?.to_options()?, [Some(1), None]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_options(&self) -> Result<Vec<Option<usize>>> {
        host_collect(self.to_vec()?.into_iter().map(|position| Ok(position.get())))
    }

    pub(crate) fn as_numbers(&self) -> View<'_, u64, L> {
        // SAFETY: they are these rows, and a `Position` is a `u64`.
        unsafe { self.lend(self.placement().clone()) }
    }
}
