//! Reads a file into rows of numbers. `docs/files.md` gives the conventions and the limits.

mod collector;
mod column;
mod columnar;
mod contain;
mod convert;
mod expansion;
mod format;
mod json;
mod lines;
mod list_cells;
mod matrix_market;
mod memory;
mod nulls;
mod number;
mod numpy;
mod options;
mod padding;
mod progress;
mod reader;
mod source;
mod sparse;
#[cfg(test)]
mod tests;
mod text;

use anyhow::Result;
use serrate::DType;

use crate::{Nulls, Values};
use format::{Binary, Text};
use lines::Lines;
use number::Element;
use options::Options;
pub use options::{DecimalMark, Thousands};
pub use reader::Reader;
use source::Source;

/// Rows in the host's memory: row `r` is `values[offsets[r]..offsets[r + 1]]`.
#[derive(Debug)]
pub struct HostRows {
    /// They start at 0, and never decrease.
    pub offsets: Vec<usize>,
    /// The values of all rows, end to end.
    pub values: Values,
    /// What the user should be told, such as which lines were skipped as a header.
    pub notes: Vec<String>,
}

fn rows(source: Source, reader: &Reader) -> Result<HostRows> {
    let mut rows = untrimmed_rows(source, reader)?;
    if let Some(padding) = &reader.options.padding
        && !padding.trim(&mut rows)
    {
        rows.notes.push(padding.note_on_absence());
    }
    Ok(rows)
}

fn untrimmed_rows(source: Source, reader: &Reader) -> Result<HostRows> {
    let &Reader { dtype, ref options, .. } = reader;
    match source {
        Source::Binary(format, file) => {
            contain::run(&*reader.monitor, file.limit, || match format {
                Binary::Parquet => columnar::read_parquet(file.file, file.limit, reader),
                Binary::ArrowFile => columnar::read_arrow_file(&file.file, reader),
                Binary::ArrowStream => columnar::read_arrow_stream(&file.file, reader),
                Binary::Npy => numpy::read_npy(&file, reader),
                Binary::Npz => numpy::read_npz(&file, reader),
            })
        }
        Source::Text(Text::MatrixMarket, bytes) => {
            options.expect_no_text_flags("Matrix Market")?;
            options.expect_no_column("Matrix Market")?;
            matrix_market::read(Lines::new(bytes), dtype)
        }
        Source::Text(Text::Json, bytes) => {
            options.expect_no_text_flags("JSON Lines")?;
            json::read(Lines::new(bytes), dtype, options)
        }
        Source::Text(Text::ListCells(layout), bytes) => {
            options.expect_no_marks("a file with lists in its cells")?;
            list_cells::read(Lines::new(bytes), &layout, dtype, options)
        }
        Source::Text(Text::Rows, bytes) => {
            options.expect_no_column("this CSV or text")?;
            text::read(Lines::new(bytes), dtype, options)
        }
    }
}
