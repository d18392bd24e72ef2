//! Row reductions on the CPU. The order of operations depends on a row's length alone, and never on
//! the number of threads.

use super::Reduction;
use crate::Element;
use crate::rows::{HostRows, join};

/// The most values that are folded in one go. Longer rows are halved, which also bounds rounding.
const LEAF: usize = 2048;
/// Halves of at least this many values are offered to other threads.
const SHARED: usize = 1 << 15;

pub fn reduce<T: Element, R: Reduction<T>>(
    reduction: &R,
    rows: HostRows<T>,
    out: &mut [R::Output],
) {
    rows.shape().map_rows(out, |row| {
        let values = rows.row(row);
        let state =
            if values.len() <= LEAF { R::fold(values) } else { fold_halves::<T, R>(values) };
        reduction.finish(state, values.len())
    });
}

fn fold_halves<T: Element, R: Reduction<T>>(values: &[T]) -> R::State {
    if values.len() <= LEAF {
        return R::fold(values);
    }
    let (left, right) = values.split_at((values.len() / 2).next_multiple_of(LEAF));
    let (left_half, right_half) = (|| fold_halves::<T, R>(left), || fold_halves::<T, R>(right));
    let (left, right) =
        if left.len() < SHARED { (left_half(), right_half()) } else { join(left_half, right_half) };
    R::merge(left, right)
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
