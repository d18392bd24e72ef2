//! What each call should give, worked out by plain loops in `f64`.

use std::cmp::Ordering;
use std::ops::Range;

use rayon::prelude::*;

use super::Coverage;
use super::output::Output;
use crate::layouts::expected::{Expected, wrong};
use crate::layouts::shapes::splitmix64;
use crate::layouts::{Dataset, Op};
use crate::{DType, Result};

/// A shorter row is not worth sharing among threads.
const GRAIN: usize = 1 << 14;

/// What is added to an `f32` of the data, and what that is then multiplied by, to make a value of a type.
pub fn conversion(dtype: DType) -> (f32, f32) {
    match dtype {
        _ if dtype.is_float() => (-0.0, 1.0),
        _ => (f32::from(!dtype.is_signed()), if dtype.bytes() == 1 { 127.0 } else { 4096.0 }),
    }
}

/// What `Broadcast` takes from a row. Every type holds it.
pub fn shift(row: usize) -> f64 {
    (row % 101) as f64
}

/// One row of the data, as the device has it.
pub struct Row<'a> {
    pub data: &'a Dataset,
    pub number: usize,
    pub dtype: DType,
    /// Rounds to the nearest value of that type.
    pub rounded: fn(f32) -> f64,
}

impl Row<'_> {
    fn value(&self, element: usize) -> f64 {
        let (offset, scale) = conversion(self.dtype);
        (self.rounded)((self.data.values()[element] + offset) * scale)
    }

    fn elements(&self) -> Range<usize> {
        self.data.offsets()[self.number]..self.data.offsets()[self.number + 1]
    }

    /// An elementwise result, which wraps in an integer type.
    fn arithmetic(&self, exact: f64) -> Expected {
        if self.dtype.is_float() {
            return Expected::within(exact, exact.abs() * f64::from(f32::EPSILON));
        }
        let span = 1i128 << (8 * self.dtype.bytes());
        let least = if self.dtype.is_signed() { -span / 2 } else { 0 };
        Expected::exactly(((exact as i128 - least).rem_euclid(span) + least) as f64)
    }

    /// The results for this row in each of a call's outputs, one after the other.
    fn expected(&self, op: Op) -> Vec<Expected> {
        let x = &each(self.elements(), |element| self.value(element))[..];
        let (length, all) = (x.len() as f64, || 0..x.len());
        let reversed = |i: usize| x[x.len() - 1 - i];
        let exactly = |values: &[f64]| each(0..values.len(), |i| Expected::exactly(values[i]));
        let one = |value: f64| vec![Expected::exactly(value)];
        let relative = |value: f64, bound: f64| Expected::within(value, value.abs() * bound);
        let sum =
            |term: &(dyn Fn(usize) -> f64 + Sync)| Expected::sum(each(all(), term).into_iter(), 20);
        let first_greatest =
            || all().reduce(|best, i| if order(x[i], x[best]).is_gt() { i } else { best });
        let greatest = || first_greatest().map_or((self.rounded)(f32::NEG_INFINITY), |at| x[at]);
        let mean = || sum(&|i| x[i]).value / length;
        let variance = |mean: f64| sum(&|i| (x[i] - mean).powi(2)).value / length;
        let weight = |greatest: f64| sum(&|i| (x[i] - greatest).exp()).value;

        if let Some(k) = op.kept() {
            let top = first_in_order(x.len(), k, |a, b| order(x[b], x[a]));
            return top
                .iter()
                .map(|&at| x[at])
                .chain(top.iter().map(|&at| at as f64))
                .map(Expected::exactly)
                .collect();
        }
        let ascending = || first_in_order(x.len(), x.len(), |a, b| order(x[a], x[b]));
        match op {
            Op::Add => each(all(), |i| self.arithmetic(x[i] + reversed(i))),
            Op::Broadcast => each(all(), |i| self.arithmetic(x[i] - shift(self.number))),
            Op::Less => each(all(), |i| Expected::exactly(x[i] < reversed(i))),
            Op::Cast if self.dtype == DType::F32 => each(all(), |i| Expected::exactly(x[i] as i32)),
            Op::Cast => each(all(), |i| Expected::exactly(x[i] as f32)),
            Op::Exp => each(all(), |i| relative(x[i].exp(), 1e-6)),
            Op::Tanh => each(all(), |i| relative(x[i].tanh(), 1e-6)),
            Op::Sum => vec![sum(&|i| x[i])],
            Op::Dot => vec![sum(&|i| x[i] * reversed(i))],
            Op::Mean => vec![Expected::within(mean(), sum(&|i| x[i]).tolerance / length)],
            Op::Max => one(greatest()),
            Op::Argmax => one(first_greatest().map_or(-1.0, |at| at as f64)),
            Op::Count => one(x.iter().filter(|&&value| value != 0.0).count() as f64),
            Op::Any => one(x.iter().any(|&value| value != 0.0).into()),
            Op::Var => vec![relative(variance(mean()), 2e-5)],
            Op::Norm => vec![relative(sum(&|i| x[i] * x[i]).value.sqrt(), 1e-6)],
            Op::LogSumExp => {
                let result = greatest() + weight(greatest()).ln();
                vec![Expected::within(result, 2e-5 * (1.0 + result.abs()))]
            }
            Op::Scan => {
                let sums = x.iter().scan((0.0, 0.0), |(sum, magnitude), value| {
                    (*sum, *magnitude) = (*sum + value, *magnitude + value.abs());
                    Some(Expected::rounded(*sum, *magnitude, 20))
                });
                sums.collect()
            }
            Op::Softmax => {
                let (greatest, total) = (greatest(), weight(greatest()));
                each(all(), |i| relative((x[i] - greatest).exp() / total, 3e-5))
            }
            Op::Standardize => {
                let (mean, deviation) = (mean(), variance(mean()).sqrt());
                let scaled =
                    each(all(), |i| if deviation == 0.0 { 0.0 } else { (x[i] - mean) / deviation });
                let bound = 2e-5 * scaled.iter().fold(0.0, |most, value| value.abs().max(most));
                each(all(), |i| Expected::within(scaled[i], bound))
            }
            Op::Sort => ascending().into_iter().map(|at| Expected::exactly(x[at])).collect(),
            Op::Argsort => ascending().into_iter().map(|at| Expected::exactly(at as f64)).collect(),
            Op::Median if x.is_empty() || greatest().is_nan() => one(f64::NAN),
            Op::Median => {
                let sorted = ascending();
                vec![relative(x[sorted[(x.len() - 1) / 2]].midpoint(x[sorted[x.len() / 2]]), 1e-6)]
            }
            Op::Take | Op::Gather => exactly(x),
            Op::Reverse => exactly(&each(all(), reversed)),
            Op::Concat => exactly(&[x, &each(all(), reversed)].concat()),
            Op::Filter => {
                let kept = self.elements().filter(|&element| splitmix64(element as u64) % 2 == 1);
                kept.map(|element| Expected::exactly(self.value(element))).collect()
            }
            _ => unreachable!("{op} has a check of its own"),
        }
    }
}

