//! Splits a line into fields.
//!
//! A CSV parser does not fit: runs of spaces separate too, and the separator is not known ahead.

use anyhow::{Result, bail, ensure};

use crate::read::collector::Collector;
use crate::read::lines::Place;

pub struct Field<'a> {
    /// Without its quotes.
    pub text: &'a [u8],
    pub place: Place,
    pub quoted: bool,
    /// Whether only spaces or tabs part it from the field before.
    pub after_blank: bool,
    /// How many empty fields stand just before it.
    pub holes_before: usize,
}

/// A line in which any bare number between separators can be read with no further question.
pub struct PlainLine<'a> {
    /// As long as the original.
    pub text: &'a [u8],
    pub separators: [u8; 3],
}

impl PlainLine<'_> {
    #[inline]
    fn separates(&self, byte: u8) -> bool {
        let [first, second, third] = self.separators;
        (byte == first) | (byte == second) | (byte == third)
    }
}

pub struct Fields<'a> {
    rest: &'a [u8],
    /// The place of the last field returned.
    place: Place,
    start_column: usize,
    commas_separate: bool,
}

impl<'a> Fields<'a> {
    /// `start` is the place before the first field: column 0, or that of the last label.
    pub fn new(text: &'a [u8], start: Place, commas_separate: bool) -> Self {
        Self { rest: text, place: start, start_column: start.column, commas_separate }
    }

    pub fn place(&self) -> Place {
        self.place
    }

    /// Moves the next fields into `values`, for as long as each is a plain number after one separator.
    /// Says whether blanks alone parted any two.
    #[inline]
    pub fn take_plain(&mut self, line: &PlainLine, values: &mut Collector) -> bool {
        let mut rest = &line.text[line.text.len() - self.rest.len()..];
        let mut has_blanks = false;
        loop {
            let (mut text, after_blank) = match rest {
                _ if self.place.column == self.start_column => (rest, false),
                [first, text @ ..] if line.separates(*first) => (text, first.is_ascii_whitespace()),
                _ => break,
            };
            while let [b' ', after_space @ ..] = text {
                text = after_space;
            }
            let Some(after) = values.push_plain(text, |byte| line.separates(byte)) else { break };
            rest = after;
            has_blanks |= after_blank;
            self.place.column += 1;
        }
        self.rest = &self.rest[self.rest.len() - rest.len()..];
        has_blanks
    }

    /// The next field that is not empty. Those at the end of a line are padding.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Field<'a>>> {
        let is_first = self.place.column == self.start_column;
        let (mut marks, mut tabs, mut empty_quotes) = (0, 0, 0);
        loop {
            self.rest = match self.rest {
                [] => return Ok(None),
                [b'"', b'"', rest @ ..] => {
                    empty_quotes += 1;
                    rest
                }
                [byte, rest @ ..] if self.separates(*byte) => {
                    marks += usize::from(matches!(byte, b',' | b';'));
                    tabs += usize::from(*byte == b'\t');
                    rest
                }
                _ => break,
            };
        }
        // Beside a comma or a semicolon, tabs only align.
        let separators = if marks > 0 { marks } else { tabs };
        let holes_before = separators.saturating_sub(usize::from(!is_first)).max(empty_quotes);
        self.place.column += holes_before + 1;

        let quoted = self.rest[0] == b'"';
        let text = if quoted { self.take_quoted()? } else { self.take_bare() };
        let after_blank = !is_first && marks == 0;
        Ok(Some(Field { text, place: self.place, quoted, after_blank, holes_before }))
    }

    fn separates(&self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t' | b';') || (byte == b',' && self.commas_separate)
    }

    fn take_bare(&mut self) -> &'a [u8] {
        let length = self.rest.iter().position(|&byte| self.separates(byte));
        let (text, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        text
    }

    fn take_quoted(&mut self) -> Result<&'a [u8]> {
        let inside = &self.rest[1..];
        let Some(length) = inside.iter().position(|&byte| byte == b'"') else {
            bail!("{}: the quote is never closed", self.place);
        };
        self.rest = &inside[length + 1..];
        ensure!(
            self.rest.first().is_none_or(|&byte| self.separates(byte)),
            "{}: expected a separator after the closing quote",
            self.place
        );
        Ok(inside[..length].trim_ascii())
    }
}
