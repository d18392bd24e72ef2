//! NumPy's `.npy`, which holds only rectangles and has no nulls.

use std::io::Write;

use anyhow::{Context, Result, bail};
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};
use serrate::Number;

use super::{Results, Shape};
use crate::read::with_vec;

const OTHER_FORMATS: &str = "write .parquet, .arrow, .jsonl or .csv instead";

pub fn npy(results: Results, out: &mut dyn Write) -> Result<()> {
    with_vec!(results.values, values => write(values, results.shape, out))
}

fn write<T: Number + AutoSerialize>(
    mut values: Vec<T>,
    shape: Shape,
    out: &mut dyn Write,
) -> Result<()> {
    if let Shape::UnlessEmpty(_) = shape {
        for (row, value) in values.iter_mut().enumerate().filter(|&(row, _)| shape.is_null(row)) {
            *value = T::from(f64::NAN).with_context(|| {
                format!("row {row} is empty, and integers in .npy have no null; {OTHER_FORMATS}")
            })?;
        }
    }
    let dimensions = match shape {
        Shape::Lists(offsets) => vec![offsets.len() as u64 - 1, common_length(offsets)? as u64],
        _ => vec![values.len() as u64],
    };
    let mut array =
        WriteOptions::new().default_dtype().shape(&dimensions).writer(out).begin_nd()?;
    array.extend(values)?;
    Ok(array.finish()?)
}

fn common_length(offsets: &[usize]) -> Result<usize> {
    let lengths = offsets.windows(2).map(|row| row[1] - row[0]);
    let first = lengths.clone().next().unwrap_or(0);
    if let Some((row, length)) = lengths.enumerate().find(|&(_, length)| length != first) {
        bail!(
            ".npy needs rows of one length, but row 0 has {first} values and row {row} has \
             {length}; {OTHER_FORMATS}"
        );
    }
    Ok(first)
}