fn each<T: Send>(range: Range<usize>, result: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    match range.len() {
        ..GRAIN => range.map(result).collect(),
        _ => range.into_par_iter().map(result).collect(),
    }
}

/// The two zeros are equal, and NaNs are greatest.
fn order(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

/// The first `k` positions of a row. Of two that tie, the earlier comes first.
fn first_in_order(
    length: usize,
    k: usize,
    compare: impl Fn(usize, usize) -> Ordering + Sync,
) -> Vec<usize> {
    let compare = |&a: &usize, &b: &usize| compare(a, b).then(a.cmp(&b));
    let mut positions: Vec<usize> = (0..length).collect();
    if k < length {
        positions.select_nth_unstable_by(k, compare);
        positions.truncate(k);
    }
    positions.par_sort_unstable_by(compare);
    positions
}

pub fn check<'a>(
    op: Op,
    data: &'a Dataset,
    coverage: Coverage,
    row: impl Fn(usize) -> Row<'a> + Sync,
    outputs: &[Box<dyn Output>],
) -> Result<()> {
    for rows in coverage.row_ranges(data) {
        let found = outputs
            .iter()
            .map(|output| output.download(rows.clone()))
            .collect::<Result<Vec<_>>>()?;
        let grouped = if op == Op::GroupBy { grouped(data, &rows) } else { Vec::new() };
        rows.clone().into_par_iter().try_for_each(|number| {
            let expected = if op == Op::GroupBy {
                let [first, end] = [number, number + 1]
                    .map(|group| grouped.partition_point(|&(key, _)| key < group));
                each(first..end, |i| Expected::exactly(row(number).value(grouped[i].1)))
            } else {
                row(number).expected(op)
            };
            let results =
                || found.iter().map(|found| (found.dtype, found.row(number - rows.start)));
            let count: usize = results().map(|(_, values)| values.len()).sum();
            if count != expected.len() {
                return Err(wrong(format!(
                    "row {number} has {count} results, not {}",
                    expected.len()
                )));
            }
            let results = results()
                .flat_map(|(dtype, values)| values.iter().map(move |&value| (dtype, value)));
            match results
                .zip(expected)
                .find(|&((dtype, value), expected)| !expected.stored_as(dtype).admits(value))
            {
                Some(((_, value), expected)) => {
                    Err(wrong(format!("row {number} has {value} in place of {}", expected.value)))
                }
                None => Ok(()),
            }
        })?;
    }
    Ok(())
}

/// The key and number of each element that belongs to some groups, in order.
fn grouped(data: &Dataset, groups: &Range<usize>) -> Vec<(usize, usize)> {
    let keyed = (0..data.values().len())
        .into_par_iter()
        .map(|i| ((splitmix64(i as u64) % data.rows() as u64) as usize, i));
    let mut pairs: Vec<_> = keyed.filter(|(key, _)| groups.contains(key)).collect();
    pairs.par_sort_unstable();
    pairs
}
