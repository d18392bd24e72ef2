//! The commonest long functions of `f32`s, for the CPU. They have no branches, and so work on several
//! values at once, which the C library's cannot. Their `f64` series are off by under 10^-10.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E, PI};

/// Below this, an angle's whole turns are taken off exactly enough.
pub const GREATEST_ANGLE: f32 = (1 << 19) as f32;

/// Adding this rounds to a whole number, and leaves that in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// Pi's first 32 bits, so that their multiples are exact, and the rest.
const PI_HIGH: f64 = f64::from_bits(PI.to_bits() >> 21 << 21);
const PI_LOW: f64 = (PI - PI_HIGH) + 1.2246467991473532e-16;

const INVERSE_FACTORIALS: [f64; 18] = {
    let (mut all, mut n) = ([1.0; 18], 1);
    while n < all.len() {
        all[n] = all[n - 1] / n as f64;
        n += 1;
    }
    all
};

/// The sine of an angle that is `ahead` half turns further on.
#[inline(always)]
fn sine(angle: f32, ahead: f64) -> f32 {
    let rounded = f64::from(angle) * PI.recip() + ahead + ROUNDER;
    let half_turns = (rounded - ROUNDER) - ahead;
    let rest = (f64::from(angle) - half_turns * PI_HIGH) - half_turns * PI_LOW;
    let terms =
        (0..9).rev().fold(0.0, |sum, k| INVERSE_FACTORIALS[2 * k + 1] - sum * (rest * rest));
    f64::from_bits((rest * terms).to_bits() ^ rounded.to_bits() << 63) as f32
}

#[inline(always)]
fn exponential(power: impl Into<f64>) -> f64 {
    let power = power.into().clamp(-200.0, 200.0);
    let rounded = power * LN_2.recip() + ROUNDER;
    let rest = power - (rounded - ROUNDER) * LN_2;
    let terms = (0..12).rev().fold(0.0, |sum, k| INVERSE_FACTORIALS[k] + sum * rest);
    terms * f64::from_bits((rounded.to_bits() << 52).wrapping_add(1f64.to_bits()))
}

#[inline(always)]
fn logarithm(x: f64) -> f64 {
    // `x` is a power of two times a factor that is within the root of two of 1.
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let power = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
    let factor =
        f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(1f64.to_bits()));
    let ratio = (factor - 1.0) / (factor + 1.0);
    let terms = (0..7).rev().fold(0.0, |sum, k| 2.0 / f64::from(2 * k + 1) + sum * (ratio * ratio));
    let at_edges = if x == 0.0 {
        f64::NEG_INFINITY
    } else if x < 0.0 {
        f64::NAN
    } else {
        x
    };
    if x > 0.0 && x < f64::INFINITY { power * LN_2 + ratio * terms } else { at_edges }
}

/// Below this, adding 1 would lose bits, and the term in its square is below the last.
const NEAR_ZERO: f32 = 1e-8;

#[inline(always)]
pub fn sin(angle: f32) -> f32 {
    sine(angle, 0.0)
}

#[inline(always)]
pub fn cos(angle: f32) -> f32 {
    sine(angle, 0.5)
}

#[inline(always)]
pub fn exp(power: f32) -> f32 {
    exponential(power) as f32
}

#[inline(always)]
pub fn exp2(power: f32) -> f32 {
    exponential(f64::from(power) * LN_2) as f32
}

#[inline(always)]
pub fn sinh(x: f32) -> f32 {
    let grown = exponential(x);
    // The difference would cancel, and the next term is below the last bit.
    if x.abs() < 2e-4 { x } else { (0.5 * (grown - grown.recip())) as f32 }
}

#[inline(always)]
pub fn cosh(x: f32) -> f32 {
    let grown = exponential(x);
    (0.5 * (grown + grown.recip())) as f32
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    let grown = exponential(2.0 * x);
    if x.abs() < 2e-4 { x } else { ((grown - 1.0) / (grown + 1.0)) as f32 }
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    (1.0 + exponential(-x)).recip() as f32
}

#[inline(always)]
pub fn exp_m1(x: f32) -> f32 {
    if x.abs() < NEAR_ZERO { x } else { (exponential(x) - 1.0) as f32 }
}

#[inline(always)]
pub fn ln(x: f32) -> f32 {
    logarithm(x.into()) as f32
}

#[inline(always)]
pub fn ln_1p(x: f32) -> f32 {
    if x.abs() < NEAR_ZERO { x } else { logarithm(1.0 + f64::from(x)) as f32 }
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    (logarithm(x.into()) * LOG2_E) as f32
}

#[inline(always)]
pub fn log10(x: f32) -> f32 {
    (logarithm(x.into()) * LOG10_E) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_within_a_bit_of_the_wider_function() {
        let check = |ours: fn(f32) -> f32, wider: fn(f64) -> f64, limit: f32| {
            let special = [0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
            let near_zeros = (1..30_000).map(|k| (f64::from(k * 11) * PI / 2.0) as f32);
            let all =
                (0..u32::MAX).step_by(40_009).map(f32::from_bits).chain(special).chain(near_zeros);
            for x in all.filter(|x| x.is_nan() || x.abs() <= limit) {
                let (found, expected) = (ours(x), wider(x.into()) as f32);
                let is_close = found.to_bits().abs_diff(expected.to_bits()) <= 1;
                assert!(is_close || found.is_nan() && expected.is_nan(), "{x:e} gives {found:e}");
            }
        };
        check(sin, f64::sin, GREATEST_ANGLE);
        check(cos, f64::cos, GREATEST_ANGLE);
        check(exp, f64::exp, f32::INFINITY);
        check(exp2, f64::exp2, f32::INFINITY);
        check(sinh, f64::sinh, f32::INFINITY);
        check(cosh, f64::cosh, f32::INFINITY);
        check(tanh, f64::tanh, f32::INFINITY);
        check(sigmoid, |x| (1.0 + (-x).exp()).recip(), f32::INFINITY);
        check(exp_m1, f64::exp_m1, f32::INFINITY);
        check(ln, f64::ln, f32::INFINITY);
        check(ln_1p, f64::ln_1p, f32::INFINITY);
        check(log2, f64::log2, f32::INFINITY);
        check(log10, f64::log10, f32::INFINITY);
    }
}
