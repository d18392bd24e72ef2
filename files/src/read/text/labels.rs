//! Columns of labels at the left, which are not data.

use anyhow::{Result, ensure};

use super::cells::{BLANKS, separator_of, split_first, unquoted};
use super::header::Header;
use super::words::{has_text, is_blank, is_name, words};
use crate::read::Options;
use crate::read::lines::{Place, quote};
use crate::read::number::{is_digits, is_number};

const REMEDY: &str =
    "pass --skip-columns 1 if the first column holds labels, or --skip-columns 0 if it is data";

pub struct Labels {
    pub columns: usize,
    pub separator: u8,
    commas_separate: bool,
    shown_by: Sign,
    /// The last row's line, if its label is a word for a total.
    total_line: Option<usize>,
}

enum Sign {
    Flag,
    /// The header has this many cells, and the first is empty.
    EmptyHeaderCell(usize),
    Quotes,
    /// The header has this many cells, and the first row starts with a name. So must every other.
    Names {
        width: usize,
        first: String,
        line: usize,
    },
}

impl Labels {
    /// The labels that `--skip-columns` gives, or else that the top of the file shows.
    pub fn find(
        header: Option<&Header>,
        first_row: &[u8],
        line: usize,
        options: &Options,
    ) -> Result<Option<Self>> {
        let commas_separate = options.commas_may_separate();
        let above_labels = header.filter(|header| header.unnamed > 0);
        let mut separator = above_labels
            .map_or_else(|| separator_of(first_row, commas_separate), |header| header.separator);
        let (first, rest) = split_first(first_row, separator);
        let (columns, shown_by) = match (options.skip_columns, above_labels) {
            (Some(columns), _) => (columns, Sign::Flag),
            (None, Some(&Header { line: above, unnamed, width, .. })) => {
                ensure!(
                    unnamed == 1,
                    "line {above}: the header starts with {unnamed} empty cells; \
                     pass --skip-columns with the number of columns that hold labels"
                );
                ensure!(
                    rest.is_some() || words(first).count() < 2,
                    "line {line}: the header starts with an empty cell, but has other separators \
                     than this row; {REMEDY}"
                );
                (1, Sign::EmptyHeaderCell(width))
            }
            (None, None) if is_row_name(first, rest) => (1, Sign::Quotes),
            (None, None) => {
                let Some(header) = header.filter(|header| has_named_label(header, first_row))
                else {
                    return Ok(None);
                };
                separator = header.separator;
                let first = quote(unquoted(split_first(first_row, separator).0));
                (1, Sign::Names { width: header.width, first, line })
            }
        };
        Ok((columns > 0).then_some(Self {
            columns,
            separator,
            commas_separate,
            shown_by,
            total_line: None,
        }))
    }

    /// What the user should be told, unless they asked for it.
    pub fn note(&self, first_row: &[u8]) -> Option<String> {
        let first = quote(unquoted(split_first(first_row, self.separator).0));
        let note = format!("left out the first column as labels, starting with {first}");
        (!matches!(self.shown_by, Sign::Flag)).then_some(note)
    }

    /// A spreadsheet's author may not have meant its last line as data.
    pub fn note_on_total(&self) -> Option<String> {
        self.total_line
            .map(|line| format!("line {line} looks like a total, but is a row like any other"))
    }

    /// The line without its labels.
    pub fn cut<'a>(&mut self, mut text: &'a [u8], line: usize) -> Result<&'a [u8]> {
        if is_blank(text) {
            return Ok(&[]);
        }
        if self.separator == BLANKS {
            // The rows so far may have had a label and nothing else.
            self.separator = separator_of(text, self.commas_separate);
        }
        for column in 1..=self.columns {
            let (label, rest) = split_first(text, self.separator);
            let (place, is_quoted) = (Place { line, column }, label.starts_with(b"\""));
            if column == 1 {
                self.total_line = is_total(unquoted(label)).then_some(line);
            }
            let quotes = memchr::memchr_iter(b'"', label).count();
            ensure!(!is_quoted || quotes.is_multiple_of(2), "{place}: the quote is never closed");
            ensure!(
                is_quoted || !matches!(self.shown_by, Sign::Quotes),
                "{place}: {} is not in quotes, as the labels above are; {REMEDY}",
                quote(label)
            );
            if let Sign::Names { first, line: first_line, .. } = &self.shown_by {
                // One name among numbers is more likely a fault than a label.
                let remedy = "; pass --skip-columns 1 if the first column holds labels";
                ensure!(
                    !is_number(unquoted(label)),
                    "line {first_line}, column 1: {first} is not a number, as line {line} has there{}",
                    if line > first_line + 1 { remedy } else { "" }
                );
            }
            let Some(rest) = rest else {
                // A footer, or a row with other separators, must not pass for the label of no values.
                let is_label = match self.shown_by {
                    Sign::Flag => !words(label).skip(1).any(is_number),
                    Sign::EmptyHeaderCell(_) | Sign::Quotes => is_digits(label),
                    Sign::Names { .. } => false,
                };
                ensure!(
                    is_label || (is_quoted && label.ends_with(b"\"")),
                    "{place}: {} lacks the separator of the lines above",
                    quote(label)
                );
                return Ok(&[]);
            };
            text = if self.separator == b'\t' { rest } else { rest.trim_ascii_start() };
        }
        Ok(text)
    }

    /// A header that leaves later columns unnamed too may be a title that stands off to the right.
    pub fn check_last_value(&self, place: Place) -> Result<()> {
        ensure!(
            !matches!(self.shown_by, Sign::EmptyHeaderCell(width) if place.column > width),
            "{place}: the header names neither this column nor the first; {REMEDY}"
        );
        ensure!(
            !matches!(self.shown_by, Sign::Names { width, .. } if place.column > width),
            "{place}: the header does not name this column, and the first holds no numbers; \
             pass --skip-columns 1 if that holds labels"
        );
        Ok(())
    }
}

/// Whether the row starts with a name and a value. Between blanks, a name could end in a number of its
/// own, and so could one that holds a stronger separator than the header's.
fn has_named_label(&Header { separator, width, .. }: &Header, row: &[u8]) -> bool {
    let (first, rest) = split_first(row, separator);
    (separator != BLANKS && width > 1)
        && is_name(unquoted(first))
        && (separator == separator_of(row, true) || !words(first).any(is_number))
        && rest.is_some_and(|rest| !has_text(split_first(rest, separator).0))
}

fn is_total(label: &[u8]) -> bool {
    let words = ["total", "totals", "grand total", "sum", "all"];
    words.iter().any(|word| label.eq_ignore_ascii_case(word.as_bytes()))
}

/// R quotes the name of a row and not its numbers. A cell with a comma needs its quotes anyway.
fn is_row_name(first: &[u8], rest: Option<&[u8]>) -> bool {
    let name = unquoted(first);
    first.starts_with(b"\"")
        && (is_digits(name) || (is_name(name) && !name.contains(&b',')))
        && rest.is_some_and(|rest| !is_blank(rest) && !rest.trim_ascii_start().starts_with(b"\""))
}
