//! Our types as NumPy's, and its rules for mixing them.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyString;
use serrate::ValueType::{Mask, Number};
use serrate::{DType, ValueType};

use crate::error::{Result, type_error};

pub const INT64: ValueType = Number(DType::I64);
pub const FLOAT64: ValueType = Number(DType::F64);

/// Each type has no less range than the earlier ones of its kind.
const TYPES: [(ValueType, &str); 13] = [
    (Mask, "bool"),
    (Number(DType::U8), "uint8"),
    (Number(DType::I8), "int8"),
    (Number(DType::U16), "uint16"),
    (Number(DType::I16), "int16"),
    (Number(DType::U32), "uint32"),
    (Number(DType::I32), "int32"),
    (Number(DType::U64), "uint64"),
    (INT64, "int64"),
    (Number(DType::F16), "float16"),
    (Number(DType::Bf16), "bfloat16"),
    (Number(DType::F32), "float32"),
    (FLOAT64, "float64"),
];

pub fn all() -> impl Iterator<Item = ValueType> {
    TYPES.into_iter().map(|(value_type, _)| value_type)
}

fn number_of(value_type: ValueType) -> usize {
    all().position(|known| known == value_type).expect("every type is listed")
}

pub fn name_of(value_type: ValueType) -> &'static str {
    TYPES[number_of(value_type)].1
}

/// A `numpy.dtype`, or for bfloat16, which NumPy lacks, its name.
pub fn to_python(py: Python<'_>, value_type: ValueType) -> PyResult<&Bound<'_, PyAny>> {
    static DTYPES: [PyOnceLock<Py<PyAny>>; TYPES.len()] =
        [const { PyOnceLock::new() }; TYPES.len()];
    let make = || {
        let name = PyString::new(py, name_of(value_type)).into_any();
        let is_lacking = value_type == Number(DType::Bf16);
        Ok::<_, PyErr>(
            if is_lacking { name } else { imported!(py, "numpy", "dtype").call1((name,))? }
                .unbind(),
        )
    };
    Ok(DTYPES[number_of(value_type)].get_or_try_init(py, make)?.bind(py))
}

/// From whatever `numpy.dtype` takes, or `"bfloat16"`.
pub fn from_python(dtype: &Bound<'_, PyAny>) -> Result<ValueType> {
    let py = dtype.py();
    let by_name = |name: &Bound<'_, PyAny>| {
        let name = name.cast::<PyString>().ok()?.to_str().ok()?;
        TYPES.into_iter().find(|(_, known)| *known == name).map(|(value_type, _)| value_type)
    };
    if let Some(value_type) = by_name(dtype) {
        return Ok(value_type);
    }
    let dtype = imported!(py, "numpy", "dtype").call1((dtype,))?;
    // Its `name` takes microseconds, and its own types are single objects.
    if let Some(found) = all().find(|&known| to_python(py, known).is_ok_and(|it| it.is(&dtype))) {
        return Ok(found);
    }
    let name = dtype.getattr(intern!(py, "name"))?;
    by_name(&name)
        .ok_or_else(|| type_error(format!("arrays hold booleans, integers and floats, not {name}")))
}

pub fn is_float(value_type: ValueType) -> bool {
    value_type.dtype().is_float()
}

/// The least type that holds every value of both, or else `float64`.
pub fn common(a: ValueType, b: ValueType) -> ValueType {
    if a == b {
        return a;
    }
    all().find(|&wide| holds(wide, a) && holds(wide, b)).unwrap_or(FLOAT64)
}

/// The least float for a function of such values.
pub fn inexact(value_type: ValueType) -> ValueType {
    if is_float(value_type) { value_type } else { common(value_type, Number(DType::F16)) }
}

fn holds(wide: ValueType, narrow: ValueType) -> bool {
    let (Number(wide), Number(narrow)) = (wide, narrow) else { return narrow == Mask };
    let suits = wide.is_float() || !narrow.is_float() && (wide.is_signed() || !narrow.is_signed());
    wide == narrow || suits && wide.bytes() > narrow.bytes()
}
