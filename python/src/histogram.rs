//! Bins, and what has fallen in them.

use pyo3::prelude::*;
use serrate::{AnyHistogram, DType, DeviceVector, VectorView};

use crate::array::{Array, floats_on_host};
use crate::device::Device;
use crate::error::Result;
use crate::python::work;

/// The bins of a histogram along one axis. Each holds its lower edge and not its upper one.
#[pyclass(frozen, module = "serrate")]
pub struct Bins(pub serrate::Bins);

#[pymethods]
impl Bins {
    /// So many of one width, from `low` up to `high`.
    #[staticmethod]
    fn uniform(count: usize, low: f64, high: f64) -> Result<Self> {
        Ok(Self(serrate::Bins::uniform(count, low..high)?))
    }

    /// Those between these edges, which ascend and may be infinite.
    #[staticmethod]
    fn from_edges(edges: &Bound<'_, PyAny>) -> Result<Self> {
        Ok(Self(serrate::Bins::from_edges(&floats_on_host(edges)?)?))
    }

    /// Their edges, which are one more.
    #[getter]
    fn edges(&self) -> Result<Vec<f64>> {
        Ok(self.0.edges()?)
    }

    /// The range of those that `uniform` made.
    #[getter]
    fn uniform_range(&self) -> Option<(f64, f64)> {
        self.0.uniform_range().map(|range| (range.start, range.end))
    }

    fn __reduce_ex__<'py>(slf: &Bound<'py, Self>, protocol: i32) -> PyResult<Bound<'py, PyAny>> {
        imported!(slf.py(), "serrate._pickling", "of_bins").call1((slf, protocol))
    }

    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn __repr__(&self) -> Result<String> {
        let edges = self.0.edges()?;
        Ok(format!("<{} bins from {} to {}>", self.0.count(), edges[0], edges[edges.len() - 1]))
    }
}

/// The state of a histogram, on its device.
#[pyclass(frozen, module = "serrate._native")]
pub struct Tallies(pub AnyHistogram);

#[pymethods]
impl Tallies {
    /// `words` is a vector of `uint64` on the CPU. Python's weights are always `float64`.
    #[staticmethod]
    fn from_stored(
        py: Python<'_>,
        axes: Vec<PyRef<'_, Bins>>,
        is_weighted: bool,
        words: &Array,
        device: &Device,
    ) -> Result<Self> {
        let axes: Vec<_> = axes.iter().map(|bins| bins.0.clone()).collect();
        let dtype = if is_weighted { DType::F64 } else { DType::U64 };
        work(py, || {
            let words = words.0.view::<VectorView<u64>>()?.to_vec()?;
            Ok(Self(AnyHistogram::from_stored(&device.0, &axes, dtype, &words)?))
        })
    }

    /// On the CPU.
    fn to_stored(&self, py: Python<'_>) -> Result<Array> {
        let cpu = serrate::Device::cpu();
        work(py, || Ok(Array(DeviceVector::from_slice(&cpu, &self.0.to_stored()?)?.into())))
    }

    #[getter]
    fn device(&self) -> Device {
        Device(self.0.device().clone())
    }

    fn __sizeof__(&self) -> usize {
        size_of::<Self>() + self.0.memory_bytes()
    }

    /// On the CPU. Along each axis come the underflow, the bins, the overflow and NaN.
    fn cells(&self, py: Python<'_>) -> Result<Array> {
        let cpu = serrate::Device::cpu();
        work(py, || {
            Ok(Array(if self.0.dtype().is_float() {
                DeviceVector::<f64>::from_slice(&cpu, &self.0.cell_totals()?)?.into()
            } else {
                DeviceVector::<i64>::from_slice(&cpu, &self.0.cell_totals()?)?.into()
            }))
        })
    }

    fn __add__(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        work(py, || {
            let mut sum = self.0.to_device(self.0.device())?;
            sum.add_in_place(&other.0)?;
            Ok(Self(sum))
        })
    }
}
