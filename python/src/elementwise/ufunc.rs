//! NumPy's elementwise functions, in terms of ours.

use serrate::Function::{self, *};
use serrate::ValueType::{Mask, Number};
use serrate::{DType, ValueType};

use super::value::Value;
use crate::dtype::{FLOAT64, INT64, common, inexact, is_float, name_of};
use crate::error::{Result, type_error, value_error};

#[derive(Clone, Copy)]
pub enum Ufunc {
    /// One of ours, of operands that are promoted as NumPy would.
    Ours(Function),
    /// The same, of its two operands the other way round.
    Swapped(Function),
    TrueDivide,
    FloorDivide,
    Remainder,
    Power,
    Positive,
    Rint,
    Sign,
    LogicalNot,
    LogicalXor,
    Select,
}

impl Ufunc {
    pub fn named(name: &str) -> Option<Self> {
        Some(Self::Ours(match name {
            "add" => Add,
            "subtract" => Sub,
            "multiply" => Mul,
            "fmod" => Rem,
            "minimum" => Minimum,
            "maximum" => Maximum,
            "negative" => Neg,
            "absolute" | "fabs" => Abs,
            "square" => Square,
            "bitwise_and" => BitAnd,
            "bitwise_or" => BitOr,
            "bitwise_xor" => BitXor,
            "invert" => BitNot,
            "left_shift" => Shl,
            "right_shift" => Shr,
            "equal" => Equal,
            "not_equal" => NotEqual,
            "less" => Less,
            "less_equal" => LessEqual,
            "logical_and" => And,
            "logical_or" => Or,
            "isnan" => IsNan,
            "isinf" => IsInfinite,
            "isfinite" => IsFinite,
            "arctan2" => Atan2,
            "reciprocal" => Recip,
            "sqrt" => Sqrt,
            "exp" => Exp,
            "expm1" => ExpM1,
            "log" => Ln,
            "log1p" => Ln1p,
            "exp2" => Exp2,
            "log2" => Log2,
            "log10" => Log10,
            "sin" => Sin,
            "cos" => Cos,
            "tan" => Tan,
            "arcsin" => Asin,
            "arccos" => Acos,
            "arctan" => Atan,
            "sinh" => Sinh,
            "cosh" => Cosh,
            "tanh" => Tanh,
            "expit" => Sigmoid,
            "floor" => Floor,
            "ceil" => Ceil,
            "trunc" => Trunc,
            "hypot" => Hypot,
            "greater" => return Some(Self::Swapped(Less)),
            "greater_equal" => return Some(Self::Swapped(LessEqual)),
            "divide" => return Some(Self::TrueDivide),
            "floor_divide" => return Some(Self::FloorDivide),
            "remainder" => return Some(Self::Remainder),
            "power" => return Some(Self::Power),
            "positive" => return Some(Self::Positive),
            "rint" => return Some(Self::Rint),
            "sign" => return Some(Self::Sign),
            "logical_not" => return Some(Self::LogicalNot),
            "logical_xor" => return Some(Self::LogicalXor),
            _ => return None,
        }))
    }

    /// At least one operand is an array or a value in a program.
    pub fn call(self, operands: &[&Value]) -> Result<Value> {
        match (self, operands) {
            (Self::Ours(function), _) => ours(function, operands),
            (Self::Swapped(function), &[a, b]) => ours(function, &[b, a]),
            (Self::TrueDivide, _) => {
                let to = Some(promoted(operands)).filter(|&it| is_float(it)).unwrap_or(FLOAT64);
                apply_as(to, Div, operands)
            }
            (Self::FloorDivide, &[a, b]) => floor_divide(a, b),
            (Self::Remainder, &[a, b]) => remainder(a, b),
            (Self::Power, &[a, b]) => power(a, b),
            (Self::Positive, &[a]) => Ok(a.clone()),
            (Self::Rint, &[a]) => rint(a),
            (Self::Sign, &[a]) => sign(a),
            (Self::LogicalNot, &[a]) => ours(Equal, &[a, &ZERO]),
            (Self::LogicalXor, &[a, b]) => Value::apply(NotEqual, &[&truth(a)?, &truth(b)?]),
            (Self::Select, &[mask, a, b]) => select(&truth(mask)?, a, b),
            _ => Err(type_error("the function takes another number of operands")),
        }
    }
}

const ZERO: Value = Value::Int(0);

