//! The operators and elementwise functions, which arrays and the values in a program share.

#![allow(unsafe_op_in_unsafe_fn, reason = "PyO3 writes such code for operators that a macro names")]

mod ufunc;
mod value;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyDict, PyTuple};
use serrate::Function::*;

use self::ufunc::Ufunc::{self, *};
pub use self::value::{Value, number};
use crate::array::Array;
use crate::dtype;
use crate::error::{Result, type_error};
use crate::python::work;

/// What an `Array` and an `Expr` have in common. Types are promoted as in NumPy.
#[pyclass(subclass, frozen, module = "serrate")]
pub struct Elementwise;

type Object<'py> = Bound<'py, PyAny>;

/// `read` says what becomes of an operand that is of no use: `None` leaves the call to that operand.
fn call_with<'py>(
    ufunc: Ufunc,
    operands: &[&Object<'py>],
    read: fn(&Object<'py>, Option<&serrate::Device>) -> Result<Option<Value>>,
) -> Result<Object<'py>> {
    let py = operands[0].py();
    let first_array = operands.iter().find_map(|operand| operand.cast_exact::<Array>().ok());
    let device = first_array.map(|array| array.get().0.device());
    let mut values = Vec::with_capacity(operands.len());
    for operand in operands {
        let Some(value) = read(operand, device)? else {
            return Ok(py.NotImplemented().into_bound(py));
        };
        values.push(value);
    }
    let call = move || ufunc.call(&values.iter().collect::<Vec<_>>());
    Ok(if device.is_some() { work(py, call) } else { call() }?.into_python(py)?)
}

fn operator<'py>(ufunc: Ufunc, operands: &[&Object<'py>]) -> Result<Object<'py>> {
    call_with(ufunc, operands, Value::of)
}

fn method<'py>(ufunc: Ufunc, operands: &[&Object<'py>]) -> Result<Object<'py>> {
    call_with(ufunc, operands, |operand, device| Value::required(operand, device).map(Some))
}

macro_rules! methods {
    (
        operators: $($operator:ident $reflected:ident = $of_operator:expr),*;
        unary: $($unary:ident = $of_one:expr),*;
        binary: $($binary:ident = $of_two:expr),*;
    ) => {
        #[pymethods]
        impl Elementwise {
            $(
                fn $operator<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> Result<Object<'py>> {
                    operator($of_operator, &[slf.as_any(), other])
                }

                fn $reflected<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> Result<Object<'py>> {
                    operator($of_operator, &[other, slf.as_any()])
                }
            )*
            $(
                fn $unary<'py>(slf: &Bound<'py, Self>) -> Result<Object<'py>> {
                    method($of_one, &[slf.as_any()])
                }
            )*
            $(
                fn $binary<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> Result<Object<'py>> {
                    method($of_two, &[slf.as_any(), other])
                }
            )*
        }
    };
}

methods! {
    operators:
        __add__ __radd__ = Ours(Add), __sub__ __rsub__ = Ours(Sub), __mul__ __rmul__ = Ours(Mul),
        __truediv__ __rtruediv__ = TrueDivide, __floordiv__ __rfloordiv__ = FloorDivide,
        __mod__ __rmod__ = Remainder, __and__ __rand__ = Ours(BitAnd), __or__ __ror__ = Ours(BitOr),
        __xor__ __rxor__ = Ours(BitXor), __lshift__ __rlshift__ = Ours(Shl),
        __rshift__ __rrshift__ = Ours(Shr);
    unary:
        __neg__ = Ours(Neg), __pos__ = Positive, __abs__ = Ours(Abs), __invert__ = Ours(BitNot),
        neg = Ours(Neg), abs = Ours(Abs), square = Ours(Square), bitnot = Ours(BitNot),
        not_ = LogicalNot, recip = Ours(Recip), sqrt = Ours(Sqrt), exp = Ours(Exp),
        exp2 = Ours(Exp2), exp_m1 = Ours(ExpM1),
        ln = Ours(Ln), ln_1p = Ours(Ln1p), log2 = Ours(Log2),
        log10 = Ours(Log10), sin = Ours(Sin), cos = Ours(Cos), tan = Ours(Tan), asin = Ours(Asin),
        acos = Ours(Acos), atan = Ours(Atan), sinh = Ours(Sinh), cosh = Ours(Cosh),
        tanh = Ours(Tanh), sigmoid = Ours(Sigmoid), floor = Ours(Floor), ceil = Ours(Ceil),
        round = Ours(Round), trunc = Ours(Trunc), is_nan = Ours(IsNan),
        is_infinite = Ours(IsInfinite), is_finite = Ours(IsFinite);
    binary:
        add = Ours(Add), sub = Ours(Sub), mul = Ours(Mul), div = Ours(Div), rem = Ours(Rem),
        rem_euclid = Ours(RemEuclid), rsub = Swapped(Sub), rdiv = Swapped(Div), rrem = Swapped(Rem),
        bitand = Ours(BitAnd), bitor = Ours(BitOr), bitxor = Ours(BitXor), shl = Ours(Shl),
        shr = Ours(Shr), rshl = Swapped(Shl), rshr = Swapped(Shr), minimum = Ours(Minimum),
        maximum = Ours(Maximum), pow = Ours(Pow), rpow = Swapped(Pow), atan2 = Ours(Atan2),
        ratan2 = Swapped(Atan2), hypot = Ours(Hypot), equal = Ours(Equal),
        not_equal = Ours(NotEqual), less = Ours(Less), less_equal = Ours(LessEqual),
        greater = Swapped(Less), greater_equal = Swapped(LessEqual), and_ = Ours(And), or_ = Ours(Or);
}

