//! Weighted bags on the CPU. The order of operations depends on a bag's length alone.

use std::iter::zip;
use std::ops::Range;

use super::{Product, Reduction};
use crate::ops::number::{cast, is_double};
use crate::ops::pool::first_extreme;
use crate::ops::reduce::cpu::fold_positions;
use crate::ops::reduce::sums::mean_of;
use crate::ops::scaled::{Scaled, power_of_two};
use crate::{Float, PitchedRef, Position, VectorRef};

pub fn reduce<T: Float>(
    product: &Product<T>,
    reduction: Reduction,
    counts: Option<&VectorRef<f64>>,
    out: &mut PitchedRef<T>,
    winners: Option<&mut PitchedRef<Position>>,
) {
    let (runs, width) = (product.runs.on_host(), product.matrix.width());
    let (out, winners) = (out.on_host_mut(), winners.map(PitchedRef::on_host_mut));
    runs.for_each_row(|run| {
        // SAFETY: this is a row of `out`, which no other task has.
        let row = unsafe { std::slice::from_raw_parts_mut(out.start_of(run), width) };
        let best = match reduction {
            Reduction::Sum => return product.add_up(run, row, Scaled::to_f64),
            Reduction::Mean => {
                let count = counts
                    .map_or(runs.length_of(run), |counts| counts.on_host().row(0)[run] as usize);
                return product.add_up(run, row, |sum| mean_of(sum, count));
            }
            Reduction::Min => product.extremes::<false>(run),
            Reduction::Max => product.extremes::<true>(run),
        };
        for (column, (term, position)) in best.into_iter().enumerate() {
            row[column] = cast(term);
            if let Some(winners) = &winners {
                // SAFETY: likewise, since it has the same size.
                unsafe { *winners.start_of(run).add(column) = position };
            }
        }
    });
}

impl<T: Float> Product<'_, T> {
    /// A sum that overflows is added up again at a smaller scale.
    fn add_up(&self, run: usize, row: &mut [T], finish: impl Fn(Scaled) -> f64) {
        const EXPONENT: i64 = Scaled::SUM_EXPONENT;
        let sums = |scale: f64| {
            let term =
                move |weight, value, _| cast::<T, f64>(weight) * cast::<T, f64>(value) * scale;
            self.fold(run, 0.0, term, |a, b| a + b)
        };
        let mut scaled = None;
        for (column, (slot, sum)) in zip(row, sums(1.0)).enumerate() {
            *slot = cast(finish(if is_double::<T>() && !sum.is_finite() {
                let scaled = scaled.get_or_insert_with(|| sums(power_of_two(-EXPONENT)));
                Scaled { value: scaled[column], exponent: EXPONENT }
            } else {
                Scaled::new(sum)
            }));
        }
    }

    fn extremes<const GREATEST: bool>(&self, run: usize) -> Vec<(T::Real, Position)> {
        let none = cast(if GREATEST { f64::NEG_INFINITY } else { f64::INFINITY });
        let term = |weight, value, position| {
            (cast::<T, T::Real>(weight) * cast::<T, T::Real>(value), Position::new(position))
        };
        self.fold(run, (none, Position::NONE), term, first_extreme::<T::Real, GREATEST>)
    }

    /// For each column, `lift(weight, value, position)` of all the bag's entries, merged.
    fn fold<S: Copy + Send + Sync>(
        &self,
        run: usize,
        identity: S,
        lift: impl Fn(T, T, usize) -> S + Sync,
        merge: impl Fn(S, S) -> S + Sync,
    ) -> Vec<S> {
        let (runs, rows, width) = (self.runs.on_host(), self.matrix.on_host(), self.matrix.width());
        let (weights, no_weights) = (self.weights.map(PitchedRef::on_host), [T::one()]);
        let head_width = width / self.weights.map_or(1, PitchedRef::width);
        let fold = |positions: Range<usize>| {
            let mut states = vec![identity; width];
            for position in positions {
                let entry = runs.begin_of(run) + position;
                let member = self.members.on_host(entry);
                if Some(member) == self.padding {
                    continue;
                }
                let heads = zip(
                    states.chunks_mut(head_width),
                    rows.row(member as usize).chunks(head_width),
                );
                for ((states, values), &weight) in
                    zip(heads, weights.map_or(&no_weights[..], |all| all.row(entry)))
                {
                    zip(states, values).for_each(|(state, &value)| {
                        *state = merge(*state, lift(weight, value, position))
                    });
                }
            }
            states
        };
        fold_positions(runs.length_of(run), fold, |a, b| {
            zip(a, b).map(|(a, b)| merge(a, b)).collect()
        })
    }
}
