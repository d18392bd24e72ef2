//! A pattern that is transposed once, for any number of products.

use std::fmt;

use crate::rows::{Bound, Rows};
use crate::{ArrayRef, CheckedIndices, Index, Offsets, Result, TwoDimensional};

/// A pattern by columns: for each, the rows that name it. With
/// [`transposed_bags`](crate::PitchedRef::transposed_bags) it gives the transposed product, which is the
/// gradient of a product with respect to its dense matrix. Clones share their memory.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let pattern = RaggedDeviceArray::from_rows(&device, [vec![2, 0], vec![2]])?;
/// let weights = RaggedDeviceArray::from_rows(&device, [vec![1.0, 2.0], vec![3.0]])?;
/// let by_column = TransposedPattern::new(&pattern, 3)?;
/// let y = PitchedDeviceArray::from_slice(&device, &[10.0, 100.0], 2, 1)?;
/// assert_eq!(y.transposed_bags(&by_column).weighted(&weights).sum()?.to_vec()?, [20.0, 0.0, 310.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct TransposedPattern {
    rows: CheckedIndices<u32>,
    entries: CheckedIndices<u64>,
    /// The memory of `entries`, in the shape of the original pattern.
    original: Rows,
}

impl TransposedPattern {
    /// The transpose of a pattern that has `width` columns. Waits.
    ///
    /// # Errors
    /// Those of [`transpose_pattern`](ArrayRef::transpose_pattern).
    pub fn new(pattern: &ArrayRef<impl Index, impl TwoDimensional>, width: usize) -> Result<Self> {
        pattern.device().refuse_in_graph("`TransposedPattern::new`")?;
        Offsets::check_rows(pattern.rows())?;
        let (rows, grouping) = pattern.transpose_pattern(width)?;
        // SAFETY: they are numbers of the pattern's rows, which fit 32 bits, and of its elements.
        let (rows, entries) = unsafe {
            (
                CheckedIndices::new(rows.cast()?, Bound::Below(pattern.rows())),
                CheckedIndices::new(grouping.into_entries(), Bound::Below(pattern.elements())),
            )
        };
        let original = entries
            .placement()
            .rearranged(pattern.shape().clone(), entries.placement().starts.clone());
        Ok(Self { rows, entries, original })
    }

    /// For each column, the rows that name it: in ascending order, and as often as they do.
    pub fn rows(&self) -> &CheckedIndices<u32> {
        &self.rows
    }

    /// In the same places, the numbers of those entries, counted row after row. Weights that do not
    /// change can be gathered by these once, and then used with [`rows`](Self::rows) as ordinary bags.
    pub fn entries(&self) -> &CheckedIndices<u64> {
        &self.entries
    }

    pub(super) fn original(&self) -> &Rows {
        &self.original
    }

    /// # Safety
    /// `place` gives the same rows.
    pub(crate) unsafe fn placed_again<E>(
        &self,
        place: impl Fn(&Rows) -> Result<Rows, E>,
    ) -> Result<Self, E> {
        // SAFETY: the caller's promise.
        let (rows, entries) =
            unsafe { (self.rows.placed_again(&place)?, self.entries.placed_again(&place)?) };
        Ok(Self { rows, entries, original: place(&self.original)? })
    }
}

impl fmt::Debug for TransposedPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TransposedPattern").field("rows", &self.rows).finish_non_exhaustive()
    }
}
