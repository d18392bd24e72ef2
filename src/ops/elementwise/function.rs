//! What is done at each place, and its arithmetic for the CPU. The twin of
//! `kernels/common/functions.cuh`.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_traits::{Float, One};

use super::series;
use crate::device::{ByType, Kernel, kernels};
use crate::ops::number::{Wide, cast, extreme, is_nan, whole};
use crate::ops::simd::with_wide_vectors;
use crate::{DType, Number};

macro_rules! functions {
    ($($name:ident $domain:tt $gives:tt,)*) => {
        /// An elementwise function as a value, for [`AnyArray::apply`](crate::AnyArray::apply) and
        /// [`Term::apply`](crate::program::Term::apply). Each is the arrays' method of that name.
        // `kernels/common/functions.cuh` lists them.
        #[allow(missing_docs, reason = "the methods have them")]
        #[non_exhaustive]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($name,)* }

        impl Function {
            /// Whether it goes from floats to floats. Those have a kernel to themselves.
            pub(crate) fn is_long(self) -> bool {
                match self { $(Self::$name => functions!(@is_long $domain $gives),)* }
            }

            /// Whether it is defined on values of this type.
            pub fn takes(self, dtype: DType) -> bool {
                match self { $(Self::$name => functions!(@takes $domain dtype),)* }
            }

            /// Whether its results are a mask, whatever it is given.
            pub fn gives_mask(self) -> bool {
                match self { $(Self::$name => functions!(@is_mask $gives),)* }
            }
        }
    };
    (@takes Numbers $dtype:ident) => { true };
    (@takes Integers $dtype:ident) => { !$dtype.is_float() };
    (@takes Floats $dtype:ident) => { $dtype.is_float() };
    (@takes Masks $dtype:ident) => { $dtype == DType::U8 };
    (@is_mask Mask) => { true };
    (@is_mask Value) => { false };
    (@is_long Floats Value) => { true };
    (@is_long $domain:tt $gives:tt) => { false };
}
include!(concat!(env!("OUT_DIR"), "/functions.rs"));

impl Function {
    /// How many operands it takes.
    pub fn operands(self) -> usize {
        use Function::*;
        match self {
            Clamp | MulAdd => 3,
            Add | Sub | Mul | Div | Rem | RemEuclid | Minimum | Maximum | BitAnd | BitOr
            | BitXor | Shl | Shr | Equal | NotEqual | Less | LessEqual | And | Or | Pow | Atan2
            | Hypot => 2,
            _ => 1,
        }
    }

    /// Whether its second operand is an integer that must not be zero.
    pub(crate) fn divides(self, dtype: DType) -> bool {
        !dtype.is_float() && matches!(self, Self::Div | Self::Rem | Self::RemEuclid)
    }

