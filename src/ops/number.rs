//! The element types that have arithmetic. The twin of `kernels/common/number.cuh`.

use std::fmt::{Debug, Display};

use num_traits::{Bounded, Num, NumCast};

use crate::Element;

/// An element type with arithmetic: `f32`, `f64`, `i32`, `i64`, `u32`, `u64` or `u8`.
pub trait Number: Element + Num + NumCast + Bounded + PartialOrd + Debug + Display + sealed::Number {
    /// The type of a sum. Integers widen to 64 bits.
    type Total: Number;

    #[doc(hidden)]
    fn total(carry: Self::Carry) -> Self::Total;
}

pub(crate) mod sealed {
    pub trait Number: Copy {
        /// The suffix of its kernels.
        const NAME: &'static str;
        const LOWEST: Self;
        const HIGHEST: Self;

        /// What holds a sum under way: `f64`, or an integer that wraps.
        type Carry: num_traits::Num + Copy + Send + Sync;

        fn carry(self) -> Self::Carry;
    }
}

macro_rules! float {
    ($($float:ident),*) => {$(
        impl Number for $float {
            type Total = Self;

            fn total(carry: f64) -> Self {
                carry as Self
            }
        }

        impl sealed::Number for $float {
            const NAME: &'static str = stringify!($float);
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;
            type Carry = f64;

            fn carry(self) -> f64 {
                self as f64
            }
        }
    )*};
}

macro_rules! integer {
    ($($integer:ident => $total:ident),*) => {$(
        impl Number for $integer {
            type Total = $total;

            fn total(carry: Self::Carry) -> $total {
                carry.0
            }
        }

        impl sealed::Number for $integer {
            const NAME: &'static str = stringify!($integer);
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;
            type Carry = std::num::Wrapping<$total>;

            fn carry(self) -> Self::Carry {
                std::num::Wrapping(self as $total)
            }
        }
    )*};
}

float!(f32, f64);
integer!(i32 => i64, i64 => i64, u32 => u64, u64 => u64, u8 => u64);

#[allow(clippy::eq_op, reason = "this is the test that works for integers too")]
#[inline]
pub(crate) fn is_nan<T: PartialEq>(value: T) -> bool {
    value != value
}
