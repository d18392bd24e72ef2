//! The functions and operators of values.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

#[cfg(feature = "half")]
use half::{bf16, f16};

use super::{Expr, IntoExpr, Value};
use crate::ops::Function;
use crate::{Float, Integer, Number};

macro_rules! unary {
    ($result:ty: $($name:ident = $function:ident),*) => {$(
        #[doc = concat!("As [`ArrayRef::", stringify!($name), "`](crate::ArrayRef::", stringify!($name), ").")]
        pub fn $name(self) -> Expr<$result> {
            self.unary(Function::$function)
        }
    )*};
}

macro_rules! binary {
    ($result:ty: $($name:ident = $function:ident),*) => {$(
        #[doc = concat!("As [`ArrayRef::", stringify!($name), "`](crate::ArrayRef::", stringify!($name), ").")]
        #[track_caller]
        pub fn $name(self, other: impl IntoExpr<T>) -> Expr<$result> {
            self.binary(Function::$function, self.operand(other))
        }
    )*};
}

impl<T: Value> Expr<T> {
    binary!(bool: equal = Equal, not_equal = NotEqual);
}

impl<T: Number> Expr<T> {
    unary!(T: abs = Abs, square = Square);
    binary!(T: minimum = Minimum, maximum = Maximum, rem_euclid = RemEuclid);
    binary!(bool: less = Less, less_equal = LessEqual);

    /// As [`ArrayRef::greater`](crate::ArrayRef::greater).
    #[track_caller]
    pub fn greater(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.operand(other).less(self)
    }

    /// As [`ArrayRef::greater_equal`](crate::ArrayRef::greater_equal).
    #[track_caller]
    pub fn greater_equal(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.operand(other).less_equal(self)
    }

    /// As [`ArrayRef::clamp`](crate::ArrayRef::clamp), with any values as bounds.
    #[track_caller]
    pub fn clamp(self, low: impl IntoExpr<T>, high: impl IntoExpr<T>) -> Self {
        self.maximum(low).minimum(high)
    }
}

impl<T: Float> Expr<T> {
    unary! {
        T: recip = Recip, sqrt = Sqrt, exp = Exp, exp2 = Exp2, exp_m1 = ExpM1,
        ln = Ln, ln_1p = Ln1p, log2 = Log2,
        log10 = Log10, sin = Sin, cos = Cos, tan = Tan, asin = Asin, acos = Acos, atan = Atan,
        sinh = Sinh, cosh = Cosh, tanh = Tanh, sigmoid = Sigmoid, floor = Floor, ceil = Ceil,
        round = Round, trunc = Trunc
    }
    unary!(bool: is_nan = IsNan, is_infinite = IsInfinite, is_finite = IsFinite);
    binary!(T: pow = Pow, atan2 = Atan2, hypot = Hypot);

    /// As [`ArrayRef::mul_add`](crate::ArrayRef::mul_add). Nothing else in a program is fused so.
    #[track_caller]
    pub fn mul_add(self, factor: impl IntoExpr<T>, addend: impl IntoExpr<T>) -> Self {
        self.ternary(Function::MulAdd, self.operand(factor), self.operand(addend))
    }
}

impl<T: Integer> Expr<T> {
    unary!(T: bitnot = BitNot);
}

macro_rules! operators {
    ($([$($bound:tt)*] $type:ty: $($trait:ident::$method:ident = $function:ident),*;)*) => {$(
        operators!(@each [$($bound)*] $type: $($trait::$method = $function),*);
    )*};
    (@each $bound:tt $type:ty: $($trait:ident::$method:ident = $function:ident),*) => {$(
        operators!(@one $bound $type: $trait::$method = $function);
    )*};
    (@one [$($bound:tt)*] $type:ty: $trait:ident::$method:ident = $function:ident) => {
        impl<$($bound)* Other: IntoExpr<$type>> $trait<Other> for Expr<$type> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: Other) -> Self {
                self.binary(Function::$function, self.operand(other))
            }
        }
    };
}

operators! {
    [T: Number,] T: Add::add = Add, Sub::sub = Sub, Mul::mul = Mul, Div::div = Div, Rem::rem = Rem;
    [T: Integer,] T: BitAnd::bitand = BitAnd, BitOr::bitor = BitOr, BitXor::bitxor = BitXor,
        Shl::shl = Shl, Shr::shr = Shr;
    [] bool: BitAnd::bitand = And, BitOr::bitor = Or, BitXor::bitxor = NotEqual;
}

impl<T: Number> Neg for Expr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Function::Neg)
    }
}

impl Not for Expr<bool> {
    type Output = Self;

    fn not(self) -> Self {
        self.derive(|builder, condition| builder.dag.not(condition))
    }
}

macro_rules! number_on_the_left {
    (@$type:ident Half) => {
        #[cfg(feature = "half")]
        number_on_the_left!(@$type Float);
    };
    (@$type:ident Float) => {
        number_on_the_left!(@$type: Add::add, Sub::sub, Mul::mul, Div::div, Rem::rem);
    };
    (@$type:ident $integer:ident) => {
        number_on_the_left!(@$type Float);
        number_on_the_left!(@$type: BitAnd::bitand, BitOr::bitor, BitXor::bitxor, Shl::shl, Shr::shr);
    };
    (@$type:ident: $($trait:ident::$method:ident),*) => {$(
        impl $trait<Expr<$type>> for $type {
            type Output = Expr<$type>;

            #[track_caller]
            fn $method(self, other: Expr<$type>) -> Expr<$type> {
                $trait::$method(other.operand::<$type>(self), other)
            }
        }
    )*};
    ($($type:ident $name:ident $class:tt $bits:literal,)*) => { $(number_on_the_left!(@$type $class);)* };
}
for_each_dtype!(number_on_the_left);
