//! Row boundaries.

use pyo3::prelude::*;
use serrate::{AnyArray, DeviceVector, VectorView};

use crate::array::{Array, as_indices, on_device};
use crate::device::{Device, named, named_or_best};
use crate::error::{Result, value_error};
use crate::python::work;

type Object<'py> = Bound<'py, PyAny>;

/// Row boundaries on a device, which start at zero and never decrease. They are checked once and never
/// change, so arrays that share them combine with no comparing and no wait.
#[pyclass(frozen, module = "serrate")]
pub struct Offsets(pub serrate::Offsets);

/// Those of rows that are equally long. Waits.
pub fn uniform(device: &serrate::Device, rows: usize, length: usize) -> Result<serrate::Offsets> {
    Ok(serrate::Offsets::from_lengths(device, &DeviceVector::full(device, rows, length as u64)?)?)
}

/// Any list of lengths, or `Offsets` as they are.
pub fn from_lengths(lengths: &Object<'_>, device: &serrate::Device) -> Result<serrate::Offsets> {
    if let Ok(offsets) = lengths.cast::<Offsets>() {
        return Ok(offsets.get().0.clone());
    }
    Ok(made(lengths.py(), &on_device(lengths, device)?, |device, list| {
        serrate::Offsets::from_lengths(device, list)
    })?
    .0)
}

fn made(
    py: Python<'_>,
    list: &AnyArray,
    make: impl FnOnce(&serrate::Device, &VectorView<i64>) -> serrate::Result<serrate::Offsets> + Send,
) -> Result<Offsets> {
    work(py, || Ok(Offsets(make(list.device(), &as_indices(list)?.view()?)?)))
}

/// On the device that is named, or else an array's own, or else the best.
fn placed(list: &Object<'_>, device: Option<&Object<'_>>) -> Result<AnyArray> {
    let list = match list.cast_exact::<Array>() {
        Ok(array) => array.get().0.clone(),
        Err(_) => on_device(list, &named_or_best(list.py(), device)?)?,
    };
    Ok(named(device)?
        .filter(|it| it != list.device())
        .map_or(Ok(list.clone()), |it| list.to_device(&it))?)
}

#[pymethods]
impl Offsets {
    #[new]
    #[pyo3(signature = (offsets, device = None))]
    fn new(offsets: &Object<'_>, device: Option<&Object<'_>>) -> Result<Self> {
        made(offsets.py(), &placed(offsets, device)?, |device, list| {
            serrate::Offsets::new(device, list)
        })
    }

    /// Those of rows with these lengths.
    #[staticmethod]
    #[pyo3(signature = (lengths, device = None))]
    fn from_lengths(lengths: &Object<'_>, device: Option<&Object<'_>>) -> Result<Self> {
        if let Ok(offsets) = lengths.cast::<Self>() {
            return Ok(Self(offsets.get().0.clone()));
        }
        made(lengths.py(), &placed(lengths, device)?, |device, list| {
            serrate::Offsets::from_lengths(device, list)
        })
    }

    /// Those of so many rows, from each value's row number. The numbers must not decrease.
    #[staticmethod]
    #[pyo3(signature = (row_ids, rows, device = None))]
    fn from_row_ids(
        row_ids: &Object<'_>,
        rows: usize,
        device: Option<&Object<'_>>,
    ) -> Result<Self> {
        made(row_ids.py(), &placed(row_ids, device)?, |device, list| {
            serrate::Offsets::from_row_ids(device, list, rows)
        })
    }

    /// The device that holds them.
    #[getter]
    fn device(&self) -> Device {
        Device(self.0.device().clone())
    }

    /// The number of rows.
    #[getter]
    fn rows(&self) -> usize {
        self.0.rows()
    }

    /// The number of elements in all rows.
    #[getter]
    fn elements(&self) -> usize {
        self.0.elements()
    }

    /// The length of the longest row.
    #[getter]
    fn longest(&self) -> usize {
        self.0.longest()
    }

    /// Whether both describe the same rows.
    fn same_as(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        Ok(work(py, || self.0.same_as(&other.0))?)
    }

    /// A copy, as a vector of `int64`. Our kernels trust the offsets themselves, so those are never lent.
    fn to_array(&self, py: Python<'_>) -> Result<Array> {
        Ok(Array(work(py, || self.0.to_vector())?.into()))
    }

    /// As a list.
    fn tolist(&self, py: Python<'_>) -> Result<Vec<usize>> {
        Ok(work(py, || self.0.to_vec())?)
    }

    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Object<'py>>,
        copy: Option<bool>,
    ) -> Result<Object<'py>> {
        if copy == Some(false) {
            return Err(value_error("offsets leave only as a copy"));
        }
        Ok(imported!(py, "serrate._convert", "to_numpy").call1((
            self.to_array(py)?,
            dtype,
            true,
        ))?)
    }

    fn __repr__(&self) -> String {
        let (rows, elements, device) = (self.0.rows(), self.0.elements(), self.0.device());
        format!("<serrate.Offsets of {elements} elements in {rows} rows, on {device}>")
    }
}