/// The type that some operands come to together.
pub fn promoted(operands: &[&Value]) -> ValueType {
    let of = |is_weak| {
        operands.iter().filter(move |it| it.is_weak() == is_weak).map(|it| it.value_type())
    };
    let strong = of(false).reduce(common).unwrap_or(Mask);
    match of(true).reduce(common) {
        Some(FLOAT64) if !is_float(strong) => FLOAT64,
        Some(INT64) if strong == Mask => INT64,
        _ => strong,
    }
}

/// The same for a function that booleans lack.
fn promoted_number(operands: &[&Value]) -> ValueType {
    Some(promoted(operands)).filter(|&it| it != Mask).unwrap_or(Number(DType::I8))
}

fn apply_as(to: ValueType, function: Function, operands: &[&Value]) -> Result<Value> {
    if operands.iter().all(|operand| !operand.is_weak() && operand.value_type() == to) {
        return Value::apply(function, operands);
    }
    let cast = operands.iter().map(|operand| operand.cast(to)).collect::<Result<Vec<_>>>()?;
    Value::apply(function, &cast.iter().collect::<Vec<_>>())
}

fn ours(function: Function, operands: &[&Value]) -> Result<Value> {
    let (to, first) = (promoted(operands), operands[0]);
    match (function, operands) {
        (Equal | NotEqual | Less | LessEqual, &[a, b]) => compare(function, a, b),
        (And | Or, &[a, b]) => Value::apply(function, &[&truth(a)?, &truth(b)?]),
        (Add | Maximum | BitOr, _) if to == Mask => Value::apply(Or, operands),
        (Mul | Minimum | BitAnd, _) if to == Mask => Value::apply(And, operands),
        (BitXor, _) if to == Mask => Value::apply(NotEqual, operands),
        (BitNot, _) if to == Mask => Value::apply(Equal, &[first, &Value::Number(false.into())]),
        (Abs, _) if to == Mask => Ok(first.clone()),
        (Sub | Neg, _) if to == Mask => Err(type_error("booleans have no `-`: use `^` or `~`")),
        (Floor | Ceil | Round | Trunc, _) if !is_float(to) => Ok(first.clone()),
        (Recip, _) if !is_float(to) => apply_as(FLOAT64, Recip, operands),
        _ if !function.takes(DType::I32) => {
            // Each operand takes its own least float, and Python's numbers follow.
            let floats =
                operands.iter().filter(|it| !it.is_weak()).map(|it| inexact(it.value_type()));
            let is_raised = operands.iter().any(|it| it.is_weak());
            let to = if is_raised { inexact(to) } else { floats.reduce(common).unwrap_or(FLOAT64) };
            apply_as(to, function, operands)
        }
        _ if !function.takes(to.dtype()) => Err(type_error(format!(
            "bitwise operations take integers or booleans, not {}",
            name_of(to)
        ))),
        _ => apply_as(promoted_number(operands), function, operands),
    }
}

/// Integers compare exactly, even where no type holds both.
fn compare(function: Function, a: &Value, b: &Value) -> Result<Value> {
    let to = promoted(&[a, b]);
    if !(a.fits(to) && b.fits(to)) {
        let beyond = |value: &Value| match value {
            Value::Int(int) => Value::Float(f64::INFINITY * int.signum() as f64),
            other => other.clone(),
        };
        return apply_as(FLOAT64, function, &[&beyond(a), &beyond(b)]);
    }
    if !is_float(to) || is_float(a.value_type()) || is_float(b.value_type()) {
        return apply_as(to, function, &[a, b]);
    }
    // One is signed and the other a `uint64`. Floats order any two that they tell apart.
    let is_near = apply_as(FLOAT64, Equal, &[a, b])?;
    let exactly = apply_as(Number(DType::U64), function, &[a, b])?;
    Value::select(&is_near, &exactly, &apply_as(FLOAT64, function, &[a, b])?)
}

fn truth(value: &Value) -> Result<Value> {
    value
        .as_f64()
        .map_or_else(|| value.cast(Mask), |number| Ok(Value::Number((number != 0.0).into())))
}

fn select(mask: &Value, if_set: &Value, otherwise: &Value) -> Result<Value> {
    let to = promoted(&[if_set, otherwise]);
    Value::select(mask, &if_set.cast(to)?, &otherwise.cast(to)?)
}

fn is_negative(value: &Value) -> Result<Value> {
    value
        .as_f64()
        .map_or_else(|| ours(Less, &[value, &ZERO]), |it| Ok(Value::Number((it < 0.0).into())))
}

