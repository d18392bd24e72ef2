//! Reductions.

use rayon::prelude::*;

use super::{check_rows, input_bytes};
use crate::layouts::shapes::splitmix64;
use crate::layouts::trial::{Expected, Traffic, check_each};
use crate::layouts::{Dataset, Trial};
use crate::{DeviceVector, RaggedRef, Result};

pub fn max<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    reduction(data, rows, RaggedRef::row_max, |row| {
        Expected::exactly(first_greatest(row).map_or(f32::NEG_INFINITY, |at| row[at]))
    })
}

pub fn mean<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    reduction(data, rows, RaggedRef::row_mean, |row| {
        let (sum, length) = (sum(row, 20), row.len() as f64);
        Expected { value: sum.value / length, tolerance: sum.tolerance / length }
    })
}

pub fn var<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    reduction(
        data,
        rows,
        |rows| rows.row_var(0),
        |row| {
            let length = row.len() as f64;
            let mean = sum(row, 0).value / length;
            let squares =
                Expected::sum(row.iter().map(|&value| (f64::from(value) - mean).powi(2)), 400);
            Expected {
                value: squares.value / length,
                tolerance: squares.tolerance / length + f64::from(f32::MIN_POSITIVE),
            }
        },
    )
}

pub fn argmax<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Trial<'a> {
    let number = |position: Option<usize>| position.map_or(-1.0, |position| position as f64);
    let traffic = Traffic::Reads(input_bytes(data) + 8 * data.rows());
    Trial::new(
        rows.device(),
        traffic,
        (),
        |()| rows.row_argmax(),
        move |(), found| {
            let found: Vec<f64> =
                found.to_vec()?.into_par_iter().map(|position| number(position.get())).collect();
            check_rows(data, &found, |row| Expected::exactly(number(first_greatest(row))))
        },
    )
}

pub fn shuffled_sum<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Result<Trial<'a>> {
    let mut order: Vec<usize> = (0..data.rows()).collect();
    order.par_sort_unstable_by_key(|&row| splitmix64(row as u64));
    let (view, traffic) =
        (rows.select_rows(&order)?, Traffic::Reads(input_bytes(data) + 4 * data.rows()));
    Ok(Trial::new(
        rows.device(),
        traffic,
        view,
        |view| view.row_sum(),
        move |_, found| check_each(&found.to_vec()?, order.len(), |i| sum(data.row(order[i]), 16)),
    ))
}

fn reduction<'a>(
    data: &'a Dataset,
    rows: &'a RaggedRef<f32>,
    reduce: fn(&RaggedRef<f32>) -> Result<DeviceVector<f32>>,
    expected: fn(&[f32]) -> Expected,
) -> Trial<'a> {
    let traffic = Traffic::Reads(input_bytes(data) + 4 * data.rows());
    Trial::new(
        rows.device(),
        traffic,
        (),
        move |()| reduce(rows),
        move |(), found| check_rows(data, &found.to_vec()?, expected),
    )
}

fn sum(row: &[f32], roundings: usize) -> Expected {
    Expected::sum(row.iter().map(|&value| value.into()), roundings)
}

fn first_greatest(row: &[f32]) -> Option<usize> {
    let greatest = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    row.iter()
        .position(|value| value.is_nan())
        .or_else(|| row.iter().position(|&value| value == greatest))
}
