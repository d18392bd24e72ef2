//! Named columns.

use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use serrate::VectorView;

use crate::array::{Array, as_indices, as_mask, memory_bytes, on_device};
use crate::device::{Device, named_or_best};
use crate::error::{Result, value_error};
use crate::python::{Names, work};
use crate::selection::Selection;

type Object<'py> = Bound<'py, PyAny>;

/// Named columns with one number of rows. `serrate.table` and `serrate.read` make one.
#[pyclass(mapping, weakref, module = "serrate")]
pub struct Table(pub serrate::Table);

impl Table {
    /// Dask must not take it for the table that it was.
    fn to_change<'py>(slf: &Bound<'py, Self>) -> PyResult<PyRefMut<'py, Self>> {
        imported!(slf.py(), "serrate._tokens", "forget").call1((slf,))?;
        Ok(slf.try_borrow_mut()?)
    }

    fn mapped(
        &self,
        py: Python<'_>,
        map: impl FnOnce(&serrate::Table) -> Result<serrate::Table> + Send,
    ) -> Result<Self> {
        work(py, || map(&self.0).map(Self))
    }
}

#[pymethods]
impl Table {
    #[new]
    #[pyo3(signature = (device = None))]
    fn new(py: Python<'_>, device: Option<&Object<'_>>) -> Result<Self> {
        Ok(Self(serrate::Table::new(&named_or_best(py, device)?)))
    }

    /// The rows of each part in turn. All have the same names and types.
    #[staticmethod]
    fn concat(py: Python<'_>, parts: &Object<'_>) -> Result<Self> {
        let table_of =
            |part: PyResult<Object<'_>>| Ok(part?.cast::<Self>()?.try_borrow()?.0.clone());
        let parts = parts.try_iter()?.map(table_of).collect::<PyResult<Vec<_>>>()?;
        let first = parts.first().ok_or_else(|| value_error("there must be a table to join"))?;
        Ok(Self(work(py, || {
            serrate::Table::concat(first.device(), &parts.iter().collect::<Vec<_>>())
        })?))
    }

    /// The device that holds it.
    #[getter]
    fn device(&self) -> Device {
        Device(self.0.device().clone())
    }

    /// Its columns' names, in order.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.names().collect()
    }

    /// The column of this name.
    fn column(&self, name: &str) -> Result<Array> {
        Ok(Array(self.0.column(name)?.clone()))
    }

    fn _structs_around(&self, name: &str) -> Result<Option<Vec<(usize, usize)>>> {
        Ok(self.0.structs_around(name)?.map(Vec::from))
    }

    fn _set_structs_around(&mut self, name: &str, structs: Vec<(usize, usize)>) -> Result<()> {
        Ok(self.0.set_structs_around(name, &structs)?)
    }

    /// The columns that some patterns match, in the same memory.
    fn select_columns(&self, patterns: Names) -> Result<Self> {
        Ok(Self(self.0.select_columns(&patterns.as_strs())?))
    }

    /// The rows from `start` up to `stop`, in the same memory.
    fn slice_rows(&self, py: Python<'_>, start: usize, stop: usize) -> Result<Self> {
        self.mapped(py, |table| Ok(table.slice_rows(start..stop)?))
    }

    /// A copy of these rows, which may repeat.
    fn select_rows(&self, py: Python<'_>, rows: &Object<'_>) -> Result<Self> {
        let rows = on_device(rows, self.0.device())?;
        self.mapped(py, |table| {
            Ok(table.select_rows(&as_indices(&rows)?.view::<VectorView<i64>>()?)?)
        })
    }

    /// A copy of the rows where a mask is set.
    fn filter_rows(&self, py: Python<'_>, mask: &Object<'_>) -> Result<Self> {
        let mask = on_device(mask, self.0.device())?;
        self.mapped(py, |table| Ok(table.filter_rows(&as_mask(&mask)?.view::<VectorView<u8>>()?)?))
    }

    /// The whole table, with a selection made in each row of the columns that some patterns match.
    fn select_within(
        &self,
        py: Python<'_>,
        patterns: Names,
        selection: &Selection,
    ) -> Result<Self> {
        self.mapped(py, |table| Ok(table.select_within(&patterns.as_strs(), &selection.0)?))
    }

    /// A copy on any device.
    fn to_device(&self, py: Python<'_>, device: &Object<'_>) -> Result<Self> {
        let device = Device::new(device)?.0;
        self.mapped(py, |table| Ok(table.to_device(&device)?))
    }

    /// Runs a row program. The function is given any one row, and returns what is wanted of it.
    #[pyo3(signature = (function, *, first_row = None, step_by_step = false))]
    fn eval<'py>(
        slf: &Bound<'py, Self>,
        function: &Object<'py>,
        first_row: Option<usize>,
        step_by_step: bool,
    ) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate.program", "_eval_table").call1((
            slf,
            function,
            first_row,
            step_by_step,
        ))
    }

    /// Each column as nested lists, by its name.
    fn to_dict<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._convert", "to_dict").call1((slf,))
    }

    fn __len__(&self) -> usize {
        self.0.rows()
    }

    fn __contains__(&self, name: &str) -> bool {
        self.0.names().any(|known| known == name)
    }

    fn __getattr__(&self, name: &str) -> PyResult<Array> {
        let column =
            self.0.column(name).map_err(|error| PyAttributeError::new_err(error.to_string()))?;
        Ok(Array(column.clone()))
    }

    fn __getitem__<'py>(slf: &Bound<'py, Self>, key: &Object<'py>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._indexing", "of_table").call1((slf, key))
    }

    fn __setitem__(slf: &Bound<'_, Self>, name: &str, column: &Object<'_>) -> Result<()> {
        let table = &mut Self::to_change(slf)?.0;
        let column = on_device(column, table.device())?;
        Ok(work(slf.py(), || table.insert(name, column))?)
    }

    fn __delitem__(slf: &Bound<'_, Self>, name: &str) -> Result<()> {
        Ok(Self::to_change(slf)?.0.remove(name).map(drop)?)
    }

    fn __repr__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._display", "of_table").call1((slf,))
    }

    fn __reduce_ex__<'py>(slf: &Bound<'py, Self>, protocol: i32) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._pickling", "of_table").call1((slf, protocol))
    }

    fn __dask_tokenize__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate._tokens", "token_of").call1((slf,))
    }

    fn __sizeof__(&self) -> usize {
        size_of::<Self>() + memory_bytes(self.0.iter().map(|(_, column)| column))
    }

    // Through a pickle, a copy could change its device.
    fn __copy__(&self) -> Self {
        Self(self.0.clone())
    }

    fn __deepcopy__(&self, py: Python<'_>, _memo: &Object<'_>) -> Result<Self> {
        self.mapped(py, |table| Ok(table.to_device(table.device())?))
    }
}
