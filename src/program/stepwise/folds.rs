//! Folds that are under way, in 64-bit types. The twins of `kernels/programs/folds.cuh`.

use std::iter::zip;

use bytemuck::cast;

use super::columns::Column;
use super::cpu::{values, values_mut};
use super::cuda;
use super::machine::Machine;
use crate::device::Buffer;
use crate::ops::{Scaled, extreme, is_nan};
use crate::program::dag::Reduction;
use crate::{DType, Number, Result};

const NO_PLACE: u64 = u64::MAX;

/// For each lane of a frame, two words of state and the result so far.
pub struct States {
    reduction: Reduction,
    dtype: DType,
    len: usize,
    columns: [Column; 3],
}

impl States {
    pub fn new(machine: &Machine, reduction: Reduction, dtype: DType, len: usize) -> Result<Self> {
        let [one, lowest, highest]: [u64; 3] = match widened(dtype) {
            DType::F64 => cast([1.0, f64::NEG_INFINITY, f64::INFINITY]),
            DType::I64 => cast([1, i64::MIN, i64::MAX]),
            _ => [1, u64::MIN, u64::MAX],
        };
        let words = match reduction {
            Reduction::Product => [one, 0, one],
            Reduction::Minimum => [highest, 0, highest],
            Reduction::Maximum => [lowest, 0, lowest],
            Reduction::Least => [highest, NO_PLACE, NO_PLACE],
            Reduction::Greatest => [lowest, NO_PLACE, NO_PLACE],
            Reduction::Sum | Reduction::Table => [0; 3],
        };
        let [first, second, results] = words.map(|word| machine.filled(DType::U64, word, len));
        Ok(Self { reduction, dtype, len, columns: [first?, second?, results?] })
    }

    /// Adds each lane's value to the fold that `owners` names. The lanes of one fold are adjacent.
    pub fn take(
        &self,
        machine: &Machine,
        [owners, each, places]: [&Column; 3],
        len: usize,
    ) -> Result<()> {
        let wide = widened(self.dtype);
        let each = machine.cast(each, [self.dtype, wide], len)?;
        let inputs = [&**owners, &each, places];
        if let Some(gpu) = machine.device.gpu() {
            let states = self.columns.each_ref().map(|column| &**column);
            // SAFETY: a frame has lanes, in the order of their owners, and the states are ours alone.
            return unsafe { cuda::fold(gpu, self.reduction, wide, inputs, states, len) };
        }
        match (self.reduction, wide) {
            (Reduction::Sum, DType::F64) => self.each(inputs, len, add),
            (Reduction::Product, DType::F64) => self.each(inputs, len, multiply),
            (Reduction::Sum, _) => self.combine(inputs, len, u64::wrapping_add),
            (Reduction::Product, _) => self.combine(inputs, len, u64::wrapping_mul),
            (_, DType::F64) => self.compare::<f64>(inputs, len),
            (_, DType::I64) => self.compare::<i64>(inputs, len),
            _ => self.compare::<u64>(inputs, len),
        }
        Ok(())
    }

    pub fn results(self, machine: &Machine, len: usize) -> Result<Column> {
        let [.., results] = self.columns;
        if matches!(self.reduction, Reduction::Least | Reduction::Greatest) {
            return Ok(results);
        }
        machine.cast(&results, [widened(self.dtype), self.dtype], len)
    }

    fn compare<T: Number>(&self, inputs: [&Buffer; 3], len: usize) {
        match self.reduction {
            Reduction::Minimum => self.combine(inputs, len, extreme::<T, false>),
            Reduction::Maximum => self.combine(inputs, len, extreme::<T, true>),
            Reduction::Least => self.keep_best(inputs, len, rank::<T, false>),
            _ => self.keep_best(inputs, len, rank::<T, true>),
        }
    }

    /// For a fold whose result is all its state.
    fn combine<T: Number>(
        &self,
        [owners, each, _]: [&Buffer; 3],
        len: usize,
        combine: impl Fn(T, T) -> T,
    ) {
        // SAFETY: nothing else has the results until they are finished.
        let results = unsafe { values_mut::<T>(&self.columns[2], self.len) };
        for (&owner, &value) in zip(values::<u64>(owners, len), values(each, len)) {
            results[owner as usize] = combine(results[owner as usize], value);
        }
    }

    /// Keeps the first place that has the least rank. Ranks are integers, whose comparison has a
    /// shorter latency than that of floats.
    fn keep_best<T: Number>(
        &self,
        [owners, each, places]: [&Buffer; 3],
        len: usize,
        rank: impl Fn(T) -> u64,
    ) {
        let ([ranks, _, results], states) = (&self.columns, self.len);
        // SAFETY: nothing else has the states, and they are two columns.
        let (ranks, results) =
            unsafe { (values_mut::<u64>(ranks, states), values_mut::<u64>(results, states)) };
        for ((&owner, &value), &place) in
            zip(zip(values::<u64>(owners, len), values(each, len)), values(places, len))
        {
            let (best, found, rank) =
                (&mut ranks[owner as usize], &mut results[owner as usize], rank(value));
            let wins = (rank < *best) | (*found == NO_PLACE);
            (*best, *found) = std::hint::select_unpredictable(wins, (rank, place), (*best, *found));
        }
    }

    /// For a fold with two words of state. `take` updates them with a value, and returns the result
    /// so far.
    fn each(
        &self,
        [owners, each, _]: [&Buffer; 3],
        len: usize,
        take: impl Fn((&mut f64, &mut u64), f64) -> u64,
    ) {
        let ([first, second, results], states) = (&self.columns, self.len);
        // SAFETY: nothing else has the states, and they are three columns.
        let (first, second, results) = unsafe {
            (values_mut(first, states), values_mut(second, states), values_mut(results, states))
        };
        for (&owner, &value) in zip(values::<u64>(owners, len), values(each, len)) {
            let owner = owner as usize;
            results[owner] = take((&mut first[owner], &mut second[owner]), value);
        }
    }
}

fn widened(dtype: DType) -> DType {
    match dtype {
        _ if dtype.is_float() => DType::F64,
        _ if dtype.is_signed() => DType::I64,
        _ => DType::U64,
    }
}

/// A compensated sum (Knuth's two-sum), so that the error does not grow with a row's length.
fn add((sum, lost): (&mut f64, &mut u64), value: f64) -> u64 {
    let next = *sum + value;
    let share = next - *sum;
    let all_lost = f64::from_bits(*lost) + ((*sum - (next - share)) + (value - share));
    (*sum, *lost) = (next, all_lost.to_bits());
    (if all_lost.is_finite() { next + all_lost } else { next }).to_bits()
}

fn multiply((value, exponent): (&mut f64, &mut u64), factor: f64) -> u64 {
    let product = Scaled { value: *value, exponent: *exponent as i64 } * Scaled::new(factor);
    (*value, *exponent) = (product.value, product.exponent as u64);
    product.to_f64().to_bits()
}

/// An integer key that is least for the value that should win. NaN wins over every other.
fn rank<T: Number, const GREATEST: bool>(value: T) -> u64 {
    let bits = bytemuck::cast::<T, u64>(value + T::zero());
    let ascending = match T::DTYPE {
        DType::F64 => bits ^ ((bits as i64 >> 63) as u64 | 1 << 63),
        DType::I64 => bits ^ 1 << 63,
        _ => bits,
    };
    if is_nan(value) {
        0
    } else if GREATEST {
        !ascending
    } else {
        ascending
    }
}
