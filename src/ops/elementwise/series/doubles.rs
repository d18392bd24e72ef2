//! Series for `f64`. Their leading terms are pairs, so results are within 2 units in the last place,
//! and a power or a logarithm that is a small whole number is exact.

use std::f64::consts;

use super::pair::Pair;
use super::reduce::*;

const LN_2: Pair = Pair(consts::LN_2, 2.3190468138462996e-17);
const LOG2_E: Pair = Pair(consts::LOG2_E, 2.0355273740931033e-17);
const LOG10_E: Pair = Pair(consts::LOG10_E, 1.098319650216765e-17);
const TWO_THIRDS: Pair = Pair(2.0 / 3.0, 3.700743415417188e-17);
const QUARTER_TURN: [f64; 3] = [consts::FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
/// The exponential of this, and of its negative, is a normal number.
const GREATEST_POWER: f64 = 700.0;
/// Products of two numbers within this range lose no bits.
const MODEST: std::ops::Range<f64> = 1e-140..1e140;

/// `e^power`, as a power of two times `1 + rest`.
#[inline(always)]
fn exponential_parts(power: Pair) -> (f64, Pair) {
    let rounded = power.0.mul_add(LOG2_E.0, ROUNDER);
    let doublings = rounded - ROUNDER;
    let (x, low) = (doublings.mul_add(-LN_2.0, power.0), doublings.mul_add(-LN_2.1, power.1));
    let later_terms = x * x * polynomial::<13>(x, |k| INVERSE_FACTORIALS[k + 2]);
    let scale = only_if(power.0.abs() < GREATEST_POWER, power_of_two(rounded));
    (scale, Pair(x, low.mul_add(1.0 + x + later_terms, later_terms)))
}

#[inline(always)]
fn exponential(power: Pair) -> f64 {
    let (scale, rest) = exponential_parts(power);
    scale * rest.added_to(1.0).rounded()
}

#[inline(always)]
fn exponential_less_one(power: f64) -> Pair {
    let (scale, rest) = exponential_parts(Pair(power, 0.0));
    Pair(scale * rest.0, scale * rest.1).added_to(scale - 1.0).normalized()
}

/// With a second term that is a pair too, it has the ten more bits that a power needs.
#[inline(always)]
fn logarithm<const FOR_POWER: bool>(x: f64) -> Pair {
    let (power, factor) = power_and_factor(x);
    // That of the factor is twice the inverse hyperbolic tangent of this ratio.
    let Pair(ratio, low) = Pair(factor - 1.0, 0.0).over(Pair::sum(2.0, factor - 1.0));
    let square = Pair::product(ratio, ratio);
    let cube = square.scaled(ratio);
    let of_factor = if FOR_POWER {
        let later_terms =
            cube.0 * square.0 * polynomial::<10>(square.0, |k| 2.0 * inverse_odd(k + 2));
        let slope = polynomial::<3>(square.0, |_| 2.0);
        cube.times(TWO_THIRDS).added_to(2.0 * ratio).plus_small(low.mul_add(slope, later_terms))
    } else {
        let terms = polynomial::<10>(square.0, |k| 2.0 * inverse_odd(k + 1));
        Pair(2.0 * ratio, cube.0.mul_add(terms, 2.0 * low))
    };
    let of_power = LN_2.scaled(only_if((f64::MIN_POSITIVE..f64::INFINITY).contains(&x), power));
    of_factor.added_to(of_power.0).plus_small(of_power.1).normalized()
}

/// The sine and the cosine.
#[inline(always)]
fn circular(angle: f64) -> [Pair; 2] {
    let rounded = angle.mul_add(consts::FRAC_2_PI, ROUNDER);
    let quarters = rounded - ROUNDER;
    let high = only_if(angle.abs() < GREATEST_ANGLE, quarters.mul_add(-QUARTER_TURN[0], angle));
    let excess = Pair(QUARTER_TURN[1], QUARTER_TURN[2]).scaled(-quarters);
    let Pair(x, low) = excess.added_to(high).normalized();
    let square = Pair::product(x, x);
    let odd = -x * square.0 * polynomial::<8>(-square.0, |k| INVERSE_FACTORIALS[2 * k + 3]);
    let even = square.0 * square.0 * polynomial::<7>(-square.0, |k| INVERSE_FACTORIALS[2 * k + 4]);
    let sine = Pair::sum(x, odd + low);
    let cosine = Pair(-0.5 * square.0, even - x.mul_add(low, 0.5 * square.1)).added_to(1.0);

    let negated = |Pair(high, low)| Pair(-high, -low);
    let [sine, cosine] =
        if rounded.to_bits() & 1 == 0 { [sine, cosine] } else { [cosine, negated(sine)] };
    if rounded.to_bits() & 2 == 0 { [sine, cosine] } else { [negated(sine), negated(cosine)] }
}

/// Sums lose the sign of a zero.
#[inline(always)]
fn keeping_zeros(x: f64, result: f64) -> f64 {
    if x == 0.0 { x } else { result }
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    exponential(Pair(x, 0.0))
}

#[inline(always)]
pub fn exp2(x: f64) -> f64 {
    exponential(LN_2.scaled(x))
}

#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    keeping_zeros(x, exponential_less_one(x).0)
}

