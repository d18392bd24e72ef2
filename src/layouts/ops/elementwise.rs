//! Elementwise operations.

use super::input_bytes;
use crate::layouts::dataset::tabulate;
use crate::layouts::trial::{Expected, Traffic, check_each};
use crate::layouts::{Dataset, Trial};
use crate::{DeviceVector, RaggedRef, Result};

/// A new array: the values, minus one for each row.
pub fn broadcast<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Result<Trial<'a>> {
    let shift = |row: usize| (row % 1021) as f32 / 1024.0;
    let shifts = DeviceVector::from_slice(rows.device(), &tabulate(data.rows(), shift)?)?;
    let expected = move |i: usize| {
        let row = data.offsets().partition_point(|&begin| begin <= i) - 1;
        Expected::exactly(data.values()[i] - shift(row))
    };
    Ok(Trial::new(
        rows.device(),
        Traffic::Copies(input_bytes(data) + 4 * (data.rows() + data.values().len())),
        shifts,
        |shifts| rows.sub(shifts.per_row()),
        move |_, found| check_each(&found.to_vec()?, data.values().len(), expected),
    ))
}
