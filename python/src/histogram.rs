//! Bins, and what has fallen in them.

use pyo3::prelude::*;
use serrate::{AnyHistogram, DeviceVector};

use crate::array::{Array, floats_on_host};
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
