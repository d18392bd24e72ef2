//! Numbers that may only count the columns or the rows, as pandas and R write them.
//!
//! Each doubt lasts only while the lines form a table, as those programs' lines always do.

use anyhow::{Result, bail};

use super::cells::{BLANKS, cells, counts_from_zero, separator_of};
use super::header::Header;
use super::words::is_blank;
use crate::read::lines::quote;
use crate::read::number::integer;

/// A first line like `0,1,2`.
pub struct NumberedColumns {
    line: usize,
    shown: String,
    separator: u8,
    width: usize,
    is_suspect: bool,
}

impl NumberedColumns {
    pub fn suspect(first_row: &[u8], line: usize) -> Option<Self> {
        let separator = separator_of(first_row, true);
        counts_from_zero(cells(first_row, separator)).then(|| {
            let (shown, width) = (quote(first_row), cells(first_row, separator).count());
            Self { line, shown, separator, width, is_suspect: false }
        })
    }

    /// Takes each line, and says whether the doubt lasts.
    pub fn observe(&mut self, text: &[u8], line: usize, commas_separate: bool) -> bool {
        if line == self.line || is_blank(text) {
            return true;
        }
        if self.separator != BLANKS {
            self.is_suspect = true;
            return cells(text, self.separator).count() == self.width;
        }
        // Lists of edges start with `0 1`, and of counts with `0`, so these need fractions below.
        self.is_suspect |= text.contains(if commas_separate { &b'.' } else { &b',' });
        cells(text, separator_of(text, commas_separate)).count() == self.width
    }

    pub fn finish(&self, header: Option<&Header>) -> Result<()> {
        let Self { line, shown, is_suspect: true, .. } = self else { return Ok(()) };
        bail!(
            "line {line}: {shown} could be a row, or a header that numbers the columns; \
             pass --skip-lines {line} if it is a header, or --skip-lines {} if it is not",
            header.map_or(0, |header| header.line)
        )
    }
}

/// A first column that counts the rows, under a header that is one cell short.
pub struct NumberedRows {
    header_line: usize,
    separator: u8,
    width: usize,
    rows: usize,
    last_number: Option<i128>,
}

impl NumberedRows {
    /// A header of one cell is more likely a title.
    pub fn suspect(header: &Header) -> Option<Self> {
        let &Header { line: header_line, separator, width, .. } = header;
        let width = width + 1;
        (width > 2).then_some(Self { header_line, separator, width, rows: 0, last_number: None })
    }

    /// Takes each line, and says whether the doubt lasts.
    pub fn observe(&mut self, text: &[u8]) -> bool {
        if is_blank(text) {
            return true;
        }
        let mut cells = cells(text, self.separator);
        let number = cells.next().and_then(integer);
        let follows = match self.last_number {
            Some(last) => number == Some(last + 1),
            None => matches!(number, Some(0 | 1)),
        };
        (self.last_number, self.rows) = (number, self.rows + 1);
        follows && 1 + cells.count() == self.width
    }

    pub fn finish(&self) -> Result<()> {
        let Self { header_line, rows: 2.., .. } = self else { return Ok(()) };
        bail!(
            "line {header_line}: the header is one cell short, and the first column counts the rows; \
             pass --skip-columns 1 if it holds labels, or --skip-columns 0 if it is data"
        )
    }
}
