//! Picking, filtering and reshaping, which only move values.

use pyo3::prelude::*;
use serrate::{AnyArray, Pitch, PitchedView, Position, RaggedView, VectorView};

use super::{Array, Object, as_indices, as_mask, as_ragged, as_words, signed, typed_like};
use crate::bags::CheckedIndices;
use crate::elementwise::number;
use crate::error::{Result, type_error};
use crate::offsets::from_lengths;
use crate::python::work;
use crate::selection::{Grouping, Selection};

/// Whole rows, along the outermost axis.
#[pymethods]
impl Array {
    /// The rows from `start` up to `stop`, in the same memory.
    fn slice_rows(&self, py: Python<'_>, start: usize, stop: usize) -> Result<Self> {
        self.whole(py, |array| Ok(array.slice_rows(start..stop)?))
    }

    /// A copy of these rows, which may repeat.
    fn select_rows(&self, py: Python<'_>, rows: &Object<'_>) -> Result<Self> {
        let rows = self.argument(rows)?;
        self.whole(py, |array| {
            Ok(array.select_rows(&as_indices(&rows)?.view::<VectorView<i64>>()?)?)
        })
    }

    /// A copy of the rows where a mask is set.
    fn filter_rows(&self, py: Python<'_>, mask: &Object<'_>) -> Result<Self> {
        let mask = self.argument(mask)?;
        self.whole(py, |array| Ok(array.filter_rows(&as_mask(&mask)?.view::<VectorView<u8>>()?)?))
    }

    /// A copy with a selection made within each outermost row.
    fn select_within(&self, py: Python<'_>, selection: &Selection) -> Result<Self> {
        self.whole(py, |array| Ok(array.select_within(&selection.0)?))
    }

    /// Its items in rows of these lengths, in the same memory. `Offsets` are shared as they are.
    fn with_lengths(&self, py: Python<'_>, lengths: &Object<'_>) -> Result<Self> {
        let offsets = from_lengths(lengths, self.0.device())?;
        self.whole(py, |array| Ok(array.clone().nested_in(&[offsets])?))
    }

    /// One ragged level in place of the outer two, in the same memory.
    fn merge_levels(&self, py: Python<'_>) -> Result<Self> {
        self.whole(py, |array| Ok(array.merge_levels()?))
    }

    /// All its values as pitched rows.
    fn as_pitched(&self, py: Python<'_>, rows: usize, width: usize) -> Result<Self> {
        self.whole(py, |array| Ok(array.reshaped(rows, width)?))
    }

    /// Each value as a pitched row of one, which as an operand goes with all of another array's row.
    fn per_row(&self, py: Python<'_>) -> Result<Self> {
        if self.0.width().is_some() {
            return Err(type_error("pitched rows are no value for each row"));
        }
        self.whole(py, |array| Ok(array.reshaped(self.size(), 1)?.nested_in(array.levels())?))
    }

    /// An array of its shape, with one value everywhere.
    #[pyo3(signature = (value, dtype = None))]
    fn full_like(
        &self,
        py: Python<'_>,
        value: &Object<'_>,
        dtype: Option<&Object<'_>>,
    ) -> Result<Self> {
        let to = dtype.map_or(Ok(self.0.value_type()), crate::dtype::from_python)?;
        let value = number(value, to)?;
        self.whole(py, |array| Ok(array.full_like(value)?))
    }
}

/// Within the innermost rows.
#[pymethods]
impl Array {
    /// The values where a mask of the same row lengths is set. Every row stays.
    fn filter(&self, py: Python<'_>, mask: &Object<'_>) -> Result<Self> {
        let mask = self.argument(mask)?;
        self.moved(py, |rows| {
            let mask = as_mask(&mask.within(self.outer())?)?;
            Ok(with_view!(mask, mask: u8 => operation!(with_word, rows, view => view.filter(&mask))))
        })
    }

    /// The positions in each row of the values that are not zero.
    fn row_nonzero(&self, py: Python<'_>) -> Result<Self> {
        self.within(py, |rows| {
            let mask = as_mask(rows)?;
            with_view!(mask, view: u8 => signed(view.row_nonzero()?))
        })
    }

