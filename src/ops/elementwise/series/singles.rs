//! Series for `f32`, which are worked out in `f64` and off by under 10^-9 before they are rounded.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_4, LN_2, LOG2_E, LOG10_E, PI};

use super::reduce::*;

/// What rounding took off pi.
const PI_LOW: f64 = 1.2246467991473532e-16;

/// The sine of an angle that is `ahead` half turns further on.
#[inline(always)]
fn sine(angle: f32, ahead: f64) -> f64 {
    let angle = f64::from(angle);
    let rounded = angle.mul_add(FRAC_1_PI, ahead) + ROUNDER;
    let half_turns = (rounded - ROUNDER) - ahead;
    let rest = (-half_turns).mul_add(PI_LOW, (-half_turns).mul_add(PI, angle));
    let sine = rest * polynomial::<8>(-rest * rest, |k| INVERSE_FACTORIALS[2 * k + 1]);
    only_if(angle.abs() < GREATEST_ANGLE, f64::from_bits(sine.to_bits() ^ rounded.to_bits() << 63))
}

#[inline(always)]
fn exponential(power: impl Into<f64>) -> f64 {
    let power = power.into().clamp(-200.0, 200.0);
    let rounded = power.mul_add(LOG2_E, ROUNDER);
    let rest = (rounded - ROUNDER).mul_add(-LN_2, power);
    polynomial::<9>(rest, |k| INVERSE_FACTORIALS[k]) * power_of_two(rounded)
}

#[inline(always)]
fn logarithm(x: f64) -> f64 {
    let (power, factor) = power_and_factor(x);
    let ratio = (factor - 1.0) / (factor + 1.0);
    let of_factor = ratio * polynomial::<7>(ratio * ratio, |k| 2.0 * inverse_odd(k));
    only_if(x > 0.0 && x < f64::INFINITY, power.mul_add(LN_2, of_factor))
}

#[inline(always)]
fn direction(y: f64, x: f64) -> f32 {
    let Direction { eighths, sign, tangent: [[a, b], [c, d]] } = Direction::of(y, x);
    let tangent = sign * (a + b) / (c + d);
    let terms = polynomial::<10>(-tangent * tangent, inverse_odd);
    (tangent.mul_add(terms, eighths * FRAC_PI_4) as f32).copysign(y as f32)
}

/// The other side of a right triangle whose hypotenuse is 1.
#[inline(always)]
fn other_side(side: f32) -> f64 {
    f64::from(side).mul_add(-f64::from(side), 1.0).sqrt()
}

/// Below this, adding 1 would lose bits, and the term in its square is below the last.
const NEAR_ZERO: f32 = 1e-8;

#[inline(always)]
pub fn sin(angle: f32) -> f32 {
    sine(angle, 0.0) as f32
}

#[inline(always)]
pub fn cos(angle: f32) -> f32 {
    sine(angle, 0.5) as f32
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

#[inline(always)]
pub fn powf(x: f32, power: f32) -> f32 {
    exponential(logarithm(x.into()) * f64::from(power)) as f32
}

#[inline(always)]
pub fn tan(angle: f32) -> f32 {
    (sine(angle, 0.0) / sine(angle, 0.5)) as f32
}

#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    direction(y.into(), x.into())
}

#[inline(always)]
pub fn atan(x: f32) -> f32 {
    direction(x.into(), 1.0)
}

#[inline(always)]
pub fn asin(x: f32) -> f32 {
    direction(x.into(), other_side(x))
}

#[inline(always)]
pub fn acos(x: f32) -> f32 {
    direction(other_side(x), x.into())
}

#[inline(always)]
pub fn hypot(x: f32, y: f32) -> f32 {
    let (x, y) = (f64::from(x), f64::from(y));
    x.mul_add(x, y * y).sqrt() as f32
}
