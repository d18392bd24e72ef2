//! Exact sums of floats, which are therefore the same in any order and on any device.
//!
//! A sum is a fixed-point number wide enough for every value of its type. Each digit of 24 bits has a
//! word to itself, so that 2^39 weights can be added with no carrying. Three more words count plus
//! infinities, minus infinities and NaNs.

use crate::DType;
use crate::ops::{Function, Scaled};
use crate::program::dag::{Dag, Id, Op};

const DIGIT_BITS: u64 = 24;
const DIGIT_MASK: u64 = (1 << DIGIT_BITS) - 1;

/// The layout of the bits of `f32` or `f64`.
#[derive(Clone, Copy)]
pub struct Format {
    fraction_bits: u64,
    /// The biased exponent of infinities and NaN.
    top_exponent: u64,
}

/// What to add to one word of a sum.
pub struct Addend {
    pub condition: Id,
    pub word: Id,
    pub amount: Id,
}

impl Format {
    /// `None` for `u64`, which holds counts.
    pub fn of(dtype: DType) -> Option<Self> {
        match dtype {
            DType::F32 => Some(Self { fraction_bits: 23, top_exponent: 0xFF }),
            DType::F64 => Some(Self { fraction_bits: 52, top_exponent: 0x7FF }),
            _ => None,
        }
    }

    /// How many digits one weight can touch.
    fn reach(self) -> u64 {
        (self.fraction_bits + DIGIT_BITS).div_ceil(DIGIT_BITS)
    }

    fn digits(self) -> u64 {
        (self.top_exponent - 2) / DIGIT_BITS + self.reach()
    }

    pub fn words(self) -> usize {
        self.digits() as usize + 3
    }

    pub fn addends(self, dag: &Dag, weight: Id) -> Vec<Addend> {
        let unsigned = if dag.dtype(weight) == DType::F32 { DType::U32 } else { DType::U64 };
        let (bits, constant) =
            (dag.cast(dag.make(Op::Bits(weight), unsigned), DType::U64), |n| dag.u64(n));
        let exponent =
            dag.bitand(dag.shr(bits, constant(self.fraction_bits)), constant(self.top_exponent));
        let leading_bit = dag.minimum(exponent, constant(1));
        let fraction = dag.bitand(bits, constant((1 << self.fraction_bits) - 1));
        let significand = dag.bitor(fraction, dag.shl(leading_bit, constant(self.fraction_bits)));
        let place = dag.sub(exponent, leading_bit);
        let lowest = dag.div(place, constant(DIGIT_BITS));
        let shift = dag.sub(place, dag.mul(lowest, constant(DIGIT_BITS)));

        let is_negative = dag.less(weight, dag.zero(dag.dtype(weight)));
        let is_finite = dag.unary(Function::IsFinite, weight);
        let digit = |number| {
            let moved = match number {
                0 => dag.shl(significand, shift),
                _ => dag.shr(significand, dag.sub(constant(number * DIGIT_BITS), shift)),
            };
            let size = dag.bitand(moved, constant(DIGIT_MASK));
            let amount = dag.select(is_negative, dag.unary(Function::Neg, size), size);
            Addend { condition: is_finite, word: dag.add(lowest, constant(number)), amount }
        };
        let kind = dag.select(
            dag.unary(Function::IsNan, weight),
            constant(2),
            dag.cast(is_negative, DType::U64),
        );
        let special = Addend {
            condition: dag.not(is_finite),
            word: dag.add(kind, constant(self.digits())),
            amount: constant(1),
        };
        (0..self.reach()).map(digit).chain([special]).collect()
    }

    /// The sum that these words hold, rounded to 53 bits.
    pub fn sum(self, words: &[u64]) -> Scaled {
        let (digits, specials) = words.split_at(self.digits() as usize);
        match specials {
            [0, 0, 0] => {}
            [_, 0, 0] => return Scaled::new(f64::INFINITY),
            [0, _, 0] => return Scaled::new(f64::NEG_INFINITY),
            _ => return Scaled::new(f64::NAN),
        }
        let (sign, carried) = [1, -1]
            .into_iter()
            .find_map(|sign| Some((sign, carried(digits, sign)?)))
            .expect("one is not negative");
        let top = carried.iter().rposition(|&digit| digit != 0).unwrap_or(0);
        let (rest, leading) = carried[..=top].split_at(top.saturating_sub(4));
        let leading = leading.iter().rfold(0, |all, &digit| all << DIGIT_BITS | u128::from(digit));
        let value = (leading | u128::from(rest.iter().any(|&digit| digit != 0))) as f64;
        let least_exponent = 1 - (self.top_exponent / 2 + self.fraction_bits) as i64;
        Scaled {
            value: value * sign as f64,
            exponent: least_exponent + (rest.len() as u64 * DIGIT_BITS) as i64,
        }
    }
}

/// The digits of a sum times `sign`, with the carries propagated. `None` if that product is
/// negative.
fn carried(digits: &[u64], sign: i128) -> Option<Vec<u64>> {
    let mut carry = 0;
    let next = |&digit: &u64| {
        let total = carry + sign * i128::from(digit as i64);
        carry = total >> DIGIT_BITS;
        total as u64 & DIGIT_MASK
    };
    let carried = digits.iter().chain(&[0; 2]).map(next).collect();
    (carry == 0).then_some(carried)
}
