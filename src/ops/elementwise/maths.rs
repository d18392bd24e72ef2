//! The functions of floats.

use super::{Function, Job, Operand, in_order, swapped};
use crate::{ArrayRef, DeviceArray, Float, Layout, Result};

/// These treat NaN, infinities and arguments outside their domain as Rust's own functions do. Devices
/// may differ in the last few bits, and halves are worked on in `f32`. [`Operand`] says what `other`
/// may be, what can fail and what waits.
impl<T: Float, L: Layout> ArrayRef<T, L> {
    binary! {
        /// Each element to the power of `other`.
        pow, pow_in_place = Pow, in_order: [2.0, -3.0], 3.0 => [8.0, -27.0];
        /// `other` to the power of each element.
        rpow, rpow_in_place = Pow, swapped: [3.0, -1.0], 2.0 => [8.0, 0.5];
        /// The angle of the point with each element as `y` and `other` as `x`, from -π to π.
        atan2, atan2_in_place = Atan2, in_order: [0.0, 1.0], 2.0 => [0.0, 0.464];
        /// As [`atan2`](Self::atan2), with `other` as `y` and each element as `x`.
        ratan2, ratan2_in_place = Atan2, swapped: [1.0], 2.0 => [1.107];
        /// The distance from the origin of the point with each element and `other`. No square overflows.
        hypot, hypot_in_place = Hypot, in_order: [3.0, 0.0], 4.0 => [5.0, 4.0];
    }

    /// Each element times `factor` plus `addend`, rounded once.
    #[doc = example!([2.0, 3.0], "mul_add(10.0, 1.0)", [21.0, 31.0])]
    pub fn mul_add(
        &self,
        factor: impl Operand<T>,
        addend: impl Operand<T>,
    ) -> Result<DeviceArray<T, L>> {
        self.mapped(Job::of::<T>(
            Function::MulAdd,
            [self.input(), factor.input_for(self.rows()), addend.input_for(self.rows())],
        ))
    }

    unary! {
        /// One over each element.
        recip, recip_in_place = Recip: [4.0] => [0.25];
        /// Square roots.
        sqrt, sqrt_in_place = Sqrt: [9.0] => [3.0];
        /// `e` to the power of each element.
        exp, exp_in_place = Exp: [0.0, 2.0] => [1.0, 7.389];
        /// Powers of 2.
        exp2, exp2_in_place = Exp2: [3.0, -1.0] => [8.0, 0.5];
        /// `exp(x) - 1`, which stays accurate near zero.
        exp_m1, exp_m1_in_place = ExpM1: [0.0, 2.0] => [0.0, 6.389];
        /// Natural logarithms.
        ln, ln_in_place = Ln: [1.0, 3.0] => [0.0, 1.099];
        /// `ln(1 + x)`, which stays accurate near zero.
        ln_1p, ln_1p_in_place = Ln1p: [0.0, 2.0] => [0.0, 1.099];
        /// Logarithms to base 2.
        log2, log2_in_place = Log2: [8.0] => [3.0];
        /// Logarithms to base 10.
        log10, log10_in_place = Log10: [100.0] => [2.0];
        /// Sines of radians.
        sin, sin_in_place = Sin: [1.0] => [0.841];
        /// Cosines of radians.
        cos, cos_in_place = Cos: [1.0] => [0.540];
        /// Tangents of radians.
        tan, tan_in_place = Tan: [1.0] => [1.557];
        /// Arcsines, from -π/2 to π/2.
        asin, asin_in_place = Asin: [0.841] => [0.999];
        /// Arccosines, from 0 to π.
        acos, acos_in_place = Acos: [0.540] => [1.0];
        /// Arctangents, from -π/2 to π/2.
        atan, atan_in_place = Atan: [1.557] => [1.0];
        /// Hyperbolic sines.
        sinh, sinh_in_place = Sinh: [1.0] => [1.175];
        /// Hyperbolic cosines.
        cosh, cosh_in_place = Cosh: [1.0] => [1.543];
        /// Hyperbolic tangents.
        tanh, tanh_in_place = Tanh: [1.0] => [0.762];
        /// `1 / (1 + exp(-x))`.
        sigmoid, sigmoid_in_place = Sigmoid: [-900.0, 0.0, 900.0] => [0.0, 0.5, 1.0];
        /// Rounds down.
        floor, floor_in_place = Floor: [1.5, -1.5] => [1.0, -2.0];
        /// Rounds up.
        ceil, ceil_in_place = Ceil: [1.5, -1.5] => [2.0, -1.0];
        /// Rounds to the nearest whole number, and ties away from zero.
        round, round_in_place = Round: [2.5, -1.4] => [3.0, -1.0];
        /// Rounds towards zero.
        trunc, trunc_in_place = Trunc: [1.5, -1.5] => [1.0, -1.0];
    }
}
