//! Scan and softmax, whose every result depends on the rest of its row.

use std::iter::zip;
use std::ops::Deref;

use rayon::prelude::*;

use super::input_bytes;
use crate::layouts::trial::{Expected, Traffic, wrong};
use crate::layouts::{Dataset, Trial};
use crate::{ArrayRef, Device, DeviceArray, Layout, RaggedRef, Result};

pub fn scan<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    same_shape(
        data,
        rows.device(),
        || rows.row_cumsum(),
        |row| {
            row.iter().scan((0.0, 0.0), |(sum, magnitude), &value| {
                (*sum, *magnitude) = (*sum + f64::from(value), *magnitude + f64::from(value.abs()));
                Some(Expected::rounded(*sum, *magnitude, 20))
            })
        },
    )
}

pub fn softmax<'a, L: Layout + 'a>(
    data: &'a Dataset,
    rows: impl Deref<Target = ArrayRef<f32, L>> + 'a,
) -> Trial<'a> {
    same_shape(
        data,
        &rows.device().clone(),
        move || rows.row_softmax(),
        |row| {
            let greatest = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            let weights =
                row.iter().map(move |&value| (f64::from(value) - f64::from(greatest)).exp());
            let total: f64 = weights.clone().sum();
            weights.map(move |weight| Expected {
                value: weight / total,
                tolerance: 3e-5 * weight / total + 1e-36,
            })
        },
    )
}

fn same_shape<'a, L: Layout + 'a, Row: Iterator<Item = Expected>>(
    data: &'a Dataset,
    device: &Device,
    op: impl Fn() -> Result<DeviceArray<f32, L>> + 'a,
    expected: impl Fn(&'a [f32]) -> Row + Sync + 'a,
) -> Trial<'a> {
    let traffic = Traffic::Copies(input_bytes(data) + size_of_val(data.values()));
    Trial::new(
        device,
        traffic,
        (),
        move |()| op(),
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
