//! Reducing rows on the CPU. The order of operations depends on a row's length alone, and never on
//! where it lies or on the number of threads.

use std::hint::black_box;
use std::iter::zip;
use std::ops::Range;

use super::Reduction;
use super::lanes::{LANES, pad};
use crate::ops::number::cast;
use crate::ops::scaled::power_of_two;
use crate::rows::{FirstBadOnHost, HostRows, join};
use crate::{Element, Number};

/// The most values that are folded in one go. Longer rows are halved, which also bounds rounding.
const LEAF: usize = 2048;
/// Halves of at least this many values are offered to other threads.
const SHARED: usize = 1 << 15;

pub fn reduce<T: Number, R: Reduction<T>>(reduction: &R, rows: HostRows<T>, out: &mut [R::Output]) {
    let (shape, empty) = (rows.shape(), reduction.finish(reduction.fold(&[]), &[]));
    match rows.pool() {
        Some(pool) => shape.map_occupied_rows(out, empty, move |row| {
            reduce_first(reduction, &pool[shape.begin_of(row)..], shape.length_of(row))
        }),
        None => shape.map_occupied_rows(out, empty, move |row| {
            reduce_first(reduction, rows.row(row), shape.length_of(row))
        }),
    }
}

/// Gives the first row whose total does not fit.
pub fn reduce_checked<T: Number, R: Reduction<T>>(
    reduction: &R,
    rows: HostRows<T>,
    out: &mut [R::Output],
) -> Option<usize> {
    let first_bad = FirstBadOnHost::default();
    rows.shape().map_rows(out, |row| {
        let state = fold_row(reduction, rows.row(row));
        if !reduction.fits(state) {
            first_bad.report(row);
        }
        reduction.finish(state, rows.row(row))
    });
    first_bad.read()
}

/// Reduces the row that is the first `len` of `values`, and is not empty. A short one is padded to a
/// whole group, so that all such rows take the same branches.
#[inline(always)]
fn reduce_first<T: Number, R: Reduction<T>>(reduction: &R, values: &[T], len: usize) -> R::Output {
    match reduction.padding() {
        Some(fill) if len <= LANES => {
            // Kept in memory, or the compiler takes it apart into single values.
            let row = black_box(pad(values, len, fill));
            reduction.finish(reduction.fold(&row), &row)
        }
        _ => reduction.finish(fold_row(reduction, &values[..len]), &values[..len]),
    }
}

/// The state of a whole row. A short one skips the closures, which might not be inlined.
#[inline(always)]
pub fn fold_row<T: Element, R: Reduction<T>>(reduction: &R, values: &[T]) -> R::State {
    if values.len() <= LEAF {
        return reduction.fold(values);
    }
    fold_positions(values.len(), |part| reduction.fold(&values[part]), |a, b| reduction.merge(a, b))
}

/// The state of a row of floats, each over two to the power of `exponent`.
#[cold]
pub fn fold_rescaled<T: Number, R: Reduction<T>>(
    reduction: &R,
    row: &[T],
    exponent: i64,
) -> R::State {
    const PIECE: usize = 128;
    let scale = power_of_two(-exponent);
    let fold = |part: Range<usize>| {
        let mut scaled = [T::zero(); PIECE];
        let states = row[part].chunks(PIECE).map(|piece| {
            zip(&mut scaled, piece)
                .for_each(|(slot, &value)| *slot = cast(cast::<T, f64>(value) * scale));
            reduction.fold(&scaled[..piece.len()])
        });
        states.reduce(|a, b| reduction.merge(a, b)).unwrap_or_else(|| reduction.fold(&[]))
    };
    fold_positions(row.len(), fold, |a, b| reduction.merge(a, b))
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
