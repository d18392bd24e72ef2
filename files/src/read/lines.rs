//! Numbered lines, and how messages point into them.

use std::fmt;
use std::io::{BufRead, BufReader, Read};
use std::mem::take;

use anyhow::{Context, Result, ensure};

use super::memory;

pub const MAX_LINE_MIB: usize = 256;
const BUFFER_BYTES: usize = 1 << 16;

/// The lines of a stream, each ended by LF, CRLF or CR. The last line end starts no line.
///
/// More CRs before an LF are part of the same end: Python's `csv` writes CR CR LF on Windows.
pub struct Lines<R> {
    reader: BufReader<R>,
    text: Vec<u8>,
    number: usize,
    ended_with_cr: bool,
    /// The empty lines whose CRs have been read, in looking for an LF.
    empty_lines_ahead: usize,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(BUFFER_BYTES, reader);
        Self { reader, text: Vec::new(), number: 0, ended_with_cr: false, empty_lines_ahead: 0 }
    }

    /// The current line, without its end.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Moves to the next line, and says whether there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        let found = self.read_line().with_context(|| format!("line {}", self.number + 1))?;
        self.number += usize::from(found);
        Ok(found)
    }

    #[inline(always)]
    fn read_line(&mut self) -> Result<bool> {
        self.text.clear();
        if take(&mut self.ended_with_cr) {
            self.empty_lines_ahead = self.read_past_crs()?;
        }
        if self.empty_lines_ahead > 0 {
            self.empty_lines_ahead -= 1;
            return Ok(true);
        }
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!self.text.is_empty());
            }
            let length = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            ensure!(
                self.text.len() + length <= MAX_LINE_MIB << 20,
                "the line is longer than the limit of {MAX_LINE_MIB} MiB"
            );
            memory::reserve(&mut self.text, length)?;
            self.text.extend_from_slice(&buffer[..length]);
            if let Some(&end) = buffer.get(length) {
                self.ended_with_cr = end == b'\r';
                self.reader.consume(length + 1);
                return Ok(true);
            }
            self.reader.consume(length);
        }
    }

    /// Reads the rest of a line end that began with CR, and counts the empty lines in it.
    #[inline]
    fn read_past_crs(&mut self) -> Result<usize> {
        let mut count = 0;
        loop {
            match self.reader.fill_buf()?.first() {
                Some(b'\r') => count += 1,
                Some(b'\n') => break,
                _ => return Ok(count),
            }
            self.reader.consume(1);
        }
        self.reader.consume(1);
        Ok(0)
    }
}

/// Where a value stands. Columns count values from 1, as a spreadsheet's do.
#[derive(Clone, Copy)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// Some of a file's text for a message: shortened, and with invisible characters spelled out.
pub fn quote(text: &[u8]) -> String {
    const SHOWN_BYTES: usize = 60;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN_BYTES)]);
    format!("{shown:?}{}", if text.len() > SHOWN_BYTES { "..." } else { "" })
}