    /// From each row, the values at that row of `positions`.
    fn row_take(&self, py: Python<'_>, positions: &Object<'_>) -> Result<Self> {
        if let Ok(checked) = positions.cast::<CheckedIndices>() {
            let checked = &checked.get().0;
            return self
                .moved(py, |rows| Ok(operation!(with_word, rows, view => view.row_take(checked))));
        }
        let positions = self.argument(positions)?;
        self.moved(py, |rows| {
            let positions = as_indices(&positions.within(self.outer())?)?;
            Ok(with_view!(positions, at: i64 => operation!(with_word, rows, view => view.row_take(&at))))
        })
    }

    /// A row of the one value at each row's position, or an empty row where that is -1.
    fn row_pick(&self, py: Python<'_>, positions: &Object<'_>) -> Result<Self> {
        let positions = self.argument(positions)?;
        self.moved(py, |rows| {
            let positions = as_indices(&positions.within(self.outer())?)?;
            let positions = positions.view::<VectorView<Position>>()?;
            Ok(operation!(with_word, rows, view => view.row_pick(&positions)))
        })
    }

    /// The value at each row's position, or `fill` where that is -1.
    fn row_pick_or(
        &self,
        py: Python<'_>,
        positions: &Object<'_>,
        fill: &Object<'_>,
    ) -> Result<Self> {
        let (positions, fill) = (self.argument(positions)?, self.bits_of(fill)?);
        self.moved(py, |rows| {
            let positions = as_indices(&positions.within(self.outer())?)?;
            let positions = positions.view::<VectorView<Position>>()?;
            Ok(operation!(with_word, rows, view => view.row_pick_or(&positions, fill as _)))
        })
    }

    /// Each row without its first `front` and last `back` values.
    fn trim_rows(&self, py: Python<'_>, front: usize, back: usize) -> Result<Self> {
        self.moved(py, |rows| {
            Ok(with_word!(rows.dtype(), W => with_rows!(rows, view: W => view.trim_rows(front, back)?.to_array()?.into())))
        })
    }

    /// The first `length` values of each row, or all of a shorter one.
    fn truncate_rows(&self, py: Python<'_>, length: usize) -> Result<Self> {
        self.moved(py, |rows| {
            Ok(with_word!(rows.dtype(), W => with_rows!(rows, view: W => view.truncate_rows(length)?.to_array()?.into())))
        })
    }

    /// The columns of pitched rows from `start` up to `stop`, in the same memory.
    fn slice_columns(&self, start: usize, stop: usize) -> Result<Self> {
        Ok(Self(self.0.slice_columns(start..stop)?))
    }

    /// Each row backwards.
    fn row_reverse(&self, py: Python<'_>) -> Result<Self> {
        self.moved(py, |rows| Ok(operation!(with_word, rows, view => view.row_reverse())))
    }

    /// Rows padded with `fill` to the longest, or padded and cut to `width`.
    #[pyo3(signature = (fill, width = None))]
    fn to_pitched(&self, py: Python<'_>, fill: &Object<'_>, width: Option<usize>) -> Result<Self> {
        let fill = self.bits_of(fill)?;
        self.moved(py, |rows| {
            let longest = rows.width().or(rows.levels().first().map(|it| it.longest()));
            let width = width.or(longest).unwrap_or(0);
            Ok(with_word!(rows.dtype(), W => with_rows!(rows, view: W => view.to_pitched_with(fill as W, width, Pitch::Tight)?.into())))
        })
    }

    /// Pitched rows as ragged ones: the start of each, or with no lengths the whole.
    #[pyo3(signature = (lengths = None))]
    fn to_ragged(&self, py: Python<'_>, lengths: Option<&Object<'_>>) -> Result<Self> {
        let offsets = lengths.map(|lengths| from_lengths(lengths, self.0.device())).transpose()?;
        self.moved(py, |rows| match offsets {
            Some(offsets) => Ok(with_word!(rows.dtype(), W => rows.view::<PitchedView<W>>()?.to_ragged(&offsets)?.into())),
            None => as_ragged(rows),
        })
    }

    /// Each pitched row without the run of this value at its end. NaN stands for any NaN.
    fn trim_padding(&self, py: Python<'_>, padding: &Object<'_>) -> Result<Self> {
        let padding = number(padding, self.0.value_type())?;
        self.within(py, |rows| {
            with_number!(rows.dtype(), T => typed_like(rows.view::<PitchedView<T>>()?.trim_padding(padding.get())?, rows))
        })
    }

