//! Reductions.

use super::{check_rows, input_bytes};
use crate::RaggedRef;
use crate::layouts::trial::{Expected, Traffic};
use crate::layouts::{Dataset, Trial};

pub fn max<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    let greatest = |row: &[f32]| {
        Expected::exactly(first_greatest(row).map_or(f32::NEG_INFINITY, |at| row[at]))
    };
    let traffic = Traffic::Reads(input_bytes(data) + 4 * data.rows());
    Trial::new(
        rows.device(),
        traffic,
        (),
        |()| rows.row_max(),
        move |(), found| check_rows(data, &found.to_vec()?, greatest),
    )
}

fn first_greatest(row: &[f32]) -> Option<usize> {
    let greatest = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    row.iter()
        .position(|value| value.is_nan())
        .or_else(|| row.iter().position(|&value| value == greatest))
}
