//! Numbers that neither round nor overflow, and what a result may be beside them.
#![allow(clippy::suspicious_arithmetic_impl, reason = "exponents take other operators")]

use std::iter::Sum;
use std::ops::{Add, Div, Mul, Sub};

use num_bigint::BigInt;
use serrate::Number;
use serrate::num_traits::{Float, Signed, ToPrimitive, Zero};

/// `whole` times two to the power of `exponent`. `special` goes through the same arithmetic with
/// just each number's sign, and so says where infinities and NaN lead.
#[derive(Clone, Debug, Default)]
pub struct Exact {
    whole: BigInt,
    exponent: i64,
    special: f64,
}

/// Quotients, roots and long products keep this many bits, which is exact to any test's eye.
const PRECISION: u64 = 192;

impl Exact {
    pub fn of<T: Number>(value: T) -> Self {
        if !T::DTYPE.is_float() {
            return Self::finite(value.to_i128().unwrap().into(), 0);
        }
        let value = value.to_f64().unwrap();
        if !value.is_finite() {
            return Self { special: value, ..Self::default() };
        }
        let (digits, exponent, sign) = value.integer_decode();
        Self::finite((digits as i64 * i64::from(sign)).into(), exponent.into())
    }

    fn finite(whole: BigInt, exponent: i64) -> Self {
        Self { special: whole.signum().to_f64().unwrap(), whole, exponent }
    }

    fn or_special(special: f64, finite: impl FnOnce() -> Self) -> Self {
        if special.is_finite() { finite() } else { Self::of(special) }
    }

    pub fn is_finite(&self) -> bool {
        self.special.is_finite()
    }

    pub fn is_zero(&self) -> bool {
        self.special == 0.0
    }

    pub fn abs(&self) -> Self {
        Self { whole: self.whole.abs(), exponent: self.exponent, special: self.special.abs() }
    }

    pub fn sqrt(&self) -> Self {
        let shift = 2 * PRECISION as i64 + (self.exponent & 1);
        Self::or_special(self.special.sqrt(), || {
            Self::finite((&self.whole << shift).sqrt(), (self.exponent - shift) / 2).shortened()
        })
    }

    pub fn shortened(self) -> Self {
        let excess = self.whole.bits().saturating_sub(PRECISION);
        Self { whole: self.whole >> excess, exponent: self.exponent + excess as i64, ..self }
    }

    /// Whether it has no more than about this many bits before the point.
    fn is_below(&self, bits: i64) -> bool {
        self.whole.is_zero() || self.whole.bits() as i64 + self.exponent < bits
    }

    /// Brought within a range that no float leaves, so that sums with it stay short.
    fn tamed(&self) -> Self {
        let top = self.whole.bits() as i64 + self.exponent;
        Self { exponent: self.exponent + top.clamp(-1200, 1200) - top, ..self.clone() }
    }

    pub fn exceeds(&self, other: &Self) -> bool {
        (self - other).special > 0.0
    }

    /// An integer's value, if the type holds it.
    pub fn to_integer<T: Number>(&self) -> Option<T> {
        self.is_below(127).then(|| T::from((&self.whole << self.exponent).to_i128()?))?
    }
}

impl Add for &Exact {
    type Output = Exact;

    fn add(self, other: Self) -> Exact {
        Exact::or_special(self.special + other.special, || {
            match (self.is_zero(), other.is_zero()) {
                (true, _) => other.clone(),
                (_, true) => self.clone(),
                _ => {
                    let exponent = self.exponent.min(other.exponent);
                    let aligned = |number: &Exact| &number.whole << (number.exponent - exponent);
                    Exact::finite(aligned(self) + aligned(other), exponent)
                }
            }
        })
    }
}

impl Sub for &Exact {
    type Output = Exact;

    fn sub(self, other: Self) -> Exact {
        self.add(&Exact { whole: -&other.whole, exponent: other.exponent, special: -other.special })
    }
}

impl Mul for &Exact {
    type Output = Exact;

    fn mul(self, other: Self) -> Exact {
        let product = || Exact::finite(&self.whole * &other.whole, self.exponent + other.exponent);
        Exact::or_special(self.special * other.special, product)
    }
}

/// By a finite number.
impl Div for &Exact {
    type Output = Exact;

    fn div(self, other: Self) -> Exact {
        Exact::or_special(self.special / other.special, || {
            let (above, below) = (self.clone().shortened(), other.clone().shortened());
            let shift = 2 * PRECISION as i64;
            let exponent = above.exponent - shift - below.exponent;
            Exact::finite((above.whole << shift) / below.whole, exponent).shortened()
        })
    }
}

impl Sum for Exact {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), |sum, term| &sum + &term)
    }
}

/// A result, and how far from it one may be.
#[derive(Clone, Debug)]
pub struct Expected {
    pub value: Exact,
    slack: Exact,
}

impl Expected {
    /// Within a share of some size.
    pub fn near(value: Exact, share: f64, size: &Exact) -> Self {
        Self { value, slack: &size.abs().shortened() * &Exact::of(share) }
    }

    pub fn relative(value: Exact, share: f64) -> Self {
        let size = value.clone();
        Self::near(value, share, &size)
    }

    pub fn nan() -> Self {
        Self::relative(Exact::of(f64::NAN), 0.0)
    }

    /// Also allows the least two steps of the type, for subnormals.
    pub fn admits<T: serrate::Float>(&self, found: T) -> bool {
        let (special, found_wide) = (self.value.special, found.to_f64().unwrap());
        if !special.is_finite() || found.is_nan() {
            return found_wide == special || (found.is_nan() && special.is_nan());
        }
        let is_wild = !self.value.is_below(1200);
        let slack = if is_wild { Exact::default() } else { self.slack.tamed() };
        let slack = &slack
            + &(&Exact::of(T::min_positive_value()) * &Exact::of(T::epsilon() + T::epsilon()));
        let value = self.value.tamed();
        if found.is_infinite() {
            let towards = &value * &Exact::of(found_wide.signum());
            return (&towards + &slack).exceeds(&Exact::of(<T as Float>::max_value()));
        }
        !(&Exact::of(found) - &value).abs().exceeds(&slack)
    }

    /// For a message.
    pub fn rough(&self) -> String {
        let Exact { whole, exponent, special } = self.value.clone().shortened();
        let top = whole.bits() as i32;
        match special.is_finite() {
            true => format!(
                "{} * 2^{}",
                whole.to_f64().unwrap() / 2f64.powi(top),
                exponent + i64::from(top)
            ),
            false => special.to_string(),
        }
    }
}

#[test]
fn the_reference_tells_right_from_wrong() {
    let sum =
        |values: &[f64]| Expected::relative(values.iter().copied().map(Exact::of).sum(), 1e-11);
    let admitted = |expected: Expected| {
        [1.5e308, 1.6e308, f64::INFINITY, f64::NAN].map(|found| expected.admits(found))
    };
    assert_eq!(admitted(sum(&[1.5e308, 1.5e308, -1.5e308])), [true, false, false, false]);
    assert_eq!(admitted(sum(&[1.5e308, 1.5e308])), [false, false, true, false]);
    assert_eq!(admitted(sum(&[-1.5e308, -1.5e308])), [false; 4]);
    assert_eq!(admitted(sum(&[f64::INFINITY, f64::NEG_INFINITY])), [false, false, false, true]);
    assert!(!sum(&[3e-320]).admits(0.0) && sum(&[3e-320]).admits(0f32));
}
