//! Living in the interpreter: its lock, its forks, and the package's own Python.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::ThreadPoolBuilder;

/// Something of a Python module, which is imported on first use.
macro_rules! imported {
    ($py:expr, $module:literal, $name:literal) => {{
        static FOUND: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
        FOUND.import($py, $module, $name)?
    }};
}

static IS_FORKED: AtomicBool = AtomicBool::new(false);

#[pyfunction]
pub fn note_fork() {
    IS_FORKED.store(true, Relaxed);
}

/// Runs the library without the interpreter's lock, since any call may be long or may wait.
pub fn work<R: Send>(py: Python<'_>, work: impl FnOnce() -> R + Send) -> R {
    py.detach(|| {
        if IS_FORKED.load(Relaxed) {
            work_alone();
        }
        work()
    })
}

/// A forked child lacks the threads of rayon's pool, and would wait for them for ever.
fn work_alone() {
    thread_local!(static HAS_POOL: Cell<bool> = const { Cell::new(false) });
    if !HAS_POOL.replace(true) {
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
}

/// One name, or any iterable of them.
#[derive(Default)]
pub struct Names(Vec<String>);

impl Names {
    pub fn as_strs(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }
}

impl FromPyObject<'_, '_> for Names {
    type Error = PyErr;

    fn extract(names: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if names.is_instance_of::<PyString>() {
            return Ok(Self(vec![names.extract()?]));
        }
        names.try_iter()?.map(|name| name?.extract()).collect::<PyResult<_>>().map(Self)
    }
}