    pub(crate) fn kernel(self) -> ByType<Kernel> {
        if self.is_long() { kernels::maths::maths } else { kernels::elementwise::calculate }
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
    let is_single = T::DTYPE == DType::F32;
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
        F::Div => each!(widened!(|a, b| a / b, a.wrapping_div(b))),
        F::Rem => each!(widened!(|a, b| a % b, a.wrapping_rem(b))),
        F::RemEuclid => each!(widened!(|a, b| a.rem_euclid(b), a.wrapping_rem_euclid(b))),
        F::Minimum => each!(extreme::<T, false>),
        F::Maximum => each!(extreme::<T, true>),
        F::Clamp => {
            let high = cast_slice(inputs[2])[0];
            each!(|a, low| extreme::<T, false>(extreme::<T, true>(a, low), high));
        }
        F::Neg => each!(|a, _| negated(a)),
        F::Abs => each!(|a, _| magnitude(a)),
        F::Square => each!(|a, _| product(a, a)),
        F::BitAnd => each!(bitwise::<T>(|a, b| a & b)),
        F::BitOr => each!(bitwise::<T>(|a, b| a | b)),
        F::BitXor => each!(bitwise::<T>(|a, b| a ^ b)),
        F::BitNot => each!(bitwise::<T>(|a, _| !a)),
        F::Shl => each!(bitwise::<T>(|a, count| a << (count as u64).min(64))),
        F::Shr => each!(bitwise::<T>(|a, count| a >> (count as u64).min(64))),
        F::Equal => each!(|a: T, b| u8::from(a == b)),
        F::NotEqual => each!(|a: T, b| u8::from(a != b)),
        F::Less => each!(|a: T, b| u8::from(a < b)),
        F::LessEqual => each!(|a: T, b| u8::from(a <= b)),
        F::IsNan => each!(|a: T, _| u8::from(is_nan(a))),
        F::IsInfinite => each!(|a, _| u8::from(real(a).is_infinite())),
        F::IsFinite => each!(|a, _| u8::from(real(a).is_finite())),
        F::And => each!(|a: u8, b| u8::from((a != 0) & (b != 0))),
        F::Or => each!(|a: u8, b| u8::from(a | b != 0)),
        F::Sin if is_single => of_angles(inputs, out, series::sin, f32::sin),
        F::Cos if is_single => of_angles(inputs, out, series::cos, f32::cos),
        F::Exp if is_single => each!(|a, _| series::exp(a)),
        F::Sinh if is_single => each!(|a, _| series::sinh(a)),
        F::Cosh if is_single => each!(|a, _| series::cosh(a)),
        F::Pow => long::<T>(inputs, out, Float::powf),
        F::Atan2 => long::<T>(inputs, out, Float::atan2),
        F::Recip => long::<T>(inputs, out, |a, _| a.recip()),
        F::Sqrt => each!(|a, _| cast::<_, T>(real(a).sqrt())),
        F::Exp => long::<T>(inputs, out, |a, _| a.exp()),
        F::ExpM1 => long::<T>(inputs, out, |a, _| a.exp_m1()),
        F::Ln => long::<T>(inputs, out, |a, _| a.ln()),
        F::Ln1p => long::<T>(inputs, out, |a, _| a.ln_1p()),
        F::Log2 => long::<T>(inputs, out, |a, _| a.log2()),
        F::Log10 => long::<T>(inputs, out, |a, _| a.log10()),
        F::Sin => long::<T>(inputs, out, |a, _| a.sin()),
        F::Cos => long::<T>(inputs, out, |a, _| a.cos()),
        F::Tan => long::<T>(inputs, out, |a, _| a.tan()),
        F::Asin => long::<T>(inputs, out, |a, _| a.asin()),
        F::Acos => long::<T>(inputs, out, |a, _| a.acos()),
        F::Atan => long::<T>(inputs, out, |a, _| a.atan()),
        F::Sinh => long::<T>(inputs, out, |a, _| a.sinh()),
        F::Cosh => long::<T>(inputs, out, |a, _| a.cosh()),
        F::Tanh => long::<T>(inputs, out, |a, _| a.tanh()),
        F::Sigmoid => long::<T>(inputs, out, |a, _| (T::Real::one() + (-a).exp()).recip()),
        F::Floor => long::<T>(inputs, out, |a, _| a.floor()),
        F::Ceil => long::<T>(inputs, out, |a, _| a.ceil()),
        F::Round => long::<T>(inputs, out, |a, _| a.round()),
        F::Trunc => long::<T>(inputs, out, |a, _| a.trunc()),
        F::Hypot => long::<T>(inputs, out, Float::hypot),
        F::MulAdd => {
            let [a, b, c] = inputs.map(|input| cast_slice(input).iter().copied().map(real));
            for (result, ((a, b), c)) in cast_slice_mut::<_, T>(out).iter_mut().zip(a.zip(b).zip(c))
            {
                *result = cast(a.mul_add(b, c));
            }
        }
    }
}

/// Works a formula out on the whole numbers, and keeps the low bits.
fn bitwise<T: Number>(formula: impl Fn(i128, i128) -> i128) -> impl Fn(T, T) -> T {
    move |a, b| cast(formula(whole(a), whole(b)) as u64)
}

/// Through a pointer, so that each type has one copy of the loop.
fn long<T: Number>(inputs: [&[u8]; 3], out: &mut [u8], formula: fn(T::Real, T::Real) -> T::Real) {
    zip(inputs, out, |a: T, b: T| cast::<_, T>(formula(cast(a), cast(b))));
}

fn of_angles(inputs: [&[u8]; 3], out: &mut [u8], small: impl Fn(f32) -> f32, any: fn(f32) -> f32) {
    zip(inputs, out, |angle, _| small(angle));
    for (result, &angle) in cast_slice_mut(out).iter_mut().zip(cast_slice::<_, f32>(inputs[0])) {
        if angle.abs() > series::GREATEST_ANGLE {
            *result = any(angle);
        }
    }
}

pub fn convert<T: Number, U: Number>(inputs: [&[u8]; 3], out: &mut [u8]) {
    zip(inputs, out, |value, _| cast::<T, U>(value));
}

pub fn select<T: Number>([mask, if_set, otherwise]: [&[u8]; 3], out: &mut [u8]) {
    let choices = cast_slice::<_, T>(if_set).iter().zip(cast_slice(otherwise));
    with_wide_vectors(
        #[inline(always)]
        || {
            for ((result, &set), (&a, &b)) in cast_slice_mut(out).iter_mut().zip(mask).zip(choices)
            {
                *result = std::hint::select_unpredictable(set != 0, a, b);
            }
        },
    );
}

fn zip<T: Pod, U: Pod>([left, right, _]: [&[u8]; 3], out: &mut [u8], formula: impl Fn(T, T) -> U) {
    let pairs = cast_slice(left).iter().zip(cast_slice(right));
    with_wide_vectors(
        #[inline(always)]
        || {
            for (result, (&a, &b)) in cast_slice_mut(out).iter_mut().zip(pairs) {
                *result = formula(a, b);
            }
        },
    );
}
