//! Scans on the CPU. A long row is cut into fixed blocks, whatever the number of threads.

use std::iter::zip;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Scan;
use crate::Number;
use crate::ops::reduce::cpu::fold_row;
use crate::rows::{FirstBadOnHost, HostRows, HostRowsMut, for_each_chunk};

const BLOCK: usize = 1 << 16;

/// Gives the first row with a total that does not fit.
pub fn scan<T: Number, S: Scan<T>>(
    scan: &S,
    exclusive: bool,
    from: HostRows<T>,
    to: HostRowsMut<S::Output>,
) -> Option<usize> {
    let run = |mut state, values: &[T], out: &mut [S::Output]| {
        let mut all_right = true;
        for (&value, slot) in zip(values, out) {
            let next = scan.merge(state, S::lift(value));
            let shown = if exclusive { state } else { next };
            (*slot, state) = (scan.lower(shown), next);
            // A float that has left its range stays out of it, so only its last is looked at.
            all_right &= !S::CHECKED || scan.is_right(shown);
        }
        all_right && (S::CHECKED || scan.is_right(state))
    };
    let first_bad = FirstBadOnHost::default();
    to.for_each_row(|row, out| {
        let values = from.row(row);
        let all_right = in_blocks(scan, values, out, |block| fold_row(scan, block), run);
        if !all_right && !scan.mend(exclusive, values, out) {
            first_bad.report(row);
        }
    });
    first_bad.read()
}

/// Calls `run(carry, values, out)` for each block of a row, and says whether all gave `true`.
#[inline(always)]
pub fn in_blocks<T: Number, S: Scan<T>>(
    scan: &S,
    values: &[T],
    out: &mut [S::Output],
    fold: impl Fn(&[T]) -> S::State + Sync,
    run: impl Fn(S::State, &[T], &mut [S::Output]) -> bool + Sync,
) -> bool {
    let identity = scan.fold(&[]);
    if values.len() <= BLOCK {
        return run(identity, values, out);
    }
    let mut carries = vec![identity; values.len().div_ceil(BLOCK)];
    for_each_chunk(&mut carries[1..], 1, &|block, total| {
        total[0] = fold(&values[block * BLOCK..][..BLOCK])
    });
    for block in 1..carries.len() {
        carries[block] = scan.merge(carries[block - 1], carries[block]);
    }
    let all = AtomicBool::new(true);
    for_each_chunk(out, BLOCK, &|first, out| {
        all.fetch_and(run(carries[first / BLOCK], &values[first..], out), Relaxed);
    });
    all.into_inner()
}
