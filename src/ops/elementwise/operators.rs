//! Operators. Each takes an array by reference and is the method of its own name, so `a.add(b)` means
//! the same whether or not `std::ops::Add` is in scope.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

#[cfg(feature = "half")]
use half::{bf16, f16};

use super::{Operand, PerColumn, PerRow};
use crate::{ArrayRef, DeviceArray, Integer, Layout, Number, Result, View, ViewMut};

macro_rules! operators {
    ($($holder:ident $(<$life:lifetime>)?),*) => {$(
        both_ways!([$holder $($life)?] Number: Add add add, Sub sub rsub, Mul mul mul, Div div rdiv, Rem rem rrem);
        both_ways!([$holder $($life)?] Integer:
            BitAnd bitand bitand, BitOr bitor bitor, BitXor bitxor bitxor, Shl shl rshl, Shr shr rshr);

        impl<T: Number, L: Layout> Neg for &$holder<$($life,)? T, L> {
            type Output = Result<DeviceArray<T, L>>;

            fn neg(self) -> Self::Output {
                ArrayRef::neg(self)
            }
        }

        impl<L: Layout> Not for &$holder<$($life,)? u8, L> {
            type Output = Result<DeviceArray<u8, L>>;

            fn not(self) -> Self::Output {
                ArrayRef::not(self)
            }
        }
    )*};
}

/// A holder of `$element`s.
macro_rules! array {
    ([$holder:ident $($life:lifetime)?] $element:ty) => { $holder<$($life,)? $element, L> };
}

macro_rules! both_ways {
    ($holder:tt $bound:tt: $($operator:ident $method:ident $reversed:ident),*) => {$(
        impl<T: $bound, L: Layout, O: Operand<T>> $operator<O> for &array!($holder T) {
            type Output = Result<DeviceArray<T, L>>;

            fn $method(self, other: O) -> Self::Output {
                ArrayRef::$method(self, other)
            }
        }

        on_the_left!($holder $operator $method $reversed, PerRow<'_, T>, T, T: $bound);
        on_the_left!($holder $operator $method $reversed, PerColumn<'_, T>, T, T: $bound);
        for_each_dtype!(scalars ($bound $holder $operator $method $reversed));
    )*};
}

macro_rules! scalars {
    (@(Integer $($given:tt)*) $scalar:ident Half) => {};
    (@(Integer $($given:tt)*) $scalar:ident Float) => {};
    (@$given:tt $scalar:ident Half) => {
        #[cfg(feature = "half")]
        scalars!(@$given $scalar Float);
    };
    (@($bound:tt $($given:tt)*) $scalar:ident $class:tt) => {
        on_the_left!($($given)*, $scalar, $scalar,);
    };
    ($given:tt $($scalar:ident $variant:ident $class:tt $bits:literal,)*) => {
        $(scalars!(@$given $scalar $class);)*
    };
}

macro_rules! on_the_left {
    ($holder:tt $operator:ident $method:ident $reversed:ident, $left:ty, $element:ty, $($generic:tt)*) => {
        impl<L: Layout, $($generic)*> $operator<&array!($holder $element)> for $left {
            type Output = Result<DeviceArray<$element, L>>;

            fn $method(self, array: &array!($holder $element)) -> Self::Output {
                ArrayRef::$reversed(array, self)
            }
        }
    };
}

operators!(ArrayRef, DeviceArray, View<'_>, ViewMut<'_>);
