//! Argument reduction, which brings a value near to where its series starts, and the series' terms.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

/// Adding this rounds to a whole number, and leaves that in the low bits.
pub const ROUNDER: f64 = (3u64 << 51) as f64;

/// Below this, an angle's whole turns are taken off exactly enough.
pub const GREATEST_ANGLE: f64 = (1 << 19) as f64;

pub const INVERSE_FACTORIALS: [f64; 20] = {
    let (mut all, mut factorial, mut n) = ([1.0; 20], 1.0, 1);
    while n < all.len() {
        factorial *= n as f64;
        all[n] = 1.0 / factorial;
        n += 1;
    }
    all
};

/// The sum of `coefficient(k) * x^k`.
#[inline(always)]
pub fn polynomial<const TERMS: usize>(x: f64, coefficient: impl Fn(usize) -> f64) -> f64 {
    let mut sum = coefficient(TERMS - 1);
    for k in (0..TERMS - 1).rev() {
        sum = sum.mul_add(x, coefficient(k));
    }
    sum
}

#[inline(always)]
pub fn inverse_odd(k: usize) -> f64 {
    1.0 / (2 * k + 1) as f64
}

#[inline(always)]
pub fn only_if(is_in_range: bool, result: f64) -> f64 {
    if is_in_range { result } else { f64::NAN }
}

/// Two to the power of a whole number that has had `ROUNDER` added.
#[inline(always)]
pub fn power_of_two(rounded: f64) -> f64 {
    f64::from_bits((rounded.to_bits() << 52).wrapping_add(1f64.to_bits()))
}

/// A positive, normal `x` as a power of two, and a factor that is within the root of two of 1.
#[inline(always)]
pub fn power_and_factor(x: f64) -> (f64, f64) {
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let power = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
    (power, f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(1f64.to_bits())))
}

/// The direction of `(x, |y|)`, as so many eighths of a turn, plus or minus a small angle.
pub struct Direction {
    pub eighths: f64,
    pub sign: f64,
    /// The small angle's tangent is the sum of the first two over the sum of the others. The greater
    /// of each two comes first, unless it is zero.
    pub tangent: [[f64; 2]; 2],
}

impl Direction {
    #[inline(always)]
    pub fn of(y: f64, x: f64) -> Self {
        let is_steep = y.abs() > x.abs();
        let (short, long) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
        let (eighths, tangent) = if short > long * (SQRT_2 - 1.0) {
            (1.0, [[-long, short], [long, short]])
        } else {
            (0.0, [[0.0, short], [long, 0.0]])
        };
        let (eighths, sign) = if is_steep { (2.0 - eighths, -1.0) } else { (eighths, 1.0) };
        let (eighths, sign) = if x < 0.0 { (4.0 - eighths, -sign) } else { (eighths, sign) };
        Self { eighths, sign, tangent }
    }
}
