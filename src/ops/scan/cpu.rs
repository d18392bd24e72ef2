//! Scans on the CPU. A long row is cut into fixed blocks, whatever the number of threads.

use std::iter::zip;

use super::Scan;
use crate::Number;
use crate::ops::reduce::cpu::fold_row;
use crate::rows::{HostRows, HostRowsMut, for_each_chunk};

const BLOCK: usize = 1 << 16;

pub fn scan<T: Number, S: Scan<T>>(
    scan: &S,
    exclusive: bool,
    from: HostRows<T>,
    to: HostRowsMut<S::Output>,
) {
    let identity = scan.fold(&[]);
    let run = |mut state, values: &[T], out: &mut [S::Output]| {
        for (&value, slot) in zip(values, out) {
            let next = scan.merge(state, S::lift(value));
            *slot = scan.finish(if exclusive { state } else { next }, &[]);
            state = next;
        }
    };

    to.for_each_row(|row, out| {
        let values = from.row(row);
        if values.len() <= BLOCK {
            return run(identity, values, out);
        }
        let mut carries = vec![identity; values.len().div_ceil(BLOCK)];
        for_each_chunk(&mut carries[1..], 1, &|block, total| {
            total[0] = fold_row(scan, &values[block * BLOCK..][..BLOCK])
        });
        for block in 1..carries.len() {
            carries[block] = scan.merge(carries[block - 1], carries[block]);
        }
        for_each_chunk(out, BLOCK, &|first, out| {
            run(carries[first / BLOCK], &values[first..], out)
        });
    });
}
