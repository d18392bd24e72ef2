//! Collects numbers in the type that was asked for, or else in one that holds them all.

use std::mem::take;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use serrate::num_traits::One;

use super::lines::{Place, quote};
use super::number::{self, Element};
use super::{DType, Values, memory};

/// What a file says that its numbers are.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Nothing,
    Integers,
    Reals,
}

/// The numbers read so far. With no type asked for, they widen from `i64` to `u64` or `f64`.
pub struct Collector {
    values: Values,
    type_was_asked_for: bool,
    declared: Declared,
    /// The first integer that `f64` would round, which rules out widening to it.
    beyond_f64: Option<(i128, Place)>,
    /// Which values were written `-0`, and so get their sign back on widening to `f64`.
    negative_zeros: Vec<usize>,
}

impl Collector {
    pub fn new(dtype: Option<DType>, declared: Declared) -> Self {
        let narrowest = if declared == Declared::Reals { DType::F64 } else { DType::I64 };
        let values = Values::empty(dtype.unwrap_or(narrowest));
        Self {
            values,
            type_was_asked_for: dtype.is_some(),
            declared,
            beyond_f64: None,
            negative_zeros: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        with_values!(&self.values, items => items.len())
    }

    pub fn finish(mut self) -> Values {
        with_values!(&mut self.values, items => items.shrink_to_fit());
        self.values
    }

    /// Appends the values of a matrix that is only a pattern.
    pub fn push_ones(&mut self, count: usize) -> Result<()> {
        with_values!(&mut self.values, items => {
            memory::reserve(items, count)?;
            items.resize(items.len() + count, One::one());
        });
        Ok(())
    }

    /// The fast way, for most numbers: takes the one that `text` starts with, and gives what follows.
    /// It takes nothing unless the number is plain, and `text` ends there or has a byte that `ends` it.
    #[inline]
    pub fn push_plain<'a>(
        &mut self,
        text: &'a [u8],
        ends: impl Fn(u8) -> bool,
    ) -> Option<&'a [u8]> {
        with_values!(&mut self.values, items => {
            let (value, rest) = Element::parse_plain(text)?;
            // Growing may fail, so it is left to `push`.
            let fits = rest.first().is_none_or(|&byte| ends(byte)) && items.len() < items.capacity();
            fits.then(|| {
                items.push(value);
                rest
            })
        })
    }

    #[inline]
    pub fn push(&mut self, word: &[u8], place: Place) -> Result<()> {
        match self.push_plain(word, |_| false) {
            Some(_) => Ok(()),
            None => self.push_with_checks(word, place),
        }
    }

    #[inline(never)]
    fn push_with_checks(&mut self, word: &[u8], place: Place) -> Result<()> {
        if self.type_was_asked_for {
            with_values!(&mut self.values, items => push_as(items, word))
        } else if let Some(integer) =
            number::integer(word).filter(|_| self.declared != Declared::Reals)
        {
            self.push_integer(integer, word, place)
        } else {
            self.push_decimal(word, place)
        }
        .context(place)
    }

    fn push_integer(&mut self, integer: i128, word: &[u8], place: Place) -> Result<()> {
        if integer.unsigned_abs() > 1 << f64::MANTISSA_DIGITS && integer as f64 as i128 != integer {
            self.beyond_f64.get_or_insert((integer, place));
        }
        if integer == 0 && word[0] == b'-' && !matches!(self.values, Values::F64(_)) {
            let index = self.len();
            memory::push(&mut self.negative_zeros, index)?;
        }
        match (&mut self.values, i64::try_from(integer), u64::try_from(integer)) {
            (Values::I64(items), Ok(signed), _) => memory::push(items, signed),
            (Values::U64(items), _, Ok(unsigned)) => memory::push(items, unsigned),
            (Values::I64(items), _, Ok(_)) if items.iter().all(|&item| item >= 0) => {
                self.values = Values::U64(take(items).into_iter().map(|n| n as u64).collect());
                self.push_integer(integer, word, place)
            }
            (_, Err(_), Err(_)) => Err(beyond_64_bits(word)),
            // Parsed again to keep the sign of `-0`.
            (Values::F64(_), ..) => push_as(self.widen_to_f64()?, word),
            // Floats might hold each of them, but would round their sums.
            _ => bail!(
                "no integer type holds both negative numbers and those above {}; \
                 pass --dtype f64 to round them",
                i64::MAX
            ),
        }
    }

    fn push_decimal(&mut self, word: &[u8], place: Place) -> Result<()> {
        let Some(value) = f64::parse(word) else { return Err(misfit::<f64>(word)) };
        if self.declared != Declared::Reals && number::is_digits(number::without_sign(word)) {
            return Err(beyond_64_bits(word));
        }
        if self.declared == Declared::Integers {
            let Some(integer) = number::whole_decimal(word) else {
                bail!(
                    "{} is not a 64-bit integer, but the file declares integers; \
                     pass --dtype f64 to read it anyway",
                    quote(word)
                );
            };
            return self.push_integer(integer, word, place);
        }
        ensure!(
            value != 0.0 || number::is_zero(word),
            "{} is too small for f64; pass --dtype f64 to round it to zero",
            quote(word)
        );
        memory::push(self.widen_to_f64()?, value)
    }

    fn widen_to_f64(&mut self) -> Result<&mut Vec<f64>> {
        if let Some((integer, place)) = self.beyond_f64 {
            bail!(
                "no type holds both {integer} ({place}) and the other numbers exactly; \
                 pass --dtype f64 to round it"
            );
        }
        let widened: Option<Vec<_>> = match &mut self.values {
            Values::I64(items) => Some(take(items).into_iter().map(|n| n as f64).collect()),
            Values::U64(items) => Some(take(items).into_iter().map(|n| n as f64).collect()),
            _ => None,
        };
        if let Some(mut items) = widened {
            self.negative_zeros.drain(..).for_each(|index| items[index] = -0.0);
            self.values = Values::F64(items);
        }
        match &mut self.values {
            Values::F64(items) => Ok(items),
            _ => unreachable!("only i64, u64 and f64 are chosen unasked"),
        }
    }
}

fn push_as<T: Element>(items: &mut Vec<T>, word: &[u8]) -> Result<()> {
    memory::push(items, T::parse(word).ok_or_else(|| misfit::<T>(word))?)
}

fn misfit<T: Element>(word: &[u8]) -> Error {
    if number::is_number(word) {
        anyhow!("{} does not fit {}", quote(word), T::DTYPE)
    } else {
        anyhow!("{} is not a number", quote(word))
    }
}

fn beyond_64_bits(word: &[u8]) -> Error {
    anyhow!("{} is an integer beyond 64 bits; pass --dtype f64 to round it", quote(word))
}
