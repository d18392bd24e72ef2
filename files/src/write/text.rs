//! JSON Lines and CSV, with a line for each row.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use serrate::Number;

use super::{Batches, Results, Shape};

pub fn json_lines(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let is_list = matches!(results.shape, Shape::Lists(_));
    let mut line = Vec::new();
    with_values!(&results.values, values => {
        for row in rows(values, &results.shape) {
            line.clear();
            line.extend(is_list.then_some(b'['));
            for (position, &number) in row.iter().enumerate() {
                line.extend_from_slice(if position == 0 { b"" } else { b", " });
                spell(number, &mut line)?;
                // A row may be as large as memory.
                out.write_all(&line)?;
                line.clear();
            }
            line.extend_from_slice(match (is_list, row) {
                (true, _) => b"]\n",
                (false, []) => b"null\n",
                (false, _) => b"\n",
            });
            out.write_all(&line)?;
        }
    });
    Ok(())
}

pub fn all_json_lines(batches: Batches, out: &mut dyn Write) -> Result<()> {
    for batch in batches {
        json_lines(&batch, out)?;
    }
    Ok(())
}

/// It has no header. A null or an empty list is `""`, since many readers skip a blank line.
pub fn csv(batches: Batches, out: &mut dyn Write) -> Result<()> {
    let mut table = csv::WriterBuilder::new().flexible(true).from_writer(out);
    let mut field = Vec::new();
    for Results { values, shape } in batches {
        with_values!(values, values => for row in rows(&values, &shape) {
            for &number in row {
                field.clear();
                spell(number, &mut field)?;
                table.write_field(&field)?;
            }
            table.write_record(None::<&[u8]>)?;
        });
    }
    Ok(table.flush()?)
}

/// The numbers on each line, of which a null has none.
fn rows<'a, T>(values: &'a [T], shape: &'a Shape) -> impl Iterator<Item = &'a [T]> {
    let count = if let Shape::Lists(offsets) = shape { offsets.len() - 1 } else { values.len() };
    (0..count).map(move |row| match shape {
        Shape::Lists(offsets) => &values[offsets[row]..offsets[row + 1]],
        _ if shape.is_null(row) => &[],
        _ => &values[row..=row],
    })
}

/// JSON has no words for these three, so they are spelled as Python and JavaScript read them.
fn spell(number: impl Number + Serialize, text: &mut Vec<u8>) -> io::Result<()> {
    match number.to_f64() {
        Some(f64::INFINITY) => write!(text, "Infinity"),
        Some(f64::NEG_INFINITY) => write!(text, "-Infinity"),
        Some(float) if float.is_nan() => write!(text, "NaN"),
        _ => Ok(serde_json::to_writer(text, &number)?),
    }
}
