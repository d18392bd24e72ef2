//! The long functions of floats, for the CPU. They have no branches, and so work on several values
//! at once, which the C library's cannot. Each gives NaN outside its range, and the library then
//! supplies that result.

mod doubles;
mod pair;
mod reduce;
mod singles;
#[cfg(test)]
mod tests;

use std::iter::zip;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_traits::{AsPrimitive, Float};

use super::Function;
use crate::ops::simd::{has_fused_multiply_add, with_widest_vectors};

/// Applies the function of that name in a module of series, and says whether it has one.
macro_rules! apply {
    ($series:ident, $function:ident, $inputs:ident, $out:ident) => {
        apply!(
            $series, $function, $inputs, $out;
            Exp exp, Exp2 exp2, ExpM1 exp_m1, Ln ln, Ln1p ln_1p, Log2 log2, Log10 log10, Sin sin,
            Cos cos, Tan tan, Asin asin, Acos acos, Atan atan, Sinh sinh, Cosh cosh, Tanh tanh,
            Sigmoid sigmoid;
            Pow powf, Atan2 atan2, Hypot hypot
        )
    };
    (
        $series:ident, $function:ident, $inputs:ident, $out:ident;
        $($Unary:ident $unary:ident),*; $($Binary:ident $binary:ident),*
    ) => {{
        match $function {
            $(Function::$Unary => {
                each($inputs, $out, #[inline(always)] |a, _| $series::$unary(a), |a, _| a.$unary())
            })*
            $(Function::$Binary => each($inputs, $out, $series::$binary, f64::$binary),)*
            _ => return false,
        }
        true
    }};
}

pub fn of_singles(function: Function, inputs: [&[u8]; 3], out: &mut [u8]) -> bool {
    apply!(singles, function, inputs, out)
}

pub fn of_doubles(function: Function, inputs: [&[u8]; 3], out: &mut [u8]) -> bool {
    apply!(doubles, function, inputs, out)
}

/// The one function that the library lacks.
trait Sigmoid {
    fn sigmoid(self) -> Self;
}

impl Sigmoid for f64 {
    fn sigmoid(self) -> Self {
        (1.0 + (-self).exp()).recip()
    }
}

/// The library works in `f64`, since some of its `f32` functions are two units out.
fn each<T: Float + Pod + Into<f64>>(
    [left, right, _]: [&[u8]; 3],
    out: &mut [u8],
    series: impl Fn(T, T) -> T,
    library: fn(f64, f64) -> f64,
) where
    f64: AsPrimitive<T>,
{
    let library = |a: T, b: T| library(a.into(), b.into()).as_();
    let (operands, out) = (zip(cast_slice(left), cast_slice(right)), cast_slice_mut(out));
    if !has_fused_multiply_add() {
        return zip(out, operands).for_each(|(result, (&a, &b))| *result = library(a, b));
    }
    let has_nan = with_widest_vectors(
        #[inline(always)]
        || {
            let mut has_nan = false;
            for (result, (&a, &b)) in zip(&mut *out, operands.clone()) {
                *result = series(a, b);
                has_nan |= T::is_nan(*result);
            }
            has_nan
        },
    );
    if has_nan {
        for (result, (&a, &b)) in zip(out, operands).filter(|(result, _)| result.is_nan()) {
            *result = library(a, b);
        }
    }
}
