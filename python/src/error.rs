//! Our errors as Python's own kinds.

use std::io;

use pyo3::exceptions::{
    PyIndexError, PyKeyError, PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError,
    PyValueError, PyZeroDivisionError,
};
use pyo3::prelude::*;
use serrate::{DType, ValueType};
use serrate_files::ErrorKind;

use crate::dtype::name_of;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An exception that `?` can make of any of our errors.
pub struct Error(PyErr);

pub fn type_error(message: impl Into<String>) -> Error {
    Error(PyTypeError::new_err(message.into()))
}

pub fn value_error(message: impl Into<String>) -> Error {
    Error(PyValueError::new_err(message.into()))
}

pub fn wrong_type(expected: &str, found: DType) -> Error {
    let found = name_of(ValueType::Number(found));
    type_error(format!("this takes {expected}, not {found}: `cast` the values first"))
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<serrate::Error> for Error {
    fn from(error: serrate::Error) -> Self {
        Self(kind_of(&error)(error.to_string()))
    }
}

fn kind_of(error: &serrate::Error) -> fn(String) -> PyErr {
    use serrate::Error::*;
    match error {
        InColumn { cause, .. } | BadInput { cause, .. } => kind_of(cause),
        NoDriver { .. }
        | NoSuchGpu { .. }
        | UnsupportedGpu { .. }
        | Driver { .. }
        | Forked
        | NoThread { .. }
        | NoNvrtc { .. }
        | Compile { .. } => PyRuntimeError::new_err,
        OutOfMemory { .. } | TooLarge => PyMemoryError::new_err,
        RowOutOfRange { .. }
        | PositionOutOfRange { .. }
        | RangeOutOfBounds { .. }
        | SpanOutOfRange { .. }
        | IndexOutOfRange { .. }
        | ColumnOutOfRange { .. }
        | BagOutOfRange { .. }
        | OutOfRangeInProgram { .. } => PyIndexError::new_err,
        NoSuchColumn { .. } => PyKeyError::new_err,
        ItemType { .. } | ListType { .. } | BadOperands { .. } => PyTypeError::new_err,
        Overflow { .. } | IndexTooLarge { .. } => PyOverflowError::new_err,
        DivisionByZero { .. } => PyZeroDivisionError::new_err,
        _ => PyValueError::new_err,
    }
}

impl From<serrate_files::Error> for Error {
    fn from(error: serrate_files::Error) -> Self {
        let message = error.to_string();
        Self(match error.kind() {
            ErrorKind::Io(kind) => io::Error::new(kind, message).into(),
            ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}