/// Whether a remainder that has the dividend's sign is not zero, and lacks the divisor's.
fn is_opposed(left_over: &Value, divisor: &Value) -> Result<Value> {
    let differs = ours(NotEqual, &[&is_negative(left_over)?, &is_negative(divisor)?])?;
    ours(And, &[&differs, left_over])
}

/// It has the divisor's sign.
fn remainder(a: &Value, b: &Value) -> Result<Value> {
    let to = promoted_number(&[a, b]);
    let (a, b) = (&a.cast(to)?, &b.cast(to)?);
    if !to.dtype().is_signed() || b.as_f64().is_some_and(|divisor| divisor > 0.0) {
        let left_over = Value::apply(RemEuclid, &[a, b])?;
        return if is_float(to) { Value::apply(Abs, &[&left_over]) } else { Ok(left_over) };
    }
    let left_over = Value::apply(Rem, &[a, b])?;
    let moved = select(&is_opposed(&left_over, b)?, &ours(Add, &[&left_over, b])?, &left_over)?;
    if !is_float(to) {
        return Ok(moved);
    }
    let size = Value::apply(Abs, &[&moved])?;
    select(&is_negative(b)?, &ours(Neg, &[&size])?, &size)
}

fn floor_divide(a: &Value, b: &Value) -> Result<Value> {
    let to = promoted_number(&[a, b]);
    if to.dtype().is_half() {
        return floor_divide(&a.cast(to)?.cast(Number(DType::F32))?, &b.cast(to)?)?.cast(to);
    }
    let (a, b) = (&a.cast(to)?, &b.cast(to)?);
    let quotient = Value::apply(Div, &[a, b])?;
    if !to.dtype().is_signed() {
        return Ok(quotient);
    }
    let left_over = Value::apply(Rem, &[a, b])?;
    let step = is_opposed(&left_over, b)?;
    if !is_float(to) {
        return ours(Sub, &[&quotient, &step]);
    }
    // The quotient may have been rounded up to a whole number, so the remainder is taken off first.
    let nearly = ours(Sub, &[&ours(Div, &[&ours(Sub, &[a, &left_over])?, b])?, &step])?;
    let below = ours(Floor, &[&nearly])?;
    let is_nearer_above = ours(Less, &[&Value::Float(0.5), &ours(Sub, &[&nearly, &below])?])?;
    select(&truth(b)?, &ours(Add, &[&below, &is_nearer_above])?, &quotient)
}

fn power(base: &Value, exponent: &Value) -> Result<Value> {
    let to = promoted_number(&[base, exponent]);
    match exponent.as_f64() {
        Some(2.0) => exponent.cast(to).and_then(|_| apply_as(to, Square, &[base])),
        Some(0.5) => apply_as(to, Sqrt, &[base]),
        _ if is_float(to) => apply_as(to, Pow, &[base, exponent]),
        Some(..0.0) => Err(value_error("integers have no negative powers: `cast` them to floats")),
        Some(_) => {
            let Value::Number(count) = exponent.cast(to)? else { unreachable!("it is a number") };
            whole_power(&base.cast(to)?, count.get())
        }
        None => {
            Err(type_error("the power of integers must be a single number: `cast` them to floats"))
        }
    }
}

fn whole_power(base: &Value, count: u64) -> Result<Value> {
    match count {
        0 => ours(Equal, &[base, base])?.cast(base.value_type()),
        1 => Ok(base.clone()),
        _ => {
            let even = Value::apply(Square, &[&whole_power(base, count / 2)?])?;
            if count % 2 == 1 { Value::apply(Mul, &[&even, base]) } else { Ok(even) }
        }
    }
}

/// Ties go to the even number, where `round` takes them away from zero.
fn rint(value: &Value) -> Result<Value> {
    let (value, half) = (&value.cast(inexact(value.value_type()))?, &Value::Float(0.5));
    let away = ours(Round, &[value])?;
    let is_tie = ours(Equal, &[&ours(Abs, &[&ours(Sub, &[&away, value])?])?, half])?;
    let even = ours(Mul, &[&ours(Round, &[&ours(Mul, &[value, half])?])?, &Value::Int(2)])?;
    select(&is_tie, &even, &away)
}

fn sign(value: &Value) -> Result<Value> {
    let to = value.value_type();
    let (above, below) = (ours(Less, &[&ZERO, value])?, is_negative(value)?);
    let sign = ours(Sub, &[&above.cast(to)?, &below])?;
    if is_float(to) { select(&ours(IsNan, &[value])?, value, &sign) } else { Ok(sign) }
}
