//! Devices.

use std::path::PathBuf;
use std::ptr;

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::error::{Result, type_error, value_error};
use crate::python::work;

/// The CPU, or one GPU with one stream. Wherever one is taken, its name will do: `"cpu"`, `"cuda"`
/// or `"cuda:1"`.
#[pyclass(frozen, module = "serrate")]
pub struct Device(pub serrate::Device);

/// The device that an argument names, if it is given.
pub fn named(device: Option<&Bound<'_, PyAny>>) -> Result<Option<serrate::Device>> {
    device.map(|device| Device::new(device).map(|device| device.0)).transpose()
}

/// The same, or else the best.
pub fn named_or_best(py: Python<'_>, device: Option<&Bound<'_, PyAny>>) -> Result<serrate::Device> {
    named(device)?.map_or_else(|| Ok(Device::best(py)?.0), Ok)
}

#[pymethods]
impl Device {
    #[new]
    pub fn new(name: &Bound<'_, PyAny>) -> Result<Self> {
        if let Ok(device) = name.cast::<Self>() {
            return Ok(Self(device.get().0.clone()));
        }
        let Ok(text) = name.cast::<PyString>() else {
            return Err(type_error(format!("a device is a Device or its name, not {name:?}")));
        };
        let text = text.to_str()?;
        match (text, text.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok())) {
            ("cpu", _) => Ok(Self::cpu()),
            ("cuda", _) => Self::cuda(name.py(), 0),
            (_, Some(ordinal)) => Self::cuda(name.py(), ordinal),
            _ => Err(value_error(format!("there is no device {text:?}: use cpu, cuda or cuda:N"))),
        }
    }

    /// The CPU.
    #[staticmethod]
    fn cpu() -> Self {
        Self(serrate::Device::cpu())
    }

    /// The GPU with this number. Every call gives the same stream and memory pool.
    #[staticmethod]
    #[pyo3(signature = (ordinal = 0))]
    fn cuda(py: Python<'_>, ordinal: usize) -> Result<Self> {
        Ok(Self(work(py, || serrate::Device::cuda(ordinal))?))
    }

    /// The first GPU, or the CPU if there is none.
    #[staticmethod]
    fn best(py: Python<'_>) -> Result<Self> {
        Ok(Self(work(py, serrate::Device::best)?))
    }

    /// The GPU's product name, or `CPU`.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// Whether it is a GPU.
    #[getter]
    fn is_cuda(&self) -> bool {
        self.0.is_cuda()
    }

    /// The GPU's number.
    #[getter]
    fn ordinal(&self) -> Option<usize> {
        self.0.ordinal()
    }

    /// Why `best` took the CPU, if it did.
    #[getter]
    fn fallback(&self) -> Option<String> {
        self.0.fallback().map(|reason| reason.to_string())
    }

    /// The GPU's stream, as the address of a `CUstream`.
    #[getter]
    fn raw_stream(&self) -> Option<usize> {
        self.0.raw_stream().map(<*mut _>::expose_provenance)
    }

    /// Another stream of the same GPU. Its arrays do not mix with this one's.
    fn new_stream(&self) -> Result<Self> {
        Ok(Self(self.0.new_stream()?))
    }

    /// For `serrate.torch`.
    fn _on_stream(&self, stream: usize) -> Result<Self> {
        // SAFETY: the one caller passes a stream of PyTorch's on this GPU, and it never destroys those.
        Ok(Self(unsafe { self.0.on_stream(ptr::with_exposed_provenance_mut(stream)) }?))
    }

    /// Waits for all the work that is queued on its stream.
    fn synchronize(&self, py: Python<'_>) -> Result<()> {
        Ok(work(py, || self.0.synchronize())?)
    }

    /// The memory that the GPU's pool has taken from the driver.
    fn pool_bytes(&self) -> Result<usize> {
        Ok(self.0.pool_bytes()?)
    }

    /// Gives the pool's unused memory back to the driver, for other libraries.
    fn release_unused_memory(&self, py: Python<'_>) -> Result<()> {
        Ok(work(py, || self.0.release_unused_memory())?)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn __hash__(&self) -> usize {
        self.0.ordinal().map_or(0, |ordinal| ordinal + 1)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Device('{}')", self.0)
    }
}

#[pyfunction]
pub fn offer_nvrtc(library: PathBuf) {
    serrate::Device::offer_nvrtc(library);
}
