//! Records and their cells, where a cell in quotes may run over several lines, as NumPy wraps a list.
//!
//! A CSV parser does not fit: a list in brackets is one cell even without quotes.

use std::io::Read;
use std::iter::successors;

use anyhow::{Result, ensure};

use crate::read::lines::{Lines, MAX_LINE_MIB};
use crate::read::memory;
use crate::read::text::cells::{split_first, unquoted};

#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// The line that it starts on.
    pub line: usize,
    pub text: &'a [u8],
    pub separator: u8,
}

impl<'a> Record<'a> {
    pub fn is_blank(self) -> bool {
        self.text.iter().all(|&byte| byte == b' ')
    }

    pub fn has_only_separators(self) -> bool {
        self.text.iter().all(|&byte| byte == self.separator)
    }

    /// Each cell, without its quotes.
    pub fn cells(self) -> impl Iterator<Item = &'a [u8]> {
        raw_cells(self.text, self.separator).map(unquoted)
    }
}

pub struct Records<R> {
    lines: Lines<R>,
    separator: u8,
    text: Vec<u8>,
    line: usize,
}

impl<R: Read> Records<R> {
    pub fn new(lines: Lines<R>, separator: u8) -> Self {
        Self { lines, separator, text: Vec::new(), line: 0 }
    }

    pub fn current(&self) -> Record<'_> {
        Record { line: self.line, text: &self.text, separator: self.separator }
    }

    /// Moves to the next record, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.lines.advance()? {
            return Ok(false);
        }
        self.line = self.lines.number();
        self.text.clear();
        memory::extend(&mut self.text, self.lines.text())?;
        let mut last_cell = 0;
        while let Some(start) = open_cell(&self.text[last_cell..], self.separator) {
            last_cell += start;
            self.read_to_closing_quote()?;
        }
        Ok(true)
    }

    fn read_to_closing_quote(&mut self) -> Result<()> {
        loop {
            ensure!(
                self.lines.advance()? && self.text.len() <= MAX_LINE_MIB << 20,
                "line {}: the quote is never closed",
                self.line
            );
            let more = self.lines.text();
            memory::push(&mut self.text, b'\n')?;
            memory::extend(&mut self.text, more)?;
            // Quotes inside a cell come in pairs.
            if more.chunk_by(u8::eq).any(|run| run[0] == b'"' && run.len() % 2 == 1) {
                return Ok(());
            }
        }
    }
}

/// Where the last cell starts, if its quote is still open.
fn open_cell(text: &[u8], separator: u8) -> Option<usize> {
    let last = raw_cells(text, separator).last()?;
    let inside = last.strip_prefix(b"\"")?;
    let is_open = inside.chunk_by(u8::eq).all(|run| run[0] != b'"' || run.len() % 2 == 0);
    is_open.then(|| text.trim_ascii_end().len() - last.len())
}

fn raw_cells(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let split =
        move |text| split_list(text, separator).unwrap_or_else(|| split_first(text, separator));
    successors(Some(split(text)), move |&(_, rest)| rest.map(split)).map(|(cell, _)| cell)
}

/// As `split_first`, if the first cell is a list with no quotes.
fn split_list(text: &[u8], separator: u8) -> Option<(&[u8], Option<&[u8]>)> {
    let text = &text[text.iter().take_while(|&&byte| byte == b' ').count()..];
    let end = 1 + memchr::memchr3(b']', b'[', b'"', text.strip_prefix(b"[")?)?;
    let (list, after) = text.split_at(end + 1);
    let (stray, rest) = split_first(after, separator);
    (list.ends_with(b"]") && stray.is_empty()).then_some((list, rest))
}