#[inline(always)]
pub fn powf(x: f64, power: f64) -> f64 {
    exponential(logarithm::<true>(x).scaled(power))
}

#[inline(always)]
pub fn sigmoid(x: f64) -> f64 {
    (1.0 + exp(-x)).recip()
}

#[inline(always)]
pub fn sinh(x: f64) -> f64 {
    let gain = exponential_less_one(x.abs());
    (0.5 * (gain.0 + (gain.0 / (gain.0 + 1.0) + gain.1))).copysign(x)
}

#[inline(always)]
pub fn cosh(x: f64) -> f64 {
    let grown = exp(x.abs());
    0.5 * (grown + grown.recip())
}

#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    let gain = exponential_less_one(2.0 * x.abs().clamp(0.0, 20.0));
    gain.over(gain.added_to(2.0)).rounded().copysign(x)
}

#[inline(always)]
pub fn ln(x: f64) -> f64 {
    logarithm::<false>(x).0
}

#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let Pair(sum, lost) = if x < 1.0 { Pair::sum(1.0, x) } else { Pair::sum(x, 1.0) };
    keeping_zeros(x, logarithm::<false>(sum).plus_small(lost / sum).rounded())
}

#[inline(always)]
pub fn log2(x: f64) -> f64 {
    logarithm::<false>(x).times(LOG2_E).rounded()
}

#[inline(always)]
pub fn log10(x: f64) -> f64 {
    logarithm::<false>(x).times(LOG10_E).rounded()
}

#[inline(always)]
pub fn sin(angle: f64) -> f64 {
    keeping_zeros(angle, circular(angle)[0].rounded())
}

#[inline(always)]
pub fn cos(angle: f64) -> f64 {
    circular(angle)[1].rounded()
}

#[inline(always)]
pub fn tan(angle: f64) -> f64 {
    let [sine, cosine] = circular(angle);
    keeping_zeros(angle, sine.normalized().over(cosine.normalized()).rounded())
}

#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    let Direction { eighths, sign, tangent: [[a, b], [c, d]] } = Direction::of(y, x);
    let Pair(tangent, low) = Pair::sum(a, b).over(Pair::sum(c, d));
    let square = tangent * tangent;
    let later_terms = -tangent * square * polynomial::<20>(-square, |k| inverse_odd(k + 1));
    let rest = Pair(sign * tangent, sign * (later_terms + low.mul_add(-square, low)));
    let whole = Pair(QUARTER_TURN[0], QUARTER_TURN[1]).scaled(0.5 * eighths);
    only_if(MODEST.contains(&c), rest.added_to(whole.0).plus_small(whole.1).rounded().copysign(y))
}

#[inline(always)]
pub fn atan(x: f64) -> f64 {
    atan2(x, 1.0)
}

#[inline(always)]
pub fn asin(x: f64) -> f64 {
    atan2(x, x.mul_add(-x, 1.0).sqrt())
}

#[inline(always)]
pub fn acos(x: f64) -> f64 {
    atan2(x.mul_add(-x, 1.0).sqrt(), x)
}

#[inline(always)]
pub fn hypot(x: f64, y: f64) -> f64 {
    let length = x.mul_add(x, y * y).sqrt();
    only_if(MODEST.contains(&length), length)
}
