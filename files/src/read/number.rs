//! Parsing and arithmetic that report a number which does not fit, where a cast would change it.

use serrate::{Number, num_traits};

use super::Values;

/// A type that a file can be read as.
pub trait Element: Number + Default {
    /// `None` if `word` is no number or does not fit. Floats round, but never up to infinity.
    fn parse(word: &[u8]) -> Option<Self>;
    /// The number that `text` starts with, and what follows it. `None` unless it is plainly one
    /// that needs no checks: far from any limit, and exact as an `f64` if it is whole.
    fn parse_plain(text: &[u8]) -> Option<(Self, &[u8])>;
    /// As `parse`, for a number of another type.
    fn from_number(number: impl Number) -> Option<Self>;
    fn checked_sum(self, other: Self) -> Option<Self>;
    fn checked_negation(self) -> Option<Self>;
    fn into_values(items: Vec<Self>) -> Values;
}

macro_rules! integer_element {
    ($type:ident $variant:ident) => {
        impl Element for $type {
            fn parse(word: &[u8]) -> Option<Self> {
                integer(word).or_else(|| whole_decimal(word))?.try_into().ok()
            }
            #[inline(always)]
            fn parse_plain(text: &[u8]) -> Option<(Self, &[u8])> {
                let is_negative = text.first() == Some(&b'-');
                let (magnitude, rest) = plain_digits(&text[usize::from(is_negative)..])?;
                // `-0` is not plain, since it has a sign to keep if the type widens to a float.
                let value =
                    if is_negative { (magnitude > 0).then_some(-magnitude)? } else { magnitude };
                Some((value.try_into().ok()?, rest))
            }
            fn from_number(number: impl Number) -> Option<Self> {
                num_traits::cast(number)
                    .filter(|_| number.to_f64().is_some_and(|n| n.fract() == 0.0))
            }
            fn checked_sum(self, other: Self) -> Option<Self> {
                self.checked_add(other)
            }
            fn checked_negation(self) -> Option<Self> {
                self.checked_neg()
            }
            fn into_values(items: Vec<Self>) -> Values {
                Values::$variant(items)
            }
        }
    };
}

macro_rules! float_element {
    ($type:ident $variant:ident) => {
        impl Element for $type {
            fn parse(word: &[u8]) -> Option<Self> {
                let value: Self = fast_float2::parse(word).ok()?;
                (value.is_finite() || !word.iter().any(u8::is_ascii_digit)).then_some(value)
            }
            #[inline(always)]
            fn parse_plain(text: &[u8]) -> Option<(Self, &[u8])> {
                let (value, length) = fast_float2::parse_partial::<Self, _>(text).ok()?;
                // A zero that is written at length may be a number too small for the type.
                let is_plain = value.abs() < 1e15 && (value != 0.0 || length < "1e-400".len());
                is_plain.then(|| (value, &text[length..]))
            }
            fn from_number(number: impl Number) -> Option<Self> {
                let value: Self = num_traits::cast(number)?;
                (value.is_finite() || !number.to_f64()?.is_finite()).then_some(value)
            }
            fn checked_sum(self, other: Self) -> Option<Self> {
                let sum = self + other;
                (sum.is_finite() || !self.is_finite() || !other.is_finite()).then_some(sum)
            }
            fn checked_negation(self) -> Option<Self> {
                Some(-self)
            }
            fn into_values(items: Vec<Self>) -> Values {
                Values::$variant(items)
            }
        }
    };
}

macro_rules! elements {
    (@$type:ident $variant:ident Float) => { float_element!($type $variant); };
    (@$type:ident $variant:ident $integer:tt) => { integer_element!($type $variant); };
    ($($type:ident $variant:ident $class:tt $bits:literal,)*) => { $(elements!(@$type $variant $class);)* };
}
serrate::for_each_dtype!(primitive: elements);

/// Whether `word` is a number of any size, `nan` and `inf` included.
pub fn is_number(word: &[u8]) -> bool {
    fast_float2::parse::<f64, _>(word).is_ok()
}

pub fn is_digits(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

pub fn without_sign(word: &[u8]) -> &[u8] {
    match word {
        [b'-' | b'+', rest @ ..] => rest,
        _ => word,
    }
}

/// The value of the first digits of `text`, at most 15 of them, and what follows.
#[inline(always)]
pub fn plain_digits(text: &[u8]) -> Option<(i64, &[u8])> {
    let (mut value, mut length) = (0, 0);
    for byte in &text[..text.len().min(15)] {
        let digit @ 0..10 = byte.wrapping_sub(b'0') else { break };
        value = value * 10 + i64::from(digit);
        length += 1;
    }
    (length > 0).then(|| (value, &text[length..]))
}

/// The value of a sign and digits, if the digits fit 64 bits.
#[inline]
pub fn integer(word: &[u8]) -> Option<i128> {
    let digits = without_sign(word);
    let magnitude = i128::from(digits.iter().try_fold(0, append_digit)?);
    (!digits.is_empty()).then(|| if word[0] == b'-' { -magnitude } else { magnitude })
}

/// The value of a whole number written like `3.0` or `1e3`, if it fits 64 bits.
///
/// It works on the digits, since a float would round `9007199254740993.0`.
pub fn whole_decimal(word: &[u8]) -> Option<i128> {
    f64::parse(word)?;
    let (mantissa, exponent) = mantissa_and_exponent(word);
    let whole_digits = mantissa.iter().take_while(|&&byte| byte != b'.').count();
    let point = usize::try_from((whole_digits as i128 + integer(exponent)?).max(0)).ok()?;

    let mut digits = mantissa.iter().filter(|&&byte| byte != b'.');
    // Twenty zeros are enough to overflow any number but zero.
    let magnitude = digits.by_ref().chain(&[b'0'; 20]).take(point).try_fold(0, append_digit)?;
    let sign = if word[0] == b'-' { -1 } else { 1 };
    digits.all(|&digit| digit == b'0').then_some(sign * i128::from(magnitude))
}

/// Whether the number `word` is zero as written, and not just too small for a float.
pub fn is_zero(word: &[u8]) -> bool {
    mantissa_and_exponent(word).0.iter().all(|byte| b"0.".contains(byte))
}

fn mantissa_and_exponent(word: &[u8]) -> (&[u8], &[u8]) {
    let mut parts = without_sign(word).split(|byte| byte.eq_ignore_ascii_case(&b'e'));
    (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"0"))
}

fn append_digit(value: u64, byte: &u8) -> Option<u64> {
    let digit = byte.is_ascii_digit().then(|| u64::from(byte - b'0'))?;
    value.checked_mul(10)?.checked_add(digit)
}
