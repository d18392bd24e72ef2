//! Taking an array of any depth apart and putting it together, in the same memory.

use std::iter::zip;
use std::ops::RangeBounds;

use super::any::{AnyArray, Values, expect_supported};
use crate::error::expect_count;
use crate::ops::with_word;
use crate::rows::{Rows, Shape, Starts};
use crate::{DType, Error, Flat, Offsets, Pitched, Result};

/// The most levels of an array. Programs and Arrow walk them by recursion.
pub const MOST_LEVELS: usize = 62;

impl AnyArray {
    /// The levels around its innermost rows, which are those that an operation works on.
    pub fn outer_levels(&self) -> &[Offsets] {
        &self.levels[..self.depth().saturating_sub(1)]
    }

    /// What lies inside these levels, which its own must start with. Waits to compare any that it does
    /// not share.
    ///
    /// ```
    /// # use serrate::*;
    /// let polygons = [vec![vec![0, 4, 4], vec![1, 2]], vec![vec![7]]];
    /// let x = AnyArray::from(Nested::<RaggedDeviceArray<i32>>::from_rows(&Device::best()?, &polygons)?);
    /// let rings = x.within(x.outer_levels())?;
    /// let greatest = AnyArray::from(rings.view::<RaggedView<i32>>()?.row_max()?);
    /// assert_eq!(greatest.nested_in(x.outer_levels())?.to_string(), "[[4, 2], [7]]");
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ItemType`] if it has fewer, [`Error::RowCount`],
    /// [`Error::RowLength`] or [`Error::DeviceMismatch`].
    pub fn within(&self, levels: &[Offsets]) -> Result<Self> {
        let Some((outer, inner)) = self.levels.split_at_checked(levels.len()) else {
            return Err(self.not_of_type(format!("at least {} ragged levels", levels.len())));
        };
        for (theirs, ours) in zip(levels, outer) {
            theirs.device().expect_same(ours.device())?;
            Shape::Ragged(theirs.clone())
                .expect_same(&Shape::Ragged(ours.clone()), ours.device())?;
        }
        Ok(Self { levels: inner.into(), values: self.values.clone() })
    }

    /// Its items as the elements of these levels, of which the first is the outermost.
    ///
    /// # Errors
    /// [`Error::ValueCount`] unless each takes all that is inside it, [`Error::ItemType`] for more than
    /// 62 levels in all, or [`Error::DeviceMismatch`].
    pub fn nested_in(mut self, levels: &[Offsets]) -> Result<Self> {
        if self.depth() + levels.len() > MOST_LEVELS {
            let (expected, found) = (format!("at most {MOST_LEVELS} levels"), "more".into());
            return Err(Error::ItemType { expected, found });
        }
        for offsets in levels.iter().rev() {
            self.device().expect_same(offsets.device())?;
            expect_count!(ValueCount, offsets.elements(), self.rows())?;
            self.levels.insert(0, offsets.clone());
        }
        Ok(self)
    }

    /// One ragged level in place of the outer two. Waits.
    ///
    /// # Errors
    /// [`Error::ItemType`] unless it has two.
    pub fn merge_levels(&self) -> Result<Self> {
        let [outer, inner, rest @ ..] = &self.levels[..] else {
            return Err(self.not_of_type("at least 2 ragged levels".into()));
        };
        let levels = [&[outer.merged_with(inner)?], rest].concat();
        Ok(Self { levels, values: self.values.clone() })
    }

    /// All its values as a vector. They are copied only if there is padding between them.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn flatten(&self) -> Result<Self> {
        let Values { rows, dtype, .. } = &self.values;
        Ok(Self::from(match rows.contiguous() {
            Some(base) => {
                let rows = rows.flat(base, rows.shape.elements());
                Values { rows, is_pitched: false, ..self.values.clone() }
            }
            None => {
                with_word!(*dtype, W => self.values.like(self.values.view::<W, Pitched>().flatten()?))
            }
        }))
    }

    /// All its values as a rectangle with no padding.
    ///
    /// # Errors
    /// [`Error::ValueCount`] unless that takes them all.
    pub fn reshaped(&self, rows: usize, width: usize) -> Result<Self> {
        let flat = self.flatten()?.values;
        expect_count!(ValueCount, rows.saturating_mul(width), flat.items())?;
        let rows = with_word!(flat.dtype, W => {
            flat.view::<W, Flat>().as_pitched(rows, width, width)?.placement().clone()
        });
        Ok(Values { rows, is_pitched: true, ..flat }.into())
    }

    /// The same with only some columns of its innermost rows.
    ///
    /// # Errors
    /// [`Error::ItemType`] unless those are pitched, or
    /// [`Error::RangeOutOfBounds`].
    pub fn slice_columns(&self, columns: impl RangeBounds<usize>) -> Result<Self> {
        if !self.values.is_pitched {
            return Err(self.not_of_type("pitched rows".into()));
        }
        let columns = (columns.start_bound().cloned(), columns.end_bound().cloned());
        let rows = with_word!(self.dtype(), W => {
            self.values.view::<W, Pitched>().slice(.., columns)?.placement().clone()
        });
        Ok(Self { levels: self.levels.clone(), values: Values { rows, ..self.values.clone() } })
    }

    /// The same bits as another type, which is no mask.
    ///
    /// # Errors
    /// [`Error::ItemType`] unless the two have one size.
    pub fn reinterpreted(mut self, dtype: DType) -> Result<Self> {
        expect_supported(dtype)?;
        if dtype.bytes() != self.dtype().bytes() {
            return Err(self.not_of_type(format!("a type as large as {dtype}")));
        }
        (self.values.dtype, self.values.is_mask) = (dtype, false);
        Ok(self)
    }

    /// The lengths of its rows at a depth below its own.
    pub(crate) fn shape_at(&self, depth: usize) -> Shape {
        self.levels
            .get(depth)
            .cloned()
            .map_or_else(|| self.values.rows.shape.clone(), Shape::Ragged)
    }

    /// Its innermost rows, or a vector's one.
    pub(crate) fn innermost_rows(&self) -> Rows {
        let rows = &self.values.rows;
        match (self.levels.last(), &rows.starts) {
            (Some(offsets), starts @ Starts::Packed { .. }) if !self.values.is_pitched => {
                rows.rearranged(Shape::Ragged(offsets.clone()), starts.clone())
            }
            _ => rows.clone(),
        }
    }
}
