//! The element types that have arithmetic. The twin of `kernels/common/number.cuh`.

use std::convert::identity;
use std::fmt::{Debug, Display};
use std::num::Wrapping;

use num_traits::{Bounded, Num, NumCast};

use crate::Element;

/// An element type with arithmetic: `f32`, `f64`, `i32`, `i64`, `u32`, `u64` or `u8`, and with the
/// `half` feature `f16` and `bf16`.
pub trait Number:
    Element + Num + NumCast + Bounded + PartialOrd + Debug + Display + sealed::Number
{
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

/// Tells a kernel that serves several types which one it has. The twin of `Kind` in
/// `kernels/common/widen.cuh`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    F16,
    Bf16,
    F32,
    F64,
    I32,
    I64,
    U32,
    U64,
    U8,
}

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// The type that such kernels compute in, and its bits.
    pub fn widened(self) -> (&'static str, usize) {
        match self {
            Self::F16 | Self::Bf16 | Self::F32 => ("f32", 32),
            Self::F64 => ("f64", 64),
            _ => ("u64", 64),
        }
    }

    /// What a kernel's `order_key` inverts, on values of this many bits, for the wanted end to be the greatest.
    pub fn order_flip(self, bits: usize, greatest: bool) -> u64 {
        let sign = if matches!(self, Self::I32 | Self::I64) { 1 << (bits - 1) } else { 0 };
        if greatest { sign } else { !sign }
    }
}

pub mod sealed {
    use super::{Kind, Wide};

    pub trait Convert: Copy {
        fn widen(self) -> Wide;
        fn narrow(wide: Wide) -> Self;
    }

    pub trait Number: Convert {
        /// The suffix of its kernels.
        const NAME: &'static str;
        const KIND: Kind;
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
            type Total = $total;
            type Real = $real;
        }

        impl sealed::Number for $type {
            const NAME: &'static str = stringify!($type);
            const KIND: Kind = Kind::$name;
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

macro_rules! float {
    ($type:ident = $name:ident, $work:ty, $narrow:expr) => {
        number!($type = $name: Float, $work, $work, f64, NEG_INFINITY..INFINITY, $work => $narrow);
        impl Float for $type {}
    };
}

macro_rules! integer {
    ($type:ident = $name:ident, $kind:ident, $total:ty) => {
        number!($type = $name: $kind, $total, f64, Wrapping<u64>, MIN..MAX, $type => identity);
    };
}

float!(f32 = F32, f32, identity);
float!(f64 = F64, f64, identity);
integer!(i32 = I32, Signed, i64);
integer!(i64 = I64, Signed, i64);
integer!(u32 = U32, Unsigned, u64);
integer!(u64 = U64, Unsigned, u64);
integer!(u8 = U8, Unsigned, u64);

#[cfg(feature = "half")]
mod halves {
    use half::{bf16, f16};

    use super::{Float, Kind, Number, Wide, sealed};

    float!(f16 = F16, f32, f16::from_f32);
    float!(bf16 = Bf16, f32, bf16::from_f32);
}
