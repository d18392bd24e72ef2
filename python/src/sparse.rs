//! Sparse matrices.

use pyo3::prelude::*;
use serrate::{AnyArray, DType, RaggedView, ValueType, VectorView};

use crate::array::{Array, as_ragged, on_device};
use crate::bags::{Bags, CheckedIndices, Pattern};
use crate::dtype::common;
use crate::error::{Result, value_error};
use crate::python::work;

/// A matrix in compressed sparse row form: ragged values, and the column of each. The columns may be in
/// any order, and repeats add up. They are checked and copied once.
#[pyclass(frozen, module = "serrate")]
pub struct SparseMatrix {
    /// They share the offsets of the columns.
    values: AnyArray,
    columns: CheckedIndices,
    width: usize,
}

impl SparseMatrix {
    fn of(values: &AnyArray, columns: CheckedIndices, width: usize) -> Result<Self> {
        let offsets = [columns.0.offsets().clone()];
        let values = as_ragged(values)?.within(&offsets)?;
        if values.depth() > 0 {
            return Err(value_error(
                "a sparse matrix has one value for each of its columns' entries",
            ));
        }
        Ok(Self { values: values.nested_in(&offsets)?, columns, width })
    }
}

#[pymethods]
impl SparseMatrix {
    #[new]
    fn new(
        py: Python<'_>,
        values: &Array,
        columns: &Bound<'_, PyAny>,
        width: usize,
    ) -> Result<Self> {
        let columns = on_device(columns, values.0.device())?;
        work(py, || Self::of(&values.0, CheckedIndices::new(&columns, width)?, width))
    }

    /// The same pattern with other values.
    fn with_values(&self, py: Python<'_>, values: &Bound<'_, PyAny>) -> Result<Self> {
        let values = on_device(values, self.values.device())?;
        work(py, || Self::of(&values, self.columns(), self.width))
    }

    /// The stored values of each row.
    #[getter]
    fn values(&self) -> Array {
        Array(self.values.clone())
    }

    /// The column of each.
    #[getter]
    fn columns(&self) -> CheckedIndices {
        CheckedIndices(self.columns.0.clone())
    }

    /// The numbers of its rows and columns.
    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.values.rows(), self.width)
    }

    /// Its product with a vector or a pitched matrix, which is at least `float32`.
    fn dot(&self, py: Python<'_>, dense: &Bound<'_, PyAny>) -> Result<Array> {
        let dense = on_device(dense, self.values.device())?;
        if dense.rows() != self.width {
            let (width, rows) = (self.width, dense.rows());
            return Err(value_error(format!(
                "the matrix has {width} columns, and the other side {rows} rows"
            )));
        }
        let to = common(
            common(self.values.value_type(), dense.value_type()),
            ValueType::Number(DType::F32),
        );
        let (values, dense) =
            work(py, || Ok::<_, serrate::Error>((self.values.cast(to)?, dense.cast(to)?)))?;
        if dense.depth() > 0 {
            return Bags::of(&dense, Pattern::Checked(self.columns.0.clone()))
                .with_weights(values, false)
                .sum(py);
        }
        work(py, || {
            with_one_of!([to.dtype(), T => {
                let values = values.view::<RaggedView<T>>()?;
                let matrix = serrate::SparseMatrix::new(&values, &self.columns.0, self.width)?;
                Ok(Array(matrix.dot(&dense.view::<VectorView<T>>()?)?.into()))
            }, "float32 or float64"] f32 F32, f64 F64,)
        })
    }

    fn __matmul__(&self, py: Python<'_>, dense: &Bound<'_, PyAny>) -> Result<Array> {
        self.dot(py, dense)
    }

    fn __repr__(&self) -> String {
        let ((rows, width), entries) = (self.shape(), self.columns.0.elements());
        let (dtype, device) =
            (crate::dtype::name_of(self.values.value_type()), self.values.device());
        format!(
            "<serrate.SparseMatrix of {entries} {dtype} in {rows} rows of {width}, on {device}>"
        )
    }
}
