//! NumPy's `.npy`, which holds only rectangles and has no nulls.

use std::io::{self, Seek, Write};
use std::iter::once;

use anyhow::{Context, Result, ensure};
use serrate::Number;
use serrate::bytemuck::cast_slice;

use super::{Batches, NO_BATCHES, Results, Shape};

const OTHER_FORMATS: &str = "write .parquet, .arrow, .jsonl or .csv instead";

/// The header comes first and counts the rows, so all but the first batch wait in a temporary file.
pub fn npy(batches: Batches, out: &mut dyn Write) -> Result<()> {
    let (mut size, mut later) = (Size::default(), None);
    let mut first = batches.next().context(NO_BATCHES)?;
    size.add(&mut first)?;
    for mut batch in batches {
        size.add(&mut batch)?;
        let file = match &mut later {
            Some(file) => file,
            None => later.insert(tempfile::tempfile().context("cannot make a temporary file")?),
        };
        file.write_all(bytes_of(&batch))?;
    }
    out.write_all(&size.header(&first))?;
    out.write_all(bytes_of(&first))?;
    if let Some(mut file) = later {
        file.rewind()?;
        io::copy(&mut file, out)?;
    }
    Ok(())
}

fn bytes_of(batch: &Results) -> &[u8] {
    with_values!(&batch.values, values => cast_slice(values))
}

#[derive(Default)]
struct Size {
    rows: usize,
    /// The length of every list.
    width: Option<usize>,
}

impl Size {
    /// Also puts NaN in place of the batch's nulls.
    fn add(&mut self, Results { values, shape }: &mut Results) -> Result<()> {
        let Shape::Lists(offsets) = shape else {
            self.rows += with_values!(values, values => fill_nulls(values, shape, self.rows)?);
            return Ok(());
        };
        for length in offsets.array_windows().map(|[start, end]| end - start) {
            let (first, row) = (*self.width.get_or_insert(length), self.rows);
            ensure!(
                length == first,
                ".npy needs rows of one length, but row 0 has {first} values and row {row} has \
                 {length}; {OTHER_FORMATS}"
            );
            self.rows += 1;
        }
        Ok(())
    }

    /// `npyz` writes a header only together with its values.
    fn header(&self, Results { values, shape }: &Results) -> Vec<u8> {
        let order = if cfg!(target_endian = "little") { '<' } else { '>' };
        let (class, bytes) = (&values.dtype().name()[..1], values.dtype().bytes());
        let width = matches!(shape, Shape::Lists(_)).then(|| self.width.unwrap_or(0).to_string());
        let text = format!(
            "{{'descr': '{order}{class}{bytes}', 'fortran_order': False, 'shape': ({}, {}), }}",
            self.rows,
            width.unwrap_or_default()
        );
        // Version 1, and 118 bytes of text, so that the values start at a multiple of 64.
        let padded = format!("{text:117}").into_bytes().into_iter().chain(once(b'\n'));
        b"\x93NUMPY\x01\0\x76\0".iter().copied().chain(padded).collect()
    }
}

/// Gives the number of rows.
fn fill_nulls<T: Number>(values: &mut [T], shape: &Shape, first_row: usize) -> Result<usize> {
    if let Shape::UnlessEmpty(_) = shape {
        for (row, value) in values.iter_mut().enumerate().filter(|&(row, _)| shape.is_null(row)) {
            *value = T::from(f64::NAN).with_context(|| {
                let row = first_row + row;
                format!("row {row} is empty, and integers in .npy have no null; {OTHER_FORMATS}")
            })?;
        }
    }
    Ok(values.len())
}
