//! An operand or a result: an array, a value in a program, or a number.

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt};
use serrate::program::Term;
use serrate::{AnyArray, AnyNumber, AnyOperand, Device, Function, ValueType};

use crate::array::{self, Array};
use crate::dtype::{self, FLOAT64, INT64, is_float, name_of};
use crate::error::{Result, type_error, value_error};
use crate::program::Expr;

#[derive(Clone)]
pub enum Value {
    Array(AnyArray),
    Expr(Term),
    /// One of NumPy's, or a `bool`.
    Number(AnyNumber),
    /// Python's own numbers take the type of what they meet.
    Int(i128),
    Float(f64),
}

impl Value {
    /// Whatever else can make an array is put on the device, if there is one.
    pub fn of(object: &Bound<'_, PyAny>, device: Option<&Device>) -> Result<Option<Self>> {
        let py = object.py();
        Ok(Some(if let Ok(expr) = object.cast_exact::<Expr>() {
            Self::Expr(expr.get().0.clone())
        } else if let Ok(array) = object.cast_exact::<Array>() {
            Self::Array(array.get().0.clone())
        } else if let Ok(float) = object.cast_exact::<PyFloat>() {
            Self::Float(float.value())
        } else if let Ok(boolean) = object.cast::<PyBool>() {
            Self::Number(boolean.is_true().into())
        } else if object.is_instance_of::<PyInt>() {
            Self::Int(object.extract()?)
        } else if object
            .getattr_opt(intern!(py, "ndim"))?
            .is_some_and(|ndim| ndim.eq(0).unwrap_or(false))
            && imported!(py, "serrate._convert", "is_numpy").call1((object,))?.is_truthy()?
        {
            let value_type = dtype::from_python(&object.getattr(intern!(py, "dtype"))?)?;
            Self::Number(number(&object.call_method0(intern!(py, "item"))?, value_type)?)
        } else if let Some(device) = device
            && imported!(py, "serrate._convert", "is_array_like").call1((object,))?.is_truthy()?
        {
            Self::Array(array::on_device(object, device)?)
        } else {
            return Ok(None);
        }))
    }

    /// As [`of`](Self::of), for something that must be one.
    pub fn required(object: &Bound<'_, PyAny>, device: Option<&Device>) -> Result<Self> {
        Self::of(object, device)?.ok_or_else(|| {
            let found = object.get_type().name().map_or(String::new(), |name| name.to_string());
            let advice = match &*found {
                "Maybe" => ": it gives its value through `unwrap_or` or `map`",
                "Sequence" => ": use `map` for each item, or a reduction such as `sum`",
                _ => "",
            };
            type_error(format!("expected numbers, found {found}{advice}"))
        })
    }

    pub fn into_python(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        match self {
            Self::Array(array) => Ok(Array(array).into_pyobject(py)?.into_any()),
            Self::Expr(term) => Ok(Expr(term).into_pyobject(py)?.into_any()),
            _ => Err(PyTypeError::new_err("an operand must be an array or a value in a program")),
        }
    }