#[pymethods]
impl Elementwise {
    /// The type of its values.
    #[getter]
    fn dtype<'py>(slf: &Bound<'py, Self>) -> Result<Object<'py>> {
        Ok(dtype::to_python(slf.py(), Value::required(slf, None)?.value_type())?.clone())
    }

    /// Its values as another type. Floats saturate at an integer's bounds, and NaN gives 0.
    fn cast<'py>(slf: &Bound<'py, Self>, dtype: &Object<'py>) -> Result<Object<'py>> {
        let (value, to) = (Value::required(slf, None)?, dtype::from_python(dtype)?);
        let cast = || value.cast(to);
        Ok(if let Value::Array(_) = value { work(slf.py(), cast) } else { cast() }?
            .into_python(slf.py())?)
    }

    /// `maximum(low)` and then `minimum(high)`.
    fn clamp<'py>(
        slf: &Bound<'py, Self>,
        low: &Object<'py>,
        high: &Object<'py>,
    ) -> Result<Object<'py>> {
        method(Ours(Clamp), &[slf.as_any(), low, high])
    }

    /// Each value times `factor` plus `addend`, rounded once.
    fn mul_add<'py>(
        slf: &Bound<'py, Self>,
        factor: &Object<'py>,
        addend: &Object<'py>,
    ) -> Result<Object<'py>> {
        method(Ours(MulAdd), &[slf.as_any(), factor, addend])
    }

    /// The value of `if_set` where this is set, and of `otherwise` elsewhere.
    fn select<'py>(
        slf: &Bound<'py, Self>,
        if_set: &Object<'py>,
        otherwise: &Object<'py>,
    ) -> Result<Object<'py>> {
        method(Select, &[slf.as_any(), if_set, otherwise])
    }

    fn __pow__<'py>(
        slf: &Bound<'py, Self>,
        other: &Object<'py>,
        modulus: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        refuse(modulus).and_then(|()| operator(Power, &[slf.as_any(), other]))
    }

    fn __rpow__<'py>(
        slf: &Bound<'py, Self>,
        other: &Object<'py>,
        modulus: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        refuse(modulus).and_then(|()| operator(Power, &[other, slf.as_any()]))
    }

    /// Python would compare addresses for `==` if this declined, so it raises.
    fn __richcmp__<'py>(
        slf: &Bound<'py, Self>,
        other: &Object<'py>,
        comparison: CompareOp,
    ) -> Result<Object<'py>> {
        let ufunc = match comparison {
            CompareOp::Eq => Ours(Equal),
            CompareOp::Ne => Ours(NotEqual),
            CompareOp::Lt => Ours(Less),
            CompareOp::Le => Ours(LessEqual),
            CompareOp::Gt => Swapped(Less),
            CompareOp::Ge => Swapped(LessEqual),
        };
        method(ufunc, &[slf.as_any(), other])
    }

    #[pyo3(signature = (ufunc, method, *inputs, **options))]
    fn __array_ufunc__<'py>(
        &self,
        ufunc: &Object<'py>,
        method: &str,
        inputs: &Bound<'py, PyTuple>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let name = ufunc.getattr(intern!(ufunc.py(), "__name__"))?;
        let name: &str = name.extract()?;
        if method != "__call__" {
            return Err(type_error(format!(
                "`{name}.{method}` is not supported: use a method such as `row_sum`"
            )));
        }
        if options.is_some_and(|options| !options.is_empty()) || inputs.is_empty() {
            return Err(type_error(format!(
                "`{name}` takes no keywords here, since arrays never change"
            )));
        }
        let ufunc =
            Ufunc::named(name).ok_or_else(|| type_error(format!("serrate has no `{name}`")))?;
        operator(ufunc, &inputs.iter().collect::<Vec<_>>().iter().collect::<Vec<_>>())
    }
}

fn refuse(modulus: Option<&Object<'_>>) -> Result<()> {
    modulus.map_or(Ok(()), |_| Err(type_error("`pow` takes no modulus here")))
}

/// Two values of a program, or numbers, as the type that they come to together.
#[pyfunction]
pub fn promoted<'py>(a: &Object<'py>, b: &Object<'py>) -> Result<(Object<'py>, Object<'py>)> {
    let [first, second] = [&Value::required(a, None)?, &Value::required(b, None)?];
    let to = ufunc::promoted(&[first, second]);
    let cast = |value: &Value| {
        Ok::<_, crate::error::Error>(Value::Expr(value.cast(to)?.to_term()?).into_python(a.py())?)
    };
    Ok((cast(first)?, cast(second)?))
}
