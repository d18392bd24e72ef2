//! What is done at each place, and its arithmetic for the CPU. The twins of `kernels/elementwise.cu`,
//! `kernels/maths.cu` and `kernels/select.cu`.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_traits::Float;

use crate::Number;
use crate::ops::number::{Wide, cast, extreme, is_nan};

/// The twin of `Function` in `kernels/common/map.cuh`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(u32)]
#[rustfmt::skip]
pub enum Function {
    Add, Sub, Mul, Div, Rem, Minimum, Maximum, Clamp, Neg, Abs, Square,
    Equal, NotEqual, Less, LessEqual, IsNan, IsInfinite, IsFinite, And, Or,
    ToF16, ToBf16, ToF32, ToF64, ToI32, ToI64, ToU32, ToU64, ToU8,
    Pow, Atan2, Recip, Sqrt, Exp, ExpM1, Ln, Ln1p, Log2, Log10, Sin, Cos, Tan, Asin, Acos, Atan,
    Sinh, Cosh, Tanh, Sigmoid, Floor, Ceil, Round, Trunc,
    Select,
}

impl Function {
    pub fn is_maths(self) -> bool {
        (Self::Pow..=Self::Trunc).contains(&self)
    }

    pub fn cast_to(element: &str) -> Self {
        match element {
            "f16" => Self::ToF16,
            "bf16" => Self::ToBf16,
            "f32" => Self::ToF32,
            "f64" => Self::ToF64,
            "i32" => Self::ToI32,
            "i64" => Self::ToI64,
            "u32" => Self::ToU32,
            "u64" => Self::ToU64,
            "u8" => Self::ToU8,
            _ => unreachable!("every number has a cast"),
        }
    }
}

/// Works a formula out in the widest type of the values' kind. For a single addition, product or
/// quotient, that rounds and wraps just as the type itself would.
macro_rules! widened {
    (|$a:ident, $b:ident| $float:expr, $integer:expr) => {
        |a: T, b: T| match (a.widen(), b.widen()) {
            (Wide::Float($a), Wide::Float($b)) => T::narrow(Wide::Float($float)),
            (Wide::Signed($a), Wide::Signed($b)) => T::narrow(Wide::Signed($integer)),
            (Wide::Unsigned($a), Wide::Unsigned($b)) => T::narrow(Wide::Unsigned($integer)),
            _ => unreachable!("a type has one kind"),
        }
    };
}

/// A function of `T`s that gives a `T` or a mask.
pub fn apply<T: Number>(function: Function, inputs: [&[u8]; 3], out: &mut [u8]) {
    use Function as F;
    let (zero, real) = (T::zero(), cast::<T, T::Real>);
    let product = widened!(|a, b| a * b, a.wrapping_mul(b));
    let negated = |a| widened!(|a, _b| -a, a.wrapping_neg())(a, a);
    let magnitude = |a| widened!(|a, _b| a.abs(), a)(if a < zero { negated(a) } else { a }, zero);
    macro_rules! each {
        ($formula:expr) => {
            zip(inputs, out, $formula)
        };
    }
    match function {
        F::Add => each!(widened!(|a, b| a + b, a.wrapping_add(b))),
        F::Sub => each!(widened!(|a, b| a - b, a.wrapping_sub(b))),
        F::Mul => each!(product),
        F::Div => each!(widened!(|a, b| a / b, if b == 0 { 0 } else { a.wrapping_div(b) })),
        F::Rem => each!(widened!(|a, b| a % b, a.checked_rem(b).unwrap_or(0))),
        F::Minimum => each!(extreme::<T, false>),
        F::Maximum => each!(extreme::<T, true>),
        F::Clamp => {
            let high = cast_slice(inputs[2])[0];
            each!(|a, low| extreme::<T, false>(extreme::<T, true>(a, low), high));
        }
        F::Neg => each!(|a, _| negated(a)),
        F::Abs => each!(|a, _| magnitude(a)),
        F::Square => each!(|a, _| product(a, a)),
        F::Equal => each!(|a: T, b| u8::from(a == b)),
        F::NotEqual => each!(|a: T, b| u8::from(a != b)),
        F::Less => each!(|a: T, b| u8::from(a < b)),
        F::LessEqual => each!(|a: T, b| u8::from(a <= b)),
        F::IsNan => each!(|a: T, _| u8::from(is_nan(a))),
        F::IsInfinite => each!(|a, _| u8::from(real(a).is_infinite())),
        F::IsFinite => each!(|a, _| u8::from(real(a).is_finite())),
        F::And => each!(|a: u8, b| u8::from((a != 0) & (b != 0))),
        F::Or => each!(|a: u8, b| u8::from(a | b != 0)),
        _ => {
            let formula = maths::<T::Real>(function);
            each!(|a, b| cast::<_, T>(formula(real(a), real(b))));
        }
    }
}

fn maths<R: Float>(function: Function) -> fn(R, R) -> R {
    use Function as F;
    match function {
        F::Pow => R::powf,
        F::Atan2 => R::atan2,
        F::Recip => |a, _| a.recip(),
        F::Sqrt => |a, _| a.sqrt(),
        F::Exp => |a, _| a.exp(),
        F::ExpM1 => |a, _| a.exp_m1(),
        F::Ln => |a, _| a.ln(),
        F::Ln1p => |a, _| a.ln_1p(),
        F::Log2 => |a, _| a.log2(),
        F::Log10 => |a, _| a.log10(),
        F::Sin => |a, _| a.sin(),
        F::Cos => |a, _| a.cos(),
        F::Tan => |a, _| a.tan(),
        F::Asin => |a, _| a.asin(),
        F::Acos => |a, _| a.acos(),
        F::Atan => |a, _| a.atan(),
        F::Sinh => |a, _| a.sinh(),
        F::Cosh => |a, _| a.cosh(),
        F::Tanh => |a, _| a.tanh(),
        F::Sigmoid => |a, _| (R::one() + (-a).exp()).recip(),
        F::Floor => |a, _| a.floor(),
        F::Ceil => |a, _| a.ceil(),
        F::Round => |a, _| a.round(),
        F::Trunc => |a, _| a.trunc(),
        _ => unreachable!("casts and selections have their own loops"),
    }
}

pub fn convert<T: Number, U: Number>(_: Function, inputs: [&[u8]; 3], out: &mut [u8]) {
    zip(inputs, out, |value, _| cast::<T, U>(value));
}

pub fn select<T: Number>(_: Function, [mask, if_set, otherwise]: [&[u8]; 3], out: &mut [u8]) {
    let choices = cast_slice::<_, T>(if_set).iter().zip(cast_slice(otherwise));
    for ((result, &set), (&a, &b)) in cast_slice_mut(out).iter_mut().zip(mask).zip(choices) {
        *result = if set != 0 { a } else { b };
    }
}

fn zip<T: Pod, U: Pod>([left, right, _]: [&[u8]; 3], out: &mut [u8], formula: impl Fn(T, T) -> U) {
    let pairs = cast_slice(left).iter().zip(cast_slice(right));
    for (result, (&a, &b)) in cast_slice_mut(out).iter_mut().zip(pairs) {
        *result = formula(a, b);
    }
}
