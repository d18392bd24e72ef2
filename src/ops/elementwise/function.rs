//! What is done at each place, and its arithmetic for the CPU. The twin of
//! `kernels/elementwise/functions.cuh`.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_traits::Float;

use super::series;
use crate::device::{ByType, Kernel, kernels};
use crate::ops::number::{Wide, cast, extreme, is_nan, whole};
use crate::ops::simd::with_wide_vectors;
use crate::{DType, Number};

macro_rules! functions {
    ($($name:ident $domain:tt $gives:tt,)*) => {
        /// An elementwise function as a value, for [`AnyArray::apply`](crate::AnyArray::apply) and
        /// [`Term::apply`](crate::program::Term::apply). Each is the arrays' method of that name.
        // `kernels/elementwise/functions.cuh` lists them.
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

    pub(crate) fn kernel(self) -> ByType<[Kernel; 2]> {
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
        _ if T::DTYPE == DType::F32 => of_singles(function, inputs, out),
        _ if T::DTYPE == DType::F64 => of_doubles(function, inputs, out),
        _ => of_halves::<T>(function, inputs, out),
    }
}

/// Works a formula out on the whole numbers, and keeps the low bits.
fn bitwise<T: Number>(formula: impl Fn(i128, i128) -> i128) -> impl Fn(T, T) -> T {
    move |a, b| cast(formula(whole(a), whole(b)) as u64)
}

/// A long function of halves, which are worked on as `f32`s.
fn of_halves<T: Number>(function: Function, inputs: [&[u8]; 3], out: &mut [u8]) {
    const BATCH: usize = 256;
    for (batch, out) in cast_slice_mut::<_, T>(out).chunks_mut(BATCH).enumerate() {
        let (mut singles, mut results) = ([[0f32; BATCH]; 3], [0f32; BATCH]);
        for (singles, input) in singles.iter_mut().zip(inputs) {
            let halves = cast_slice::<_, T>(input).iter().skip(batch * BATCH);
            singles.iter_mut().zip(halves).for_each(|(single, &half)| *single = cast(half));
        }
        let singles = singles.each_ref().map(|singles| cast_slice(&singles[..out.len()]));
        of_singles(function, singles, cast_slice_mut(&mut results[..out.len()]));
        out.iter_mut().zip(results).for_each(|(half, single)| *half = cast(single));
    }
}

fn of_singles(function: Function, inputs: [&[u8]; 3], out: &mut [u8]) {
    if !series::of_singles(function, inputs, out) {
        of_floats::<f32>(function, inputs, out);
    }
}

fn of_doubles(function: Function, inputs: [&[u8]; 3], out: &mut [u8]) {
    if !series::of_doubles(function, inputs, out) {
        of_floats::<f64>(function, inputs, out);
    }
}

/// The long functions that need no series.
fn of_floats<T: Float + Pod>(function: Function, inputs: [&[u8]; 3], out: &mut [u8]) {
    use Function as F;
    match function {
        F::Recip => zip(inputs, out, |a: T, _| a.recip()),
        F::Sqrt => zip(inputs, out, |a: T, _| a.sqrt()),
        F::Floor => zip(inputs, out, |a: T, _| a.floor()),
        F::Ceil => zip(inputs, out, |a: T, _| a.ceil()),
        F::Round => zip(inputs, out, |a: T, _| a.round()),
        F::Trunc => zip(inputs, out, |a: T, _| a.trunc()),
        F::MulAdd => {
            let [a, b, c] = inputs.map(cast_slice::<_, T>);
            for (i, result) in cast_slice_mut(out).iter_mut().enumerate() {
                *result = a[i].mul_add(b[i], c[i]);
            }
        }
        _ => unreachable!("{function:?} has a series, or is not a long function"),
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
