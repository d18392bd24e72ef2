//! Filtering, padding and unpadding.

use super::{Case, input_bytes};
use crate::layouts::arrange::refuse;
use crate::layouts::dataset::tabulate;
use crate::layouts::shapes::splitmix64;
use crate::layouts::trial::{Expected, Traffic, check_each, wrong};
use crate::layouts::{Dataset, Storage, Trial};
use crate::{Pitch, PitchedDeviceArray, RaggedDeviceArray, RaggedRef, Result};

/// Outside the range of generated values, so that it cannot pass for one.
const FILL: f32 = -2.0;

pub fn filter<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Result<Trial<'a>> {
    let keeps = |element: usize| splitmix64(element as u64) % 2 == 1;
    let flags = tabulate(data.values().len(), |element| u8::from(keeps(element)))?;
    let mask = RaggedDeviceArray::from_lengths(rows.device(), &flags, rows.offsets())?;
    let kept = flags.iter().filter(|&&flag| flag != 0).count();
    let traffic = Traffic::Copies(input_bytes(data) + flags.len() + 4 * (kept + data.rows()));

    let check = move |_: &RaggedDeviceArray<u8>, found: &RaggedDeviceArray<f32>| {
        let (mut values, mut offsets) = (Vec::with_capacity(kept), vec![0]);
        for row in data.offsets().windows(2) {
            values.extend((row[0]..row[1]).filter(|&i| keeps(i)).map(|i| data.values()[i]));
            offsets.push(values.len());
        }
        check_ragged(found, &values, &offsets)
    };
    Ok(Trial::new(rows.device(), traffic, mask, |mask| rows.filter(mask), check))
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
    let traffic = Traffic::Copies(input_bytes(data) + 4 * cells);
    Ok(Ok(Trial::new(rows.device(), traffic, (), |()| padded(rows), check)))
}

/// The padding need not be read, so it does not count.
pub fn unpad<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Case<'a> {
    if let Some(skipped) = refuse(rows.device(), data, Storage::PitchedTight)? {
        return Ok(Err(skipped));
    }
    Ok(Ok(Trial::new(
        rows.device(),
        Traffic::Copies(input_bytes(data) + size_of_val(data.values())),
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
