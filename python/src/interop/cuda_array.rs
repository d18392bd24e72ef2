//! Version 3 of the CUDA array interface, both ways.

use std::ptr;

use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use serrate::{DType, ValueType};

use super::strided::Strided;
use crate::array::Array;
use crate::device::Device;
use crate::dtype;
use crate::error::{Result, value_error};
use crate::python::work;

/// The interface names no GPU, so the memory must be on this one.
#[pyfunction]
pub fn from_cuda_array(py: Python<'_>, owner: &Bound<'_, PyAny>, device: &Device) -> Result<Array> {
    let interface = owner.getattr("__cuda_array_interface__")?;
    let optional = |key: &str| interface.call_method1("get", (key,));
    let numpy_type = imported!(py, "numpy", "dtype").call1((interface.get_item("typestr")?,))?;
    if !device.0.is_cuda()
        || !optional("mask")?.is_none()
        || !numpy_type.getattr("isnative")?.is_truthy()?
    {
        return Err(value_error(
            "a CUDA array must be on a GPU, in the machine's byte order, and have no mask",
        ));
    }
    let (value_type, shape) =
        (dtype::from_python(&numpy_type)?, interface.get_item("shape")?.extract::<Vec<usize>>()?);
    let size = value_type.dtype().bytes() as i64;
    let strides = match optional("strides")?.extract::<Option<Vec<i64>>>()? {
        None => Strided::compact_strides(&shape),
        Some(bytes) if bytes.len() == shape.len() && bytes.iter().all(|it| it % size == 0) => {
            bytes.iter().map(|it| it / size).collect()
        }
        Some(bytes) => {
            return Err(value_error(format!(
                "the strides {bytes:?} do not suit the shape and the type"
            )));
        }
    };
    if let Some(stream) = optional("stream")?.extract::<Option<usize>>()? {
        // 1 names the legacy default stream, as null does.
        let stream = ptr::with_exposed_provenance_mut(if stream == 1 { 0 } else { stream });
        // SAFETY: by the protocol it is a stream that lives as long as its array.
        unsafe { device.0.order_after(stream)? };
    }
    let strided = Strided {
        value_type,
        address: interface.get_item("data")?.get_item(0)?.extract()?,
        shape,
        strides,
    };
    let owner = owner.clone().unbind();
    // SAFETY: by the protocol the memory lives as long as its object, and our work now follows its own.
    work(py, || unsafe { strided.into_array(&device.0, owner) }.map(Array))
}

#[pymethods]
impl Array {
    #[getter]
    fn __cuda_array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let stream = self
            .0
            .device()
            .raw_stream()
            .filter(|_| self.0.value_type() != ValueType::Number(DType::Bf16));
        let Some((stream, lent)) =
            stream.and_then(|stream| Some((stream, Strided::lent_from(&self.0)?)))
        else {
            return Err(PyAttributeError::new_err(
                "only equally long rows of NumPy's types on a GPU have `__cuda_array_interface__`",
            ));
        };
        let size = lent.value_type.dtype().bytes() as i64;
        let strides = lent.strides.iter().map(|stride| stride * size);
        let is_compact = lent.strides == Strided::compact_strides(&lent.shape);
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", dtype::to_python(py, lent.value_type)?.getattr("str")?)?;
        interface
            .set_item("data", (if lent.shape.contains(&0) { 0 } else { lent.address }, false))?;
        interface
            .set_item("strides", (!is_compact).then(|| PyTuple::new(py, strides)).transpose()?)?;
        interface.set_item("shape", PyTuple::new(py, lent.shape)?)?;
        interface.set_item("stream", stream.expose_provenance().max(1))?;
        Ok(interface)
    }
}
