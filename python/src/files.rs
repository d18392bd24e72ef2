//! Reading and writing files.

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serrate_files::{DecimalMark, Nulls, Remote, Thousands, Writer};

use crate::array::Array;
use crate::device::named_or_best;
use crate::dtype;
use crate::error::{Error, Result, value_error};
use crate::python::{Names, work};
use crate::table::Table;

type Object<'py> = Bound<'py, PyAny>;

/// `"error"`, `"drop"`, or a number to fill with.
pub fn nulls_of(nulls: &Object<'_>) -> Result<Nulls> {
    match nulls.extract::<&str>() {
        Ok("error") => Ok(Nulls::Error),
        Ok("drop") => Ok(Nulls::Drop),
        Ok(other) => {
            Err(value_error(format!("nulls is \"error\", \"drop\" or a number, not {other:?}")))
        }
        Err(_) => match nulls.extract::<f64>()? {
            fill if fill.is_nan() || nulls.eq(fill)? => Ok(Nulls::Fill(fill)),
            _ => Err(value_error(format!(
                "nulls cannot be filled with {nulls}, which a float64 would round"
            ))),
        },
    }
}

fn one_of<T: Copy>(
    option: &str,
    given: Option<&str>,
    choices: [(&str, T); 2],
) -> Result<Option<T>> {
    let [(first, _), (second, _)] = choices;
    let find = |given| {
        let found = choices.iter().find(|(name, _)| *name == given).map(|&(_, choice)| choice);
        found.ok_or_else(|| {
            value_error(format!("{option} is {first:?} or {second:?}, not {given:?}"))
        })
    };
    given.map(find).transpose()
}

/// A file whose bytes `fetch(start, stop)` gives.
struct Fetched {
    size: u64,
    fetch: Py<PyAny>,
}

impl Remote for Fetched {
    fn size(&self) -> u64 {
        self.size
    }

    fn fetch(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        Ok(Python::attach(|py| {
            let bytes = self.fetch.bind(py).call1((range.start, range.end))?;
            PyResult::Ok(bytes.cast::<PyBytes>()?.as_bytes().to_vec())
        })?)
    }
}

#[pyclass(frozen, module = "serrate._native")]
pub struct Reader {
    reader: serrate_files::Reader,
    device: serrate::Device,
}

#[pymethods]
impl Reader {
    #[new]
    #[pyo3(signature = (
        path, *, device = None, dtype = None, nulls = None, padding = None, skip_lines = None,
        skip_columns = None, decimal = None, thousands = None, row_groups = None, max_expansion = None,
        batch_bytes = None, remote = None
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        device: Option<&Object<'_>>,
        dtype: Option<&Object<'_>>,
        nulls: Option<&Object<'_>>,
        padding: Option<&Object<'_>>,
        skip_lines: Option<usize>,
        skip_columns: Option<usize>,
        decimal: Option<&str>,
        thousands: Option<&str>,
        row_groups: Option<(usize, usize)>,
        max_expansion: Option<u64>,
        batch_bytes: Option<u64>,
        remote: Option<(u64, Py<PyAny>)>,
    ) -> Result<Self> {
        let mut reader = serrate_files::Reader::new(path)
            .dtype(dtype.map(dtype::from_python).transpose()?.map(|it| it.dtype()))
            .nulls(nulls.map(nulls_of).transpose()?)
            .skip_lines(skip_lines)
            .skip_columns(skip_columns)
            .decimal(one_of(
                "decimal",
                decimal,
                [("point", DecimalMark::Point), ("comma", DecimalMark::Comma)],
            )?)
            .thousands(one_of(
                "thousands",
                thousands,
                [("space", Thousands::Space), ("none", Thousands::None)],
            )?)
            .max_expansion(max_expansion);
        if let Some(padding) = padding {
            reader = reader.padding(padding);
        }
        if let Some((start, stop)) = row_groups {
            reader = reader.row_groups(start..stop);
        }
        if let Some(bytes) = batch_bytes {
            reader = reader.batch_bytes(bytes);
        }
        if let Some((size, fetch)) = remote {
            reader = reader.remote(Fetched { size, fetch });
        }
        Ok(Self { reader, device: named_or_best(py, device)? })
    }

    /// It comes with its notes.
    fn table(&self, py: Python<'_>, columns: Names) -> Result<(Table, Vec<String>)> {
        let (table, notes) = work(py, || self.reader.table(&self.device, &columns.as_strs()))?;
        Ok((Table(table), notes))
    }

    fn batches(&self, py: Python<'_>, columns: Names) -> Result<(Tables, Vec<String>)> {
        let tables = work(py, || self.reader.batches(&self.device, &columns.as_strs()))?;
        let notes = tables.notes().to_vec();
        Ok((Tables(tables.into()), notes))
    }

    /// Its values, their columns, and its width.
    fn sparse(
        &self,
        py: Python<'_>,
        name: Option<&str>,
        dtype: &Object<'_>,
    ) -> Result<(Array, Array, usize)> {
        let dtype = dtype::from_python(dtype)?.dtype();
        work(py, || {
            with_one_of!([dtype, T => {
                let matrix = self.reader.sparse::<T>(&self.device, name)?;
                Ok((Array(matrix.values.into()), Array(matrix.columns.into()), matrix.width))
            }, "float32 or float64"] f32 F32, f64 F64,)
        })
    }

    /// The rows of each group, and about how many bytes these columns have in it.
    fn group_sizes(&self, py: Python<'_>, columns: Names) -> Result<Option<Vec<(u64, u64)>>> {
        let sizes = work(py, || self.reader.group_sizes(&columns.as_strs()))?;
        Ok(sizes.map(|sizes| sizes.iter().map(|size| (size.rows, size.bytes)).collect()))
    }

    /// The names of the columns that a table can hold, and the rows of each group.
    fn outline(&self, py: Python<'_>) -> Result<Option<(Vec<String>, Vec<u64>)>> {
        Ok(work(py, || self.reader.outline())?.map(|outline| {
            let columns = outline.columns.into_iter().filter(|column| column.dtype.is_some());
            (columns.map(|column| column.name).collect(), outline.row_groups)
        }))
    }
}

#[pyclass(frozen, module = "serrate._native")]
pub struct Tables(Mutex<serrate_files::Tables>);

#[pymethods]
impl Tables {
    fn __iter__(slf: Bound<'_, Self>) -> Bound<'_, Self> {
        slf
    }

    fn __next__(&self, py: Python<'_>) -> Result<Option<Table>> {
        let next = work(py, || self.0.lock().unwrap_or_else(PoisonError::into_inner).next());
        Ok(next.transpose()?.map(Table))
    }
}

/// Writes the tables that an iterator gives.
#[pyfunction]
pub fn write(py: Python<'_>, tables: &Object<'_>, path: PathBuf) -> Result<()> {
    let tables = tables.try_iter()?.unbind();
    let table_of = |table: PyResult<Object<'_>>| {
        Ok::<_, PyErr>(table?.cast::<Table>()?.try_borrow()?.0.clone())
    };
    let next = || {
        Python::attach(|py| tables.bind(py).clone().next().map(table_of))
            .map(|it| it.map_err(Error::from))
    };
    work(py, || Writer::new(path)?.tables(std::iter::from_fn(next)))
}