    /// The columns of a pitched array as its rows.
    fn transpose(&self, py: Python<'_>) -> Result<Self> {
        self.whole(py, |array| {
            let words = as_words(array)?;
            with_word!(words.dtype(), W => typed_like(words.view::<PitchedView<W>>()?.transpose()?, array))
        })
    }

    /// The length of each row.
    fn row_lengths(&self, py: Python<'_>) -> Result<Self> {
        self.numbered(py, |rows| Ok(operation!(with_word, rows, view => view.row_lengths())))
    }

    /// Each value's row, counted through all of the innermost ones.
    fn row_ids(&self, py: Python<'_>) -> Result<Self> {
        self.numbered(py, |rows| Ok(operation!(with_word, rows, view => view.row_ids())))
    }

    /// Each value's position in its row.
    fn row_positions(&self, py: Python<'_>) -> Result<Self> {
        self.numbered(py, |rows| Ok(operation!(with_word, rows, view => view.row_positions())))
    }

    /// The earlier and the later value of every two in each row.
    fn row_pairs(&self, py: Python<'_>) -> Result<(Self, Self)> {
        self.within_both(py, |rows| {
            let words = as_ragged(&as_words(rows)?)?;
            with_word!(words.dtype(), W => {
                let (first, second) = words.view::<RaggedView<W>>()?.row_pairs()?;
                Ok([typed_like(first, rows)?, typed_like(second, rows)?])
            })
        })
    }

    /// The positions of the same.
    fn row_pair_positions(&self, py: Python<'_>) -> Result<(Self, Self)> {
        self.within_both(py, |rows| {
            let words = as_ragged(&as_words(rows)?)?;
            let (first, second) = with_word!(words.dtype(), W => words.view::<RaggedView<W>>()?.row_pair_positions()?);
            Ok([signed(first)?, signed(second)?])
        })
    }

    /// Every value of a row with every value of the same row of `other`.
    fn row_cross_pairs(&self, other: &Object<'_>) -> Result<(Self, Self)> {
        self.crossed(other, false)
    }

    /// The positions of the same.
    fn row_cross_pair_positions(&self, other: &Object<'_>) -> Result<(Self, Self)> {
        self.crossed(other, true)
    }
}

/// Of vectors.
#[pymethods]
impl Array {
    /// A vector's values at `indices`, whose shape the result has.
    fn gather(&self, py: Python<'_>, indices: &Object<'_>) -> Result<Self> {
        let words = as_words(&self.0)?;
        if let Ok(checked) = indices.cast::<CheckedIndices>() {
            let checked = &checked.get().0;
            return self.whole(py, |vector| {
                with_word!(words.dtype(), W => typed_like(words.view::<VectorView<W>>()?.gather(checked)?, vector))
            });
        }
        let indices = Self(self.argument(indices)?);
        indices.within(py, |indices| {
            let indices = as_indices(indices)?;
            with_word!(words.dtype(), W => with_view!(indices, at: i64 => {
                typed_like(words.view::<VectorView<W>>()?.gather(&at)?, &self.0)
            }))
        })
    }

    /// A copy of these indices that is known to be below `limit`. A vector is one row.
    fn checked_below(&self, py: Python<'_>, limit: usize) -> Result<CheckedIndices> {
        work(py, || CheckedIndices::new(&self.0, limit))
    }

    /// A copy of these positions that is known to lie in rows of those lengths, for `row_take`.
    fn checked_within(&self, py: Python<'_>, lengths: &Object<'_>) -> Result<CheckedIndices> {
        let offsets = from_lengths(lengths, self.0.device())?;
        work(py, || {
            Ok(CheckedIndices(CheckedIndices::new(&self.0, 1 << 32)?.0.checked_within(&offsets)?))
        })
    }

    /// A copy of a vector with `values` at `indices`. Where an index repeats, the last value wins.
    fn scatter(&self, py: Python<'_>, indices: &Object<'_>, values: &Object<'_>) -> Result<Self> {
        let (indices, values) = (self.argument(indices)?, self.argument(values)?);
        self.overwritten(py, &indices, |vector, at| {
            let values =
                as_words(&values.within(indices.levels())?.cast(self.0.value_type())?.flatten()?)?;
            with_word!(vector.dtype(), W => {
                let mut copy = vector.view::<VectorView<W>>()?.to_array()?;
                copy.scatter(at, &values.view::<VectorView<W>>()?)?;
                Ok(copy.into())
            })
        })
    }

