//! Arrangements that are worked out once, for any number of arrays.

use pyo3::prelude::*;
use serrate::{AnyArray, RaggedView};

use crate::array::{Array, as_indices, as_mask, as_words, on_device, order_of, signed, typed_like};
use crate::error::Result;
use crate::offsets::Offsets;
use crate::python::work;

/// Which elements of each ragged row to keep, and in what order. Its results share their offsets.
#[pyclass(frozen, module = "serrate")]
pub struct Selection(pub serrate::Selection);

pub fn sorted_by(keys: &AnyArray, descending: bool) -> Result<serrate::Selection> {
    let order = order_of(descending);
    Ok(
        with_number!(keys.dtype(), T => serrate::Selection::sort(&keys.view::<RaggedView<T>>()?, order)?),
    )
}

#[pymethods]
impl Selection {
    /// The elements where a mask is set.
    #[staticmethod]
    fn filter(py: Python<'_>, mask: &Array) -> Result<Self> {
        work(py, || {
            Ok(Self(serrate::Selection::filter(&as_mask(&mask.0)?.view::<RaggedView<u8>>()?)?))
        })
    }

    /// All elements, in the stable order of their keys.
    #[staticmethod]
    #[pyo3(signature = (keys, *, descending = false))]
    fn sort(py: Python<'_>, keys: &Array, descending: bool) -> Result<Self> {
        work(py, || sorted_by(&keys.0, descending).map(Self))
    }

    /// The elements at some positions of each row, of arrays that have these offsets.
    #[staticmethod]
    fn take(py: Python<'_>, offsets: &Offsets, positions: &Bound<'_, PyAny>) -> Result<Self> {
        let positions = on_device(positions, offsets.0.device())?;
        work(py, || {
            let positions = as_indices(&positions)?;
            Ok(Self(
                with_rows!(positions, view: i64 => serrate::Selection::take(&offsets.0, &view)?),
            ))
        })
    }

    /// Those of every result.
    #[getter]
    fn offsets(&self) -> Offsets {
        Offsets(self.0.offsets().clone())
    }

    /// The selected items of an array's outermost rows.
    fn apply(&self, py: Python<'_>, values: &Array) -> Result<Array> {
        Ok(Array(work(py, || values.0.select_within(&self.0))?))
    }
}

/// Values in rows by their keys, which are below the number of groups.
#[pyclass(frozen, module = "serrate")]
pub struct Grouping(pub serrate::Grouping);

impl Grouping {
    pub fn of(keys: &AnyArray, groups: usize) -> Result<Self> {
        let keys = as_indices(&keys.within(keys.outer_levels())?)?;
        Ok(Self(
            with_view!(keys, view: i64 => serrate::Grouping::new(keys.device(), &view, groups)?),
        ))
    }

    pub fn grouped(&self, values: &AnyArray) -> Result<AnyArray> {
        let words = as_words(&values.within(values.outer_levels())?)?;
        typed_like(operation!(with_word, words, view => self.0.apply(&view)), values)
    }
}

#[pymethods]
impl Grouping {
    #[new]
    fn new(py: Python<'_>, keys: &Array, groups: usize) -> Result<Self> {
        work(py, || Self::of(&keys.0, groups))
    }

    /// The boundaries of the groups.
    #[getter]
    fn offsets(&self) -> Offsets {
        Offsets(self.0.offsets().clone())
    }

    /// The numbers of each group's entries.
    fn entries(&self, py: Python<'_>) -> Result<Array> {
        work(py, || signed(self.0.entries().to_array()?).map(Array))
    }

    /// An array that has a value for each key, grouped.
    fn apply(&self, py: Python<'_>, values: &Bound<'_, PyAny>) -> Result<Array> {
        let values = on_device(values, self.0.offsets().device())?;
        work(py, || self.grouped(&values).map(Array))
    }
}