    /// The one that it has if it meets nothing.
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Array(array) => array.value_type(),
            Self::Expr(term) => term.value_type().expect("it is a value"),
            Self::Number(number) => number.value_type(),
            Self::Int(_) => INT64,
            Self::Float(_) => FLOAT64,
        }
    }

    pub fn is_weak(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_))
    }

    /// Its value, if it is a single number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number.get()),
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// Whether it is anything but a Python `int` outside the range of that type.
    pub fn fits(&self, to: ValueType) -> bool {
        let (Self::Int(int), false) = (self, is_float(to)) else { return true };
        let bits = if to == ValueType::Mask { 1 } else { 8 * to.dtype().bytes() };
        let least = if to.dtype().is_signed() { -1 << (bits - 1) } else { 0 };
        (least..least + (1 << bits)).contains(int)
    }

    pub fn cast(&self, to: ValueType) -> Result<Self> {
        Ok(match *self {
            Self::Array(ref array) => Self::Array(array.cast(to)?),
            Self::Expr(ref term) => Self::Expr(term.clone().cast(to)?),
            Self::Number(number) => Self::Number(number.cast(to)?),
            Self::Float(float) => Self::Number(AnyNumber::from(float).cast(to)?),
            Self::Int(int) if !self.fits(to) => {
                return Err(PyOverflowError::new_err(format!(
                    "{int} does not fit {}",
                    name_of(to)
                ))
                .into());
            }
            Self::Int(int) if is_float(to) => Self::Float(int as f64).cast(to)?,
            Self::Int(int) => Self::Number(AnyNumber::from(int as u64).cast(to)?),
        })
    }

    /// The operands have one type, which the function takes.
    pub fn apply(function: Function, operands: &[&Self]) -> Result<Self> {
        let of_arrays = |operands: &[AnyOperand]| AnyArray::apply(function, operands);
        Self::combine(operands, of_arrays, |terms| Term::apply(function, &terms))
    }

    pub fn select(mask: &Self, if_set: &Self, otherwise: &Self) -> Result<Self> {
        Self::combine(
            &[mask, if_set, otherwise],
            |all| AnyArray::select(all[0], all[1], all[2]),
            |all| Term::select(all[0].clone(), all[1].clone(), all[2].clone()),
        )
    }

    pub fn to_term(&self) -> Result<Term> {
        match self {
            Self::Expr(term) => Ok(term.clone()),
            Self::Number(number) => Ok(Term::number(*number)),
            Self::Array(_) => Err(type_error(
                "an array enters a program through `per_row`, `zip` or `lookup` of `serrate.program`",
            )),
            weak => weak.cast(weak.value_type())?.to_term(),
        }
    }

    fn combine(
        operands: &[&Self],
        of_arrays: impl FnOnce(&[AnyOperand]) -> serrate::Result<AnyArray>,
        of_terms: impl FnOnce(Vec<Term>) -> serrate::Result<Term>,
    ) -> Result<Self> {
        if operands.iter().any(|operand| matches!(operand, Self::Expr(_))) {
            let terms = operands.iter().map(|operand| operand.to_term()).collect::<Result<_>>()?;
            return Ok(Self::Expr(of_terms(terms)?));
        }
        // As in NumPy, a vector goes with each row of a rectangle.
        let arrays = || {
            operands
                .iter()
                .filter_map(|it| if let Self::Array(array) = it { Some(array) } else { None })
        };
        let mut as_rows = Vec::new();
        if arrays().any(|array| array.width().is_some())
            && arrays().all(|array| array.levels().is_empty())
        {
            let as_row = |array: &AnyArray| {
                if array.depth() == 0 { array.reshaped(1, array.rows()) } else { Ok(array.clone()) }
            };
            as_rows = arrays().map(as_row).collect::<serrate::Result<_>>()?;
        }
        let mut as_rows = as_rows.iter();
        let operands = operands.iter().map(|operand| match operand {
            Self::Array(array) => AnyOperand::Array(as_rows.next().unwrap_or(array)),
            Self::Number(number) => AnyOperand::Number(*number),
            _ => unreachable!("each has been cast"),
        });
        Ok(Self::Array(of_arrays(&operands.collect::<Vec<_>>())?))
    }
}

/// A number as this type, which must hold it. Only a float type may round it.
pub fn number(object: &Bound<'_, PyAny>, to: ValueType) -> Result<AnyNumber> {
    let exact = match Value::required(object, None)? {
        Value::Number(number) if is_float(number.value_type()) => Value::Float(number.get()),
        Value::Number(number) if number.value_type().dtype().is_signed() => {
            Value::Int(number.get::<i64>().into())
        }
        Value::Number(number) => Value::Int(number.get::<u64>().into()),
        other => other,
    };
    let exact = match exact {
        Value::Float(float) if !is_float(to) && float.fract() == 0.0 => Value::Int(float as i128),
        Value::Float(float) if !is_float(to) => {
            return Err(value_error(format!("{float} is not a value of {}", name_of(to))));
        }
        other => other,
    };
    match exact.cast(to)? {
        Value::Number(number) => Ok(number),
        _ => Err(type_error("expected a single number")),
    }
}
