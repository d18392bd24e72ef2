//! Patterns, which name the rows of a matrix, and the bags that they make of those.

use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use serrate::{AnyArray, PitchedView, RaggedView, VectorView};

use crate::array::{Array, as_indices, as_ragged, on_device, signed};
use crate::dtype::common;
use crate::error::Result;
use crate::offsets::Offsets;
use crate::python::work;

type Object<'py> = Bound<'py, PyAny>;

/// Ragged rows of indices that are known to be below a limit, so that no call waits to check them.
/// They are a copy of their own, which is never lent.
#[pyclass(frozen, module = "serrate")]
pub struct CheckedIndices(pub serrate::CheckedIndices<u32>);

impl CheckedIndices {
    /// They have 32 bits, which are the quickest, and number the rows of any matrix.
    pub fn new(indices: &AnyArray, limit: usize) -> Result<Self> {
        let wide = as_ragged(&as_indices(indices)?)?;
        let wide = wide.view::<RaggedView<i64>>()?.checked_below(limit.min(1 << 32))?;
        Ok(Self(wide.cast::<u32>()?.checked_below(limit)?))
    }
}

#[pymethods]
impl CheckedIndices {
    /// The boundaries of their rows.
    #[getter]
    fn offsets(&self) -> Offsets {
        Offsets(self.0.offsets().clone())
    }

    /// A copy, as `int64`.
    pub fn to_array(&self, py: Python<'_>) -> Result<Array> {
        Ok(Array(work(py, || self.0.cast::<i64>())?.into()))
    }

    fn __len__(&self) -> usize {
        self.0.rows()
    }

    /// Python's own would compare the objects, and give one answer for every index.
    fn __richcmp__<'py>(&self, other: &Object<'py>, comparison: CompareOp) -> Result<Object<'py>> {
        let py = other.py();
        Ok(self.to_array(py)?.into_pyobject(py)?.into_any().rich_compare(other, comparison)?)
    }
}

/// An argument that is rows of indices.
#[derive(Clone)]
pub enum Pattern {
    Checked(serrate::CheckedIndices<u32>),
    Unchecked(AnyArray),
}

impl Pattern {
    pub fn of(pattern: &Object<'_>, device: &serrate::Device) -> Result<Self> {
        match pattern.cast::<CheckedIndices>() {
            Ok(checked) => Ok(Self::Checked(checked.get().0.clone())),
            Err(_) => on_device(pattern, device).map(Self::Unchecked),
        }
    }
}

/// A pattern by columns: for each, the rows that name it. It is made once, for any number of products.
#[pyclass(frozen, module = "serrate")]
pub struct TransposedPattern(serrate::TransposedPattern);

#[pymethods]
impl TransposedPattern {
    #[new]
    fn new(py: Python<'_>, pattern: &Object<'_>, width: usize) -> Result<Self> {
        let pattern = match pattern.cast::<CheckedIndices>() {
            Ok(checked) => Pattern::Checked(checked.get().0.clone()),
            Err(_) => {
                Pattern::Unchecked(pattern.cast::<Array>().map_err(PyErr::from)?.get().0.clone())
            }
        };
        work(py, || {
            Ok(Self(with_pattern!(pattern, view => serrate::TransposedPattern::new(view, width)?)))
        })
    }

    /// For each column, the rows that name it.
    #[getter]
    fn rows(&self) -> CheckedIndices {
        CheckedIndices(self.0.rows().clone())
    }

    /// A copy of the numbers of each column's entries, counted through the original's rows.
    fn entries(&self, py: Python<'_>) -> Result<Array> {
        work(py, || signed(self.0.entries().to_array()?).map(Array))
    }
}

/// The rows of a matrix of floats that each row of a pattern names, before they are reduced to one. With
/// weights, their sum is the product of a sparse matrix and a dense one.
#[pyclass(frozen, module = "serrate")]
#[derive(Clone)]
pub struct Bags {
    matrix: AnyArray,
    members: Members,
    weights: Option<AnyArray>,
    is_by_head: bool,
    padding: Option<i64>,
}

#[derive(Clone)]
enum Members {
    Rows(Pattern),
    Columns(serrate::TransposedPattern),
}

#[derive(Clone, Copy)]
enum Reduction {
    Sum,
    Mean,
    Min,
    Max,
}

