//! Floats of a wider range than an `f64`'s. The twin of `kernels/arithmetic/scaled.cuh`.

use std::ops::{Add, Mul};

const BIAS: i64 = 1023;
const FRACTION_BITS: u32 = 52;

/// The exponent is in the normal range.
#[inline]
pub const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + BIAS) as u64) << FRACTION_BITS)
}

/// For a result that cannot pass the greatest `f64`, but that rounding might carry there.
pub fn kept_finite(value: f64) -> f64 {
    value.clamp(f64::MIN, f64::MAX)
}

/// `value` times two to the power of `exponent`.
#[derive(Clone, Copy)]
pub struct Scaled {
    pub value: f64,
    pub exponent: i64,
}

impl Scaled {
    /// Any number of values can be added at this exponent.
    pub const SUM_EXPONENT: i64 = 128;

    #[inline]
    pub const fn new(value: f64) -> Self {
        Self { value, exponent: 0 }
    }

    /// A sum, where `add_up` scales each term by what it is given.
    #[inline(always)]
    pub fn sum(add_up: impl Fn(f64) -> f64) -> Self {
        match add_up(1.0) {
            sum if sum.is_finite() => Self::new(sum),
            _ => Self {
                value: add_up(power_of_two(-Self::SUM_EXPONENT)),
                exponent: Self::SUM_EXPONENT,
            },
        }
    }

    /// The same number with a value from 1 to 2, unless it is zero or not finite.
    #[inline]
    pub fn normalized(self) -> Self {
        let Self { value, exponent } = self;
        if value.is_normal() {
            let own = (value.abs().to_bits() >> FRACTION_BITS) as i64 - BIAS;
            let value = f64::from_bits(value.to_bits().wrapping_sub((own << FRACTION_BITS) as u64));
            return Self { value, exponent: exponent + own };
        }
        if value.is_subnormal() { self.lifted() } else { self }
    }

    /// As [`normalized`](Self::normalized), with no branch, for a value that is not subnormal.
    #[inline(always)]
    pub fn split(value: f64) -> Self {
        let power = value.to_bits() & f64::INFINITY.to_bits();
        let is_normal = (value.abs() > 0.0) & (value.abs() < f64::INFINITY);
        let shift = if is_normal { power ^ 1f64.to_bits() } else { 0 };
        Self {
            value: f64::from_bits(value.to_bits() ^ shift),
            exponent: (power >> FRACTION_BITS) as i64 - BIAS,
        }
    }

    /// By integers, since arithmetic on a subnormal is slow.
    #[inline]
    fn lifted(self) -> Self {
        let units = self.value.abs().to_bits() as i64 as f64;
        let Self { value, exponent } = Self::split(units.copysign(self.value));
        Self { value, exponent: self.exponent + exponent - 1074 }
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.exponent {
            0 => self.value,
            exponent
                if exponent + Self::split(self.value).exponent < -1080
                    && self.value.is_finite() =>
            {
                0f64.copysign(self.value)
            }
            // Each step goes the same way, so none overflows or vanishes before the result does.
            exponent => {
                let whole = exponent.clamp(-2400, 2400);
                let step = power_of_two(whole / 3);
                self.value * power_of_two(whole - whole / 3 * 2) * step * step
            }
        }
    }
}

impl Mul for Scaled {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let value = self.value * other.value;
        if (f64::MIN_POSITIVE..=f64::MAX).contains(&value.abs()) {
            return Self { value, exponent: self.exponent + other.exponent };
        }
        std::hint::cold_path();
        let (a, b) = (self.normalized(), other.normalized());
        Self { value: a.value * b.value, exponent: a.exponent + b.exponent }
    }
}

impl Add for Scaled {
    type Output = Self;

    #[allow(clippy::suspicious_arithmetic_impl, reason = "exponents are aligned by subtracting")]
    fn add(self, other: Self) -> Self {
        let terms = [self, other].map(Self::normalized);
        let nonzero = terms.iter().filter(|term| term.value != 0.0);
        let exponent = nonzero.map(|term| term.exponent).max().unwrap_or(0);
        let [a, b] = terms.map(|term| Self { exponent: term.exponent - exponent, ..term }.to_f64());
        Self { value: a + b, exponent }
    }
}
