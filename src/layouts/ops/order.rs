//! Sorting and selection.

use rayon::prelude::*;

use super::input_bytes;
use crate::layouts::trial::{Traffic, wrong};
use crate::layouts::{Dataset, Trial};
use crate::{Order, RaggedDeviceArray, RaggedRef, Result};

const K: usize = 8;

pub fn sort<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    let traffic = Traffic::Copies(input_bytes(data) + 4 * data.values().len());
    let check = move |(): &(), sorted: &RaggedDeviceArray<f32>| {
        let (found, offsets) = (sorted.to_vec()?, sorted.offsets().to_vec()?);
        check_all(data, |row| {
            let mut expected: Vec<u32> = data.row(row).iter().copied().map(rank).collect();
            expected.sort_unstable();
            found[offsets[row]..offsets[row + 1]].iter().copied().map(rank).eq(expected)
        })
    };
    Trial::new(rows.device(), traffic, (), |()| rows.row_sort(Order::Ascending), check)
}

pub fn top_k<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    // A value and a position for each that is kept, and the result's own offsets.
    let kept: usize = (0..data.rows()).map(|row| data.row(row).len().min(K)).sum();
    let traffic = Traffic::Reads(input_bytes(data) + 12 * kept + 4 * data.rows());
    Trial::new(
        rows.device(),
        traffic,
        (),
        |()| rows.row_top_k(K),
        move |(), (top, positions)| {
            let (offsets, top, positions) =
                (top.offsets().to_vec()?, top.to_vec()?, positions.to_vec()?);
            check_all(data, |row| {
                let values = data.row(row);
                let found =
                    (offsets[row]..offsets[row + 1]).map(|i| (positions[i], top[i].to_bits()));
                found.eq(greatest(values).into_iter().map(|at| (at as u64, values[at].to_bits())))
            })
        },
    )
}

/// The positions of the `K` greatest.
fn greatest(values: &[f32]) -> Vec<usize> {
    let mut best = Vec::with_capacity(K + 1);
    for (position, &value) in values.iter().enumerate() {
        best.insert(best.partition_point(|&at| rank(values[at]) >= rank(value)), position);
        best.truncate(K);
    }
    best
}

/// Rises with the value. The two zeros are equal, and NaNs are greatest.
fn rank(value: f32) -> u32 {
    match value {
        _ if value.is_nan() => u32::MAX,
        ..0.0 => !value.to_bits(),
        _ => value.to_bits() | 1 << 31,
    }
}

fn check_all(data: &Dataset, is_right: impl Fn(usize) -> bool + Sync) -> Result<()> {
    match (0..data.rows()).into_par_iter().find_first(|&row| !is_right(row)) {
        Some(row) => Err(wrong(format!("row {row} is not in the expected order"))),
        None => Ok(()),
    }
}