/// Evaluates a body with a name standing for the library's own bags.
macro_rules! with_bags {
    ($own:expr, $bags:ident => $body:expr) => {{
        let (matrix, weights) = $own.of_one_type()?;
        with_float!(matrix.dtype(), T => {
            let matrix = matrix.view::<PitchedView<T>>()?;
            let reduce = |bags: serrate::Bags<'_, T>| -> Result<_> {
                let bags = $own.padding.map_or(bags, |padding| bags.skipping(padding));
                let (by_head, by_row, by_entry);
                let $bags = match &weights {
                    None => bags,
                    Some(weights) if $own.is_by_head => {
                        by_head = weights.view::<PitchedView<T>>()?;
                        bags.weighted_by_head(&by_head)
                    }
                    Some(weights) if weights.depth() > 0 => {
                        by_row = weights.view::<RaggedView<T>>()?;
                        bags.weighted(&by_row)
                    }
                    Some(weights) => {
                        by_entry = weights.view::<VectorView<T>>()?;
                        bags.weighted(&by_entry)
                    }
                };
                Ok($body)
            };
            match &$own.members {
                Members::Rows(pattern) => with_pattern!(pattern, view => reduce(matrix.bags(view))),
                Members::Columns(pattern) => reduce(matrix.transposed_bags(pattern)),
            }
        })
    }};
}

impl Bags {
    pub fn of(matrix: &AnyArray, pattern: Pattern) -> Self {
        Self::new(matrix, Members::Rows(pattern))
    }

    pub fn transposed(matrix: &AnyArray, pattern: &TransposedPattern) -> Self {
        Self::new(matrix, Members::Columns(pattern.0.clone()))
    }

    fn new(matrix: &AnyArray, members: Members) -> Self {
        Self { matrix: matrix.clone(), members, weights: None, is_by_head: false, padding: None }
    }

    pub fn with_weights(&self, weights: AnyArray, is_by_head: bool) -> Self {
        Self { weights: Some(weights), is_by_head, ..self.clone() }
    }

    fn of_one_type(&self) -> Result<(AnyArray, Option<AnyArray>)> {
        let Some(weights) = &self.weights else { return Ok((self.matrix.clone(), None)) };
        let to = common(self.matrix.value_type(), weights.value_type());
        let is_pitched = weights.width().is_some() && !self.is_by_head;
        let weights = if is_pitched { as_ragged(weights)? } else { weights.clone() };
        Ok((self.matrix.cast(to)?, Some(weights.cast(to)?)))
    }

    fn reduce(&self, py: Python<'_>, reduction: Reduction) -> Result<Array> {
        work(py, || {
            with_bags!(self, bags => Array(match reduction {
                Reduction::Sum => bags.sum(),
                Reduction::Mean => bags.mean(),
                Reduction::Min => bags.min(),
                Reduction::Max => bags.max(),
            }?.into()))
        })
    }

    fn with_positions(&self, py: Python<'_>, is_greatest: bool) -> Result<(Array, Array)> {
        work(py, || {
            with_bags!(self, bags => {
                let (values, positions) = if is_greatest { bags.max_with_positions() } else { bags.min_with_positions() }?;
                (Array(values.into()), Array(positions.into()))
            })
        })
    }
}

#[pymethods]
impl Bags {
    /// Multiplies each entry's row by a weight, from a vector or from rows like the pattern's.
    fn weighted(&self, weights: &Object<'_>) -> Result<Self> {
        Ok(self.with_weights(on_device(weights, self.matrix.device())?, false))
    }

    /// Multiplies each head's part of the row by its own, from a pitched row for each entry.
    fn weighted_by_head(&self, weights: &Object<'_>) -> Result<Self> {
        Ok(self.with_weights(on_device(weights, self.matrix.device())?, true))
    }

    /// Leaves out the entries that hold this index. It need not be a row.
    fn skipping(&self, padding: i64) -> Self {
        Self { padding: Some(padding), ..self.clone() }
    }

    /// Adds up each bag. An empty one gives zeros.
    pub fn sum(&self, py: Python<'_>) -> Result<Array> {
        self.reduce(py, Reduction::Sum)
    }

    /// The sum over the number of entries that are not skipped.
    fn mean(&self, py: Python<'_>) -> Result<Array> {
        self.reduce(py, Reduction::Mean)
    }

    /// The least of each column.
    fn min(&self, py: Python<'_>) -> Result<Array> {
        self.reduce(py, Reduction::Min)
    }

    /// The greatest of each column.
    fn max(&self, py: Python<'_>) -> Result<Array> {
        self.reduce(py, Reduction::Max)
    }

    /// `min`, and where in its bag each winner is, or -1.
    fn min_with_positions(&self, py: Python<'_>) -> Result<(Array, Array)> {
        self.with_positions(py, false)
    }

    /// `max`, and where in its bag each winner is, or -1.
    fn max_with_positions(&self, py: Python<'_>) -> Result<(Array, Array)> {
        self.with_positions(py, true)
    }
}
