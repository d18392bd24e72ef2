//! Scan and softmax, whose every result depends on the rest of its row.

use std::iter::zip;

use rayon::prelude::*;

use super::input_bytes;
use crate::layouts::trial::{Expected, Traffic, wrong};
use crate::layouts::{Dataset, Trial};
use crate::{RaggedDeviceArray, RaggedRef, Result};

pub fn scan<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    same_shape(data, rows, RaggedRef::row_cumsum, |row| {
        row.iter().scan((0.0, 0.0), |(sum, magnitude), &value| {
            (*sum, *magnitude) = (*sum + f64::from(value), *magnitude + f64::from(value.abs()));
            Some(Expected::rounded(*sum, *magnitude, 20))
        })
    })
}

pub fn softmax<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    same_shape(data, rows, RaggedRef::row_softmax, |row| {
        let greatest = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let weights = row.iter().map(move |&value| (f64::from(value) - f64::from(greatest)).exp());
        let total: f64 = weights.clone().sum();
        weights.map(move |weight| Expected {
            value: weight / total,
            tolerance: 3e-5 * weight / total + 1e-36,
        })
    })
}

fn same_shape<'a, Row: Iterator<Item = Expected>>(
    data: &'a Dataset,
    rows: &'a RaggedRef<f32>,
    op: fn(&RaggedRef<f32>) -> Result<RaggedDeviceArray<f32>>,
    expected: impl Fn(&'a [f32]) -> Row + Sync + 'a,
) -> Trial<'a> {
    let traffic = Traffic::Copies(input_bytes(data) + size_of_val(data.values()));
    Trial::new(
        rows.device(),
        traffic,
        (),
        move |()| op(rows),
        move |(), found| {
            let found = found.to_vec()?;
            (0..data.rows()).into_par_iter().try_for_each(|row| {
                let mut pairs = zip(expected(data.row(row)), &found[data.offsets()[row]..]);
                match pairs.find(|&(expected, &found)| !expected.admits(found.into())) {
                    Some((expected, found)) => {
                        Err(wrong(format!("row {row} has {found} in place of {}", expected.value)))
                    }
                    None => Ok(()),
                }
            })
        },
    )
}
