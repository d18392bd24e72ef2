//! Reducing a row on the CPU. The order of operations depends on its length alone, and never on the
//! number of threads.

use std::ops::Range;

use super::Reduction;
use crate::Element;
use crate::rows::join;

/// The most values that are folded in one go. Longer rows are halved, which also bounds rounding.
const LEAF: usize = 2048;
/// Halves of at least this many values are offered to other threads.
const SHARED: usize = 1 << 15;

#[inline]
pub fn fold_row<T: Element, R: Reduction<T>>(reduction: &R, values: &[T]) -> R::State {
    fold_positions(values.len(), |part| reduction.fold(&values[part]), |a, b| reduction.merge(a, b))
}

/// Folds the positions `0..len`, in parts.
#[inline]
pub fn fold_positions<S: Send>(
    len: usize,
    fold: impl Fn(Range<usize>) -> S + Sync,
    merge: impl Fn(S, S) -> S + Sync,
) -> S {
    if len <= LEAF { fold(0..len) } else { fold_halves(0..len, &fold, &merge) }
}

fn fold_halves<S: Send>(
    part: Range<usize>,
    fold: &(dyn Fn(Range<usize>) -> S + Sync),
    merge: &(dyn Fn(S, S) -> S + Sync),
) -> S {
    if part.len() <= LEAF {
        return fold(part);
    }
    let half = (part.len() / 2).next_multiple_of(LEAF);
    let left = || fold_halves(part.start..part.start + half, fold, merge);
    let right = || fold_halves(part.start + half..part.end, fold, merge);
    let (left, right) = if half < SHARED { (left(), right()) } else { join(left, right) };
    merge(left, right)
}

/// Folds in several independent chains, which the compiler turns into vector instructions.
#[inline]
pub fn fold_in_lanes<T: Copy, S: Copy>(
    values: &[T],
    identity: S,
    lift: impl Fn(T) -> S,
    merge: impl Fn(S, S) -> S,
) -> S {
    const LANES: usize = 8;
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut state = identity;
    if !groups.is_empty() {
        let mut lanes = [identity; LANES];
        for group in groups {
            lanes = std::array::from_fn(|lane| merge(lanes[lane], lift(group[lane])));
        }
        state = lanes.into_iter().fold(identity, &merge);
    }
    rest.iter().fold(state, |state, &value| merge(state, lift(value)))
}

/// The sum of `term` of each value.
#[inline]
pub fn sum_of<T: Copy, S: Copy + num_traits::Zero>(values: &[T], term: impl Fn(T) -> S) -> S {
    fold_in_lanes(values, S::zero(), term, |a, b| a + b)
}
