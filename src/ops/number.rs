//! The element types that have arithmetic. The twin of `kernels/common/number.cuh`.

use std::convert::identity;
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

        /// What holds a sum or a product under way: `f64`, or a 64-bit integer that wraps.
        type Carry: Convert + num_traits::Num + Send + Sync;
    }
}

/// `value as U`. Halves are reached through `f32`.
#[inline]
pub fn cast<T: sealed::Convert, U: sealed::Convert>(value: T) -> U {
    U::narrow(value.widen())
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
    ($type:ident = $name:ident: $kind:ident, $total:ty, $real:ty, $carry:ty, $lowest:ident..$highest:ident, $through:ty => $narrow:expr) => {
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
                $narrow(match wide {
                    Wide::Float(value) => value as $through,
                    Wide::Signed(value) => value as $through,
                    Wide::Unsigned(value) => value as $through,
                })
            }
        }
    };
}

macro_rules! numbers {
    (@$type:ident $name:ident Half) => {
        #[cfg(feature = "half")]
        numbers!(@$type $name in f32, $type::from_f32);
    };
    (@$type:ident $name:ident Float) => {
        numbers!(@$type $name in $type, identity);
    };
    (@$type:ident $name:ident in $work:ty, $narrow:expr) => {
        number!($type = $name: Float, $work, $work, f64, NEG_INFINITY..INFINITY, $work => $narrow);
        impl Float for $type {}
    };
    (@$type:ident $name:ident Signed) => {
        number!($type = $name: Signed, i64, f64, Wrapping<u64>, MIN..MAX, $type => identity);
    };
    (@$type:ident $name:ident Unsigned) => {
        number!($type = $name: Unsigned, u64, f64, Wrapping<u64>, MIN..MAX, $type => identity);
    };
    ($($type:ident $name:ident $class:tt $bits:literal,)*) => { $(numbers!(@$type $name $class);)* };
}
for_each_dtype!(numbers);
