//! Rows of vectors: pitched arrays whose rows come in runs, or are named by a pattern.

use pyo3::prelude::*;
use serrate::{AnyArray, Offsets, PitchedView};

use super::reduce::{WrappingTotals, extreme, plain, total};
use super::{Array, Object, as_words, typed_like};
use crate::bags::{Bags, Pattern, TransposedPattern};
use crate::dtype::common;
use crate::error::{Result, type_error};
use crate::offsets::from_lengths;

/// An operation on a pitched array, for the types of one of the macros in `dispatch`.
macro_rules! of_matrix {
    ($types:ident, $matrix:expr, $view:ident => $result:expr) => {
        $types!($matrix.dtype(), T => {
            let $view = $matrix.view::<PitchedView<T>>()?;
            AnyArray::from($result?)
        })
    };
}

/// Declares the reductions across rows. Each names what finishes its result.
macro_rules! across_rows {
    (
        $class:ident $through:tt:
        pools: $($(#[$pool_doc:meta])* $pool:ident: $finish_pool:ident;)*
        | bags: $($(#[$bag_doc:meta])* $bag:ident: $finish_bag:ident;)*
        | columns: $($(#[$column_doc:meta])* $column:ident: $finish_column:ident;)*
    ) => {
        #[pymethods]
        impl $class {
            $(
                $(#[$pool_doc])*
                #[pyo3(signature = (lengths = None))]
                fn $pool(&self, py: Python<'_>, lengths: Option<&Object<'_>>) -> Result<Array> {
                    self.array().of_runs(py, lengths, false, |matrix, runs| {
                        $finish_pool(of_matrix!(with_number, matrix, view => across_rows!(@ view $through $pool(runs))), matrix)
                    })
                }
            )*
            $(
                $(#[$bag_doc])*
                fn $bag(&self, py: Python<'_>, bags: &Object<'_>) -> Result<Array> {
                    let bags = Pattern::of(bags, self.array().0.device())?;
                    self.array().whole(py, |matrix| {
                        let totals = with_pattern!(bags, bags => of_matrix!(with_number, matrix, view => across_rows!(@ view $through $bag(bags))));
                        $finish_bag(totals, matrix)
                    })
                }
            )*
            $(
                $(#[$column_doc])*
                fn $column(&self, py: Python<'_>) -> Result<Array> {
                    self.array().whole(py, |matrix| {
                        $finish_column(of_matrix!(with_number, matrix, view => across_rows!(@ view $through $column())), matrix)
                    })
                }
            )*
        }
    };
    (@ $view:ident [$($through:tt)*] $($call:tt)*) => { $view$($through)*.$($call)* };
}

across_rows! {
    Array []:
    pools:
    /// The sum of each run of neighbouring rows. Without `lengths`, the runs are its last ragged level.
    pool_sum: total;
    /// The mean of each run, which is NaN if it is empty.
    pool_mean: plain;
    /// The least of each column of each run.
    pool_min: extreme;
    /// The greatest of each column of each run.
    pool_max: extreme;
    /// Where in its run the least of each column is, or -1 if the run is empty.
    pool_argmin: plain;
    /// Where in its run the greatest of each column is, or -1 if the run is empty.
    pool_argmax: plain;
    | bags:
    /// The sum of the rows that each row of `bags` names.
    bag_sum: total;
    /// Their mean, which is NaN if there are none.
    bag_mean: plain;
    /// The least of each of their columns.
    bag_min: extreme;
    /// The greatest of each of their columns.
    bag_max: extreme;
    | columns:
    /// The sum of each column.
    column_sum: total;
    /// The mean of each column.
    column_mean: plain;
    /// The least of each column.
    column_min: extreme;
    /// The greatest of each column.
    column_max: extreme;
}

across_rows! {
    WrappingTotals [.wrapping()]:
    pools: pool_sum: total;
    | bags: bag_sum: total;
    | columns: column_sum: total;
}

#[pymethods]
impl Array {
    /// The variance of each run, over its length less `ddof`.
    #[pyo3(signature = (lengths = None, ddof = 0))]
    fn pool_var(&self, py: Python<'_>, lengths: Option<&Object<'_>>, ddof: u32) -> Result<Self> {
        self.of_runs(py, lengths, false, |matrix, runs| {
            Ok(of_matrix!(with_number, matrix, view => view.pool_var(runs, ddof)))
        })
    }

    /// The square root of `pool_var`.
    #[pyo3(signature = (lengths = None, ddof = 0))]
    fn pool_std(&self, py: Python<'_>, lengths: Option<&Object<'_>>, ddof: u32) -> Result<Self> {
        self.of_runs(py, lengths, false, |matrix, runs| {
            Ok(of_matrix!(with_number, matrix, view => view.pool_std(runs, ddof)))
        })
    }

    /// The variance of each column, over the number of rows less `ddof`.
    #[pyo3(signature = (ddof = 0))]
    fn column_var(&self, py: Python<'_>, ddof: u32) -> Result<Self> {
        self.whole(py, |matrix| Ok(of_matrix!(with_number, matrix, view => view.column_var(ddof))))
    }

    /// The square root of `column_var`.
    #[pyo3(signature = (ddof = 0))]
    fn column_std(&self, py: Python<'_>, ddof: u32) -> Result<Self> {
        self.whole(py, |matrix| Ok(of_matrix!(with_number, matrix, view => view.column_std(ddof))))
    }

    /// Exponentials that add up to 1 down each column of each run.
    #[pyo3(signature = (lengths = None))]
    fn run_softmax(&self, py: Python<'_>, lengths: Option<&Object<'_>>) -> Result<Self> {
        self.of_runs(py, lengths, true, |matrix, runs| {
            Ok(of_matrix!(with_float, matrix, view => view.run_softmax(runs)))
        })
    }

    /// The logarithm of `run_softmax`, which stays finite where that underflows.
    #[pyo3(signature = (lengths = None))]
    fn run_log_softmax(&self, py: Python<'_>, lengths: Option<&Object<'_>>) -> Result<Self> {
        self.of_runs(py, lengths, true, |matrix, runs| {
            Ok(of_matrix!(with_float, matrix, view => view.run_log_softmax(runs)))
        })
    }

    /// Each pitched row as many times as its length.
    fn repeat_rows(&self, py: Python<'_>, lengths: &Object<'_>) -> Result<Self> {
        let runs = from_lengths(lengths, self.0.device())?;
        self.whole(py, |matrix| {
            let words = as_words(matrix)?;
            typed_like(of_matrix!(with_word, words, view => view.repeat_rows(&runs)), matrix)
        })
    }

    /// A pitched row for each of `indices`, taken row after row.
    fn gather_rows(&self, py: Python<'_>, indices: &Object<'_>) -> Result<Self> {
        let indices = Pattern::of(indices, self.0.device())?;
        self.whole(py, |matrix| {
            let words = as_words(matrix)?;
            typed_like(with_pattern!(indices, at => of_matrix!(with_word, words, view => view.gather_rows(at))), matrix)
        })
    }

    /// A vector as a pitched array of one row, which as an operand goes with each of another's.
    fn per_column(&self, py: Python<'_>) -> Result<Self> {
        if self.0.depth() > 0 {
            return Err(type_error("only a vector has a value for each column"));
        }
        self.whole(py, |vector| Ok(vector.reshaped(1, vector.rows())?))
    }

    /// A bag for each row of `pattern`, which holds numbers of this matrix's rows.
    fn bags(&self, pattern: &Object<'_>) -> Result<Bags> {
        Ok(Bags::of(&self.0, Pattern::of(pattern, self.0.device())?))
    }

    /// A bag for each column of a pattern. Weights are given as for the pattern itself.
    fn transposed_bags(&self, pattern: &TransposedPattern) -> Bags {
        Bags::transposed(&self.0, pattern)
    }

    /// For each entry `j` in row `i` of a pattern, the dot product of row `i` with row `j` of `right`.
    fn entry_dots(&self, py: Python<'_>, right: &Object<'_>, pattern: &Object<'_>) -> Result<Self> {
        self.dots(py, right, pattern, None)
    }

    /// The same for each of `heads` equal parts of the width, with a pitched row for each entry.
    fn head_dots(
        &self,
        py: Python<'_>,
        right: &Object<'_>,
        pattern: &Object<'_>,
        heads: usize,
    ) -> Result<Self> {
        self.dots(py, right, pattern, Some(heads))
    }
}

impl Array {
    fn array(&self) -> &Self {
        self
    }

    /// An operation on a matrix and the runs of its rows. Its result has a row for each run, or else
    /// for each row.
    fn of_runs(
        &self,
        py: Python<'_>,
        lengths: Option<&Object<'_>>,
        keeps_rows: bool,
        operation: impl FnOnce(&AnyArray, &Offsets) -> Result<AnyArray> + Send,
    ) -> Result<Self> {
        let given = lengths.map(|lengths| from_lengths(lengths, self.0.device())).transpose()?;
        self.whole(py, |array| match (given, array.levels()) {
            (Some(runs), _) => operation(array, &runs),
            (None, levels @ [outer @ .., runs]) => {
                let result = operation(&array.within(levels)?, runs)?;
                Ok(result.nested_in(if keeps_rows { levels } else { outer })?)
            }
            (None, []) => Err(type_error("its rows come in no runs: pass their lengths")),
        })
    }

    fn dots(
        &self,
        py: Python<'_>,
        right: &Object<'_>,
        pattern: &Object<'_>,
        heads: Option<usize>,
    ) -> Result<Self> {
        let (right, pattern) = (self.argument(right)?, Pattern::of(pattern, self.0.device())?);
        self.whole(py, |left| {
            let to = common(left.value_type(), right.value_type());
            let (left, right) = (left.cast(to)?, right.cast(to)?);
            with_pattern!(pattern, pattern => with_float!(left.dtype(), T => {
                let (left, right) = (left.view::<PitchedView<T>>()?, right.view::<PitchedView<T>>()?);
                Ok(match heads {
                    Some(heads) => left.head_dots(&right, pattern, heads)?.into(),
                    None => left.entry_dots(&right, pattern)?.into(),
                })
            }))
        })
    }
}

impl WrappingTotals {
    fn array(&self) -> &Array {
        &self.0
    }
}
