//! A line as a spreadsheet sees it: cells between one kind of separator.
//!
//! Headers and labels need this view, since a name may hold spaces and other separators.

use std::iter::successors;

/// The separator of a line that has no other. Any run of spaces and tabs counts as one.
pub const BLANKS: u8 = b' ';

pub fn counts_from_zero<'a>(cells: impl Iterator<Item = &'a [u8]>) -> bool {
    (0..).zip(cells).all(|(number, cell): (usize, _)| cell == number.to_string().as_bytes())
}

/// What follows a quoted first cell, or else the strongest separator outside quotes.
pub fn separator_of(line: &[u8], commas_separate: bool) -> u8 {
    let line = without_leading_spaces(line);
    let is_separator = |byte: &u8| b";\t".contains(byte) || (*byte == b',' && commas_separate);
    if line.starts_with(b"\"") {
        let after = without_leading_spaces(&line[quoted_length(line)..]);
        return after.first().copied().filter(is_separator).unwrap_or(BLANKS);
    }
    let has = |separator: &[u8]| {
        let mut outside_quotes = line.split(|&byte| byte == b'"').step_by(2);
        outside_quotes.any(|part| memchr::memmem::find(part, separator).is_some())
    };
    // Beside a comma, tabs only align.
    let is_used = |&byte: &u8| has(&[byte]) && !(byte == b'\t' && commas_separate && has(b",\t"));
    b";\t,".iter().copied().filter(is_separator).find(is_used).unwrap_or(BLANKS)
}

/// The first cell, with any quotes, and what follows its separator if it has one.
pub fn split_first(line: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    let line = if separator == BLANKS { line.trim_ascii() } else { without_leading_spaces(line) };
    let ends_cell = |&byte: &u8| byte == separator || (separator == BLANKS && byte == b'\t');
    let quoted = quoted_length(line);
    match line[quoted..].iter().position(ends_cell).map(|length| quoted + length) {
        Some(end) => (line[..end].trim_ascii(), Some(&line[end + 1..])),
        None => (line.trim_ascii(), None),
    }
}

/// Each cell, without its quotes.
pub fn cells(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let next = move |&(_, rest): &(_, Option<_>)| rest.map(|rest| split_first(rest, separator));
    successors(Some(split_first(line, separator)), next).map(|(cell, _)| unquoted(cell))
}

pub fn unquoted(cell: &[u8]) -> &[u8] {
    match cell {
        [b'"', inside @ .., b'"'] => inside.trim_ascii(),
        _ => cell,
    }
}

/// The bytes of the quoted text that `line` starts with. A doubled quote does not end it.
fn quoted_length(line: &[u8]) -> usize {
    let mut length = 0;
    while let [b'"', inside @ ..] = &line[length..] {
        length += memchr::memchr(b'"', inside).map_or(1 + inside.len(), |inside| inside + 2);
    }
    length
}

fn without_leading_spaces(line: &[u8]) -> &[u8] {
    &line[line.iter().take_while(|&&byte| byte == b' ').count()..]
}
