//! The element types that have arithmetic. The twin of `kernels/common/number.cuh`.

use std::fmt::{Debug, Display};
use std::num::Wrapping;

#[cfg(feature = "half")]
use half::{bf16, f16};
use num_traits::{Bounded, Num, NumCast};

use crate::{DType, Element};

/// An element type with arithmetic: an integer of 8 to 64 bits, `f32` or `f64`, and with the
/// `half` feature `f16` and `bf16`.
pub trait Number:
    Element + Num + NumCast + Bounded + PartialOrd + Debug + Display + sealed::Number
{
    /// The type, as a value.
    const DTYPE: DType;
    /// The type of a sum or a product. Integers widen to 64 bits, and halves to `f32`.
    type Total: Number;
    /// The type of a mean or a norm: `f64` for integers, and `f32` for halves.
    type Real: Float;
}

/// A floating-point [`Number`].
pub trait Float: Number + num_traits::Float {}

/// A [`Number`] that is not a [`Float`].
pub trait Integer: Number {}

/// A value in the widest type of its kind, from which a cast gives what it would from the original.
#[derive(Clone, Copy)]
pub enum Wide {
    Float(f64),
    Signed(i64),
    Unsigned(u64),
}

/// The option of a kernel that finds the greatest `order_key`, for it to find this end.
pub fn reversal(greatest: bool) -> u64 {
    if greatest { 0 } else { u64::MAX }
}

pub mod sealed {
    use super::Wide;

    pub trait Convert: Copy {
        fn widen(self) -> Wide;
        fn narrow(wide: Wide) -> Self;
    }

    pub trait Number: Convert {
        /// Infinite for floats.
        const LOWEST: Self;
        const HIGHEST: Self;

        /// What holds a sum under way: `f64`, or a 64-bit integer that wraps.
        type Carry: Convert + num_traits::Num + Send + Sync;
    }
}

/// `value as U`.
#[inline]
pub fn cast<T: sealed::Convert, U: sealed::Convert>(value: T) -> U {
    U::narrow(value.widen())
}

/// A value's bytes as the low ones of a word.
pub fn bits_of<T: Number>(value: T) -> u64 {
    bytemuck::bytes_of(&value).iter().rfold(0, |bits, &byte| bits << 8 | byte as u64)
}

/// An integer's value.
#[inline]
pub fn whole<T: sealed::Convert>(value: T) -> i128 {
    match value.widen() {
        Wide::Signed(value) => value.into(),
        Wide::Unsigned(value) => value.into(),
        Wide::Float(_) => unreachable!("floats take another way"),
    }
}

/// `a - b`, rounded only at the end.
#[inline]
pub fn difference<T: Number>(a: T, b: T) -> f64 {
    if T::DTYPE.is_float() || size_of::<T>() < size_of::<f64>() {
        return cast::<T, f64>(a) - cast::<T, f64>(b);
    }
    let distance = whole(a).abs_diff(whole(b)) as u64 as f64;
    if a < b { -distance } else { distance }
}

/// Whether it is the one type whose sums and squares can leave the range of the `f64`s that hold them.
pub const fn is_double<T: Number>() -> bool {
    matches!(T::DTYPE, DType::F64)
}

/// A 64-bit integer as two parts, each of which an `f64` holds exactly.
pub fn in_two_parts(value: i128) -> (f64, f64) {
    let low_bits =
        if value.unsigned_abs() >> f64::MANTISSA_DIGITS == 0 { 0 } else { value & 0x7FF };
    ((value - low_bits) as f64, low_bits as f64)
}

/// Of the two neighbours of a value that an `f32` does not hold, the one whose last bit is set. A
/// half rounds from that as it would from the value itself.
#[cfg(feature = "half")]
#[inline]
fn rounded_to_odd(wide: Wide) -> f32 {
    let sticky = |value: i128| {
        let (high, low) = in_two_parts(value);
        if low == 0.0 { high } else { (high as i128 | 0x800) as f64 }
    };
    let value = match wide {
        Wide::Float(value) => value,
        Wide::Signed(value) => sticky(value.into()),
        Wide::Unsigned(value) => sticky(value.into()),
    };
    let nearest = value as f32;
    let towards_zero = nearest.to_bits() - ((nearest as f64).abs() > value.abs()) as u32;
    f32::from_bits(towards_zero | (nearest as f64 != value) as u32)
}

#[allow(clippy::eq_op, reason = "this is the test that works for integers too")]
#[inline]
pub fn is_nan<T: PartialEq>(value: T) -> bool {
    value != value
}

/// The greater or the lesser of two values: a NaN if either is one, and the earlier of equals.
#[inline]
pub fn extreme<T: Number, const GREATEST: bool>(earlier: T, later: T) -> T {
    let stays = if GREATEST { earlier >= later } else { earlier <= later };
    if stays | is_nan(earlier) { earlier } else { later }
}

impl sealed::Convert for Wrapping<u64> {
    #[inline]
    fn widen(self) -> Wide {
        Wide::Unsigned(self.0)
    }

    #[inline]
    fn narrow(wide: Wide) -> Self {
        Self(u64::narrow(wide))
    }
}

macro_rules! number {
    ($type:ident = $name:ident: $kind:ident, $total:ty, $real:ty, $carry:ty, $lowest:ident..$highest:ident, $narrow:expr) => {
        impl Number for $type {
            const DTYPE: DType = DType::$name;
            type Total = $total;
            type Real = $real;
        }

        impl sealed::Number for $type {
            const LOWEST: Self = Self::$lowest;
            const HIGHEST: Self = Self::$highest;
            type Carry = $carry;
        }

        impl sealed::Convert for $type {
            #[inline]
            fn widen(self) -> Wide {
                Wide::$kind(self.into())
            }

            #[inline]
            fn narrow(wide: Wide) -> Self {
                $narrow(wide)
            }
        }
    };
}

macro_rules! narrow_as {
    ($type:ty) => {
        |wide| match wide {
            Wide::Float(value) => value as $type,
            Wide::Signed(value) => value as $type,
            Wide::Unsigned(value) => value as $type,
        }
    };
}

macro_rules! numbers {
    (@$type:ident $name:ident Half) => {
        #[cfg(feature = "half")]
        numbers!(@$type $name in f32, |wide| $type::from_f32(rounded_to_odd(wide)));
    };
    (@$type:ident $name:ident Float) => {
        numbers!(@$type $name in $type, narrow_as!($type));
    };
    (@$type:ident $name:ident in $work:ty, $narrow:expr) => {
        number!($type = $name: Float, $work, $work, f64, NEG_INFINITY..INFINITY, $narrow);
        impl Float for $type {}
    };
    (@$type:ident $name:ident Signed) => {
        number!($type = $name: Signed, i64, f64, Wrapping<u64>, MIN..MAX, narrow_as!($type));
        impl Integer for $type {}
    };
    (@$type:ident $name:ident Unsigned) => {
        number!($type = $name: Unsigned, u64, f64, Wrapping<u64>, MIN..MAX, narrow_as!($type));
        impl Integer for $type {}
    };
    ($($type:ident $name:ident $class:tt $bits:literal,)*) => { $(numbers!(@$type $name $class);)* };
}
for_each_dtype!(numbers);
