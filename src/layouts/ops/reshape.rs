//! Shuffling, padding and unpadding.

use rayon::prelude::*;

use super::{Case, input_bytes};
use crate::layouts::arrange::refuse;
use crate::layouts::expected::{Expected, check_each, wrong};
use crate::layouts::shapes::splitmix64;
use crate::layouts::trial::Traffic;
use crate::layouts::{Dataset, Storage, Trial};
use crate::{DType, Pitch, PitchedDeviceArray, RaggedRef, Result};

/// Outside the range of generated values, so that it cannot pass for one.
const FILL: f32 = -2.0;

pub fn shuffled_sum<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Result<Trial<'a>> {
    let mut order: Vec<usize> = (0..data.rows()).collect();
    order.par_sort_unstable_by_key(|&row| splitmix64(row as u64));
    let (view, traffic) = (
        rows.select_rows(&order)?,
        Traffic::Reads(input_bytes(data, DType::F32) + 4 * data.rows()),
    );
    let expected =
        move |i: usize| Expected::sum(data.row(order[i]).iter().map(|&value| value.into()), 16);
    Ok(Trial::new(
        rows.device(),
        traffic,
        view,
        |view| view.row_sum(),
        move |_, found| check_each(&found.to_vec()?, data.rows(), &expected),
    ))
}

pub fn pad<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Case<'a> {
    if let Some(skipped) = refuse(rows.device(), data, Storage::PitchedTight)? {
        return Ok(Err(skipped));
    }
    let (width, cells) = (data.longest(), data.rows() * data.longest());
    let check = move |(): &(), found: &PitchedDeviceArray<f32>| {
        check_each(&found.to_vec()?, cells, |cell| {
            Expected::exactly(*data.row(cell / width).get(cell % width).unwrap_or(&FILL))
        })
    };
    let traffic = Traffic::Copies(input_bytes(data, DType::F32) + 4 * cells);
    Ok(Ok(Trial::new(rows.device(), traffic, (), |()| padded(rows), check)))
}

/// The padding need not be read, so it does not count.
pub fn unpad<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Case<'a> {
    if let Some(skipped) = refuse(rows.device(), data, Storage::PitchedTight)? {
        return Ok(Err(skipped));
    }
    Ok(Ok(Trial::new(
        rows.device(),
        Traffic::Copies(input_bytes(data, DType::F32) + size_of_val(data.values())),
        padded(rows)?,
        |padded| padded.to_ragged(rows.offsets()),
        |_, found| check_ragged(found, data.values(), data.offsets()),
    )))
}

fn padded(rows: &RaggedRef<f32>) -> Result<PitchedDeviceArray<f32>> {
    rows.to_pitched_with(FILL, rows.offsets().longest(), Pitch::Tight)
}

fn check_ragged(found: &RaggedRef<f32>, values: &[f32], offsets: &[usize]) -> Result<()> {
    let longest = offsets.windows(2).map(|row| row[1] - row[0]).max();
    if found.offsets().to_vec()? != offsets || Some(found.offsets().longest()) != longest {
        return Err(wrong("the rows have other lengths".into()));
    }
    check_each(&found.to_vec()?, values.len(), |i| Expected::exactly(values[i]))
}
