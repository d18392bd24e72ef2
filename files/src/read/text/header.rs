//! Tells a title or a header from the first row of numbers.

use std::io::Read;

use anyhow::{Result, bail, ensure};

use super::cells::{cells, counts_from_zero, separator_of};
use super::words::{has_text, is_blank, is_comment, is_name, words};
use crate::read::lines::{Lines, quote};
use crate::read::matrix_market::starts_with_banner;
use crate::read::number::is_number;
use crate::read::{Options, memory};

/// What came before the current line, which is the first to be read as a row.
#[derive(Default)]
pub struct Top {
    /// The last line of the title and header.
    pub header: Option<Header>,
    pub empty_rows: usize,
    /// False if the file has ended, so that there is no current line.
    pub has_more: bool,
    /// Whether the current line could be a header, since no flag or line above rules that out.
    pub may_be_header: bool,
    pub note: Option<String>,
}

pub struct Header {
    text: Vec<u8>,
    pub line: usize,
    pub separator: u8,
    /// How many cells it has, up to its last name.
    pub width: usize,
    /// How many of those come before its first name.
    pub unnamed: usize,
}

impl Header {
    fn of(lines: &Lines<impl Read>) -> Result<Self> {
        let mut text = Vec::new();
        memory::extend(&mut text, lines.text())?;
        let separator = separator_of(&text, true);
        let names = || (1..).zip(cells(&text, separator)).filter(|(_, cell)| !cell.is_empty());
        let unnamed = names().next().map_or(0, |(column, _)| column - 1);
        let width = names().last().map_or(0, |(column, _)| column);
        Ok(Self { text, line: lines.number(), separator, width, unnamed })
    }

    /// Whether `line` has a label under this header, and no other text: a row, though it may be empty.
    fn is_above_labelled(&self, line: &[u8], options: &Options) -> bool {
        let labels = options.skip_columns.unwrap_or(self.unnamed);
        (1..self.width).contains(&labels) && !cells(line, self.separator).skip(labels).any(has_text)
    }

    fn names_every_cell_of(&self, line: &[u8]) -> bool {
        let separator = separator_of(line, true);
        let names = cells(&self.text, separator).filter(|cell| !cell.is_empty()).count();
        self.unnamed + names >= cells(line, separator).count()
    }
}

/// Moves past the lines that `--skip-lines` gives, or without it past those that are plainly not data.
pub fn skip(lines: &mut Lines<impl Read>, options: &Options) -> Result<Top> {
    let Some(count) = options.skip_lines else { return skip_detected(lines, options) };
    let mut header = None;
    for line in 0..count {
        ensure!(lines.advance()?, "line {line}: the file ends within --skip-lines {count}");
        // Rows may be skipped along with their header, which still describes the others.
        let text = lines.text();
        let is_row = |header: &Header| {
            !starts_with_empty_cell(text)
                && (!has_text(text) || header.is_above_labelled(text, options))
        };
        if !is_blank(text) && !header.as_ref().is_some_and(is_row) {
            header = Some(Header::of(lines)?);
        }
    }
    Ok(Top { header, has_more: lines.advance()?, ..Top::default() })
}

fn skip_detected(lines: &mut Lines<impl Read>, options: &Options) -> Result<Top> {
    let (mut header, mut empty_rows) = (None::<Header>, 0);
    let has_more = loop {
        if !lines.advance()? {
            break false;
        }
        let text = lines.text();
        if starts_with_banner(text) {
            bail!("line {}: a Matrix Market banner must come first in the file", lines.number());
        } else if is_blank(text) {
            empty_rows += 1;
        } else if header.as_ref().is_some_and(|header| header.is_above_labelled(text, options)) {
            break true;
        } else if is_header(text) {
            (header, empty_rows) = (Some(Header::of(lines)?), 0);
        } else {
            break true;
        }
    };

    let (first_row, line) = (lines.text(), lines.number());
    let header_end = header.as_ref().map_or(0, |header| header.line);
    let may_be_header =
        !header.as_ref().is_some_and(|header| header.names_every_cell_of(first_row));
    ensure!(
        !(may_be_header && starts_with_empty_cell(first_row) && words(first_row).any(is_number)),
        "line {line}: {} could be a header above a column of labels, or a row that lacks its first \
         value; pass --skip-lines {line} if it is a header, or --skip-lines {header_end} if it is not",
        quote(first_row)
    );
    if header.is_some() {
        ensure!(has_more, "line {line}: the file ends without a row of numbers");
        ensure!(
            empty_rows == 0 || (may_be_header && has_text(first_row)),
            "line {}: a blank line below the header could be an empty row; \
             pass --skip-lines {header_end} if it is, or --skip-lines {} if it is not",
            header_end + 1,
            header_end + empty_rows
        );
    }
    let note = match header.as_ref().map(|header| (header.line, quote(&header.text))) {
        None => (line == 0).then(|| "the file is empty".to_owned()),
        Some((1, shown)) => Some(format!("skipped line 1 as a header: {shown}")),
        Some((end, shown)) => {
            Some(format!("skipped lines 1 to {end} as a header, ending with {shown}"))
        }
    };
    Ok(Top { header, empty_rows, has_more, may_be_header, note })
}

/// Errs towards data: a header taken for a row gives an error, but the reverse would lose a row.
fn is_header(line: &[u8]) -> bool {
    if is_comment(line) {
        return true;
    }
    // With an index, pandas heads the columns that have no names `,0,1,2`.
    let numbers = cells(line, separator_of(line, true)).skip_while(|cell| cell.is_empty());
    if starts_with_empty_cell(line) && (words(line).all(is_name) || counts_from_zero(numbers)) {
        return true;
    }
    if !words(line).next().is_some_and(is_name) {
        return false;
    }
    let names = words(line).filter(|word| is_name(word)).count();
    let others = words(line).count() - names;
    if names == 1 {
        // One name with a digit in it, such as `l2` or `O.5`, may be a mistyped number.
        return others == 0 && !line.iter().any(u8::is_ascii_digit);
    }
    // A title may mention a number, as in `Rainfall in 2024`, but not in a cell of its own.
    let parts = || line.split(|byte| b",;\t\"".contains(byte)).filter(|part| !is_blank(part));
    let is_label_and_values = parts().count() > 1 && !parts().skip(1).any(has_text);
    names > others && !is_label_and_values && !parts().any(|part| is_number(part.trim_ascii()))
}

fn starts_with_empty_cell(line: &[u8]) -> bool {
    cells(line, separator_of(line, true)).next().is_some_and(<[u8]>::is_empty)
}
