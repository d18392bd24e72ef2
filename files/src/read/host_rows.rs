//! One list column of any file, in the host's memory: whole, or in batches.

use anyhow::Result;

use super::columnar::{ColumnarFile, Lists};
use super::format::{Binary, Text};
use super::lines::Lines;
use super::source::Source;
use super::{Reader, Values, contain, json, list_cells, matrix_market, numpy, text};

/// Rows in the host's memory: row `r` is `values[offsets[r]..offsets[r + 1]]`.
#[derive(Debug)]
pub struct HostRows {
    /// The column's, in a format that has names.
    pub name: Option<String>,
    /// They start at 0, and never decrease.
    pub offsets: Vec<usize>,
    /// The values of all rows, end to end.
    pub values: Values,
    /// What the user should be told, such as which lines were skipped as a header.
    pub notes: Vec<String>,
}

/// The batches of [`Reader::row_batches`]. It ends after an error.
pub struct RowBatches {
    reader: Reader,
    rest: Option<Rest>,
    had_padding: bool,
}

enum Rest {
    Whole(HostRows),
    Lists(Lists),
}

impl RowBatches {
    pub(super) fn open(source: Source, reader: Reader) -> Result<Self> {
        let rest = match source {
            Source::Binary(Binary::Columnar(format), file) => {
                Rest::Lists(Lists::open(&ColumnarFile::open(format, file, &reader)?, &reader)?)
            }
            Source::Binary(Binary::Npy, file) => {
                Rest::Whole(contain::run(&*reader.monitor, file.limit, || {
                    numpy::read_npy(&file, &reader)
                })?)
            }
            Source::Binary(Binary::Npz, file) => {
                let read = || numpy::read_npz(&file, &reader, false);
                Rest::Whole(contain::run(&*reader.monitor, file.limit, read)?.rows)
            }
            Source::Text(format, bytes) => {
                Rest::Whole(read_text(format, Lines::new(bytes), &reader)?)
            }
        };
        Ok(Self { reader, rest: Some(rest), had_padding: false })
    }

    pub(super) fn whole(mut self) -> Result<HostRows> {
        let rest = self.rest.take().expect("nothing has been read");
        self.read(rest, u64::MAX)
    }

    fn read(&mut self, rest: Rest, bytes: u64) -> Result<HostRows> {
        let mut rows = match rest {
            Rest::Whole(rows) => rows,
            Rest::Lists(mut lists) => {
                let rows = lists.read(&self.reader, bytes)?;
                self.rest = (!lists.has_ended()).then_some(Rest::Lists(lists));
                rows
            }
        };
        if let Some(padding) = &self.reader.options.padding {
            self.had_padding |= padding.trim(&mut rows);
            if self.rest.is_none() && !self.had_padding {
                rows.notes.push(padding.note_on_absence());
            }
        }
        Ok(rows)
    }
}

impl Iterator for RowBatches {
    type Item = crate::Result<HostRows>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest.take()?;
        let rows = self.read(rest, self.reader.batch_bytes);
        Some(self.reader.naming_file(rows))
    }
}

fn read_text(format: Text, lines: Lines<impl std::io::Read>, reader: &Reader) -> Result<HostRows> {
    let &Reader { dtype, ref options, .. } = reader;
    match format {
        Text::MatrixMarket => Ok(matrix_market::read(lines, reader, false)?.rows),
        Text::Json => {
            options.expect_no_text_flags("JSON Lines")?;
            json::read(lines, dtype, options)
        }
        Text::ListCells(layout) => {
            options.expect_no_marks("a file with lists in its cells")?;
            list_cells::read(lines, &layout, dtype, options)
        }
        Text::Rows => {
            options.expect_no_column("this CSV or text")?;
            text::read(lines, dtype, options)
        }
    }
}