    /// The same with one value.
    fn scatter_fill(
        &self,
        py: Python<'_>,
        indices: &Object<'_>,
        value: &Object<'_>,
    ) -> Result<Self> {
        let value = self.bits_of(value)?;
        self.overwritten(py, &self.argument(indices)?, |vector, at| {
            with_word!(vector.dtype(), W => {
                let mut copy = vector.view::<VectorView<W>>()?.to_array()?;
                copy.scatter_fill(at, value as W)?;
                Ok(copy.into())
            })
        })
    }

    /// Rows of a vector's values that start anywhere and have these lengths.
    fn spans(&self, py: Python<'_>, starts: &Object<'_>, lengths: &Object<'_>) -> Result<Self> {
        let (starts, lengths) = (self.argument(starts)?, self.argument(lengths)?);
        self.whole(py, |vector| {
            let (words, starts, lengths) = (as_words(vector)?, as_indices(&starts)?, as_indices(&lengths)?);
            let [starts, lengths] = [starts.view::<VectorView<i64>>()?, lengths.view()?];
            with_word!(words.dtype(), W => {
                typed_like(words.view::<VectorView<W>>()?.spans(&starts, &lengths)?.to_array()?, vector)
            })
        })
    }

    /// A row for each of so many groups, with the values whose key is its number, in their order.
    fn group_by(&self, py: Python<'_>, keys: &Object<'_>, groups: usize) -> Result<Self> {
        let keys = self.argument(keys)?;
        self.whole(py, |values| Grouping::of(&keys, groups)?.grouped(values))
    }

    /// How often each number below `groups` occurs, in all rows together.
    fn bincount(&self, py: Python<'_>, groups: usize) -> Result<Self> {
        self.whole(py, |keys| {
            signed(as_indices(keys)?.flatten()?.view::<VectorView<i64>>()?.bincount(groups)?)
        })
    }

    /// For each of `width` columns, the rows that name it, and the grouping that moves values to match.
    fn transpose_pattern(&self, py: Python<'_>, width: usize) -> Result<(Self, Grouping)> {
        work(py, || {
            let columns = as_indices(&self.0)?;
            let (rows, grouping) = with_rows!(columns, view: i64 => view.transpose_pattern(width)?);
            Ok((Self(signed(rows)?), Grouping(grouping)))
        })
    }
}

impl Array {
    /// A number as one of its values, for an operation on words.
    fn bits_of(&self, value: &Object<'_>) -> Result<u64> {
        Ok(number(value, self.0.value_type())?.bits())
    }

    fn numbered(&self, py: Python<'_>, numbers: fn(&AnyArray) -> Result<AnyArray>) -> Result<Self> {
        self.within(py, |rows| signed(numbers(&as_words(rows)?)?))
    }

    fn crossed(&self, other: &Object<'_>, gives_positions: bool) -> Result<(Self, Self)> {
        let (py, other) = (other.py(), self.argument(other)?);
        self.within_both(py, |rows| {
            let (a, b) = (
                as_ragged(&as_words(rows)?)?,
                as_ragged(&as_words(&other.within(self.outer())?)?)?,
            );
            with_word!(a.dtype(), A => with_word!(b.dtype(), B => {
                let (a, b) = (a.view::<RaggedView<A>>()?, b.view::<RaggedView<B>>()?);
                if gives_positions {
                    let (first, second) = a.row_cross_pair_positions(&b)?;
                    return Ok([signed(first)?, signed(second)?]);
                }
                let (first, second) = a.row_cross_pairs(&b)?;
                Ok([typed_like(first, rows)?, typed_like(second, &other)?])
            }))
        })
    }

    fn overwritten(
        &self,
        py: Python<'_>,
        indices: &AnyArray,
        write: impl FnOnce(&AnyArray, &VectorView<i64>) -> Result<AnyArray> + Send,
    ) -> Result<Self> {
        self.whole(py, |vector| {
            let indices = as_indices(indices)?.flatten()?;
            typed_like(write(&as_words(vector)?, &indices.view()?)?, vector)
        })
    }
}
