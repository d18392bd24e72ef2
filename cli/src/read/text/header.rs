//! Tells a title or a header from the first row of numbers.

use std::io::Read;

use anyhow::{Result, bail, ensure};

use crate::read::lines::{Lines, quote};
use crate::read::matrix_market::starts_with_banner;
use crate::read::number::is_number;

/// Words that stand in a row in place of a number, and so are never taken for a column's name.
const PLACEHOLDERS: [&str; 9] = ["na", "n/a", "#n/a", "null", "none", "missing", "-", "?", "∞"];

/// What came before the current line, which is the first to be read as a row.
pub struct Top {
    pub empty_rows: usize,
    /// False if the file has ended, so that there is no current line.
    pub has_more: bool,
    pub note: Option<String>,
}

/// Moves past `count` lines, or with no count past those that are plainly not data.
pub fn skip(lines: &mut Lines<impl Read>, count: Option<usize>) -> Result<Top> {
    let Some(count) = count else { return skip_detected(lines) };
    for line in 0..count {
        ensure!(lines.advance()?, "line {line}: the file ends within --skip-lines {count}");
    }
    Ok(Top { empty_rows: 0, has_more: lines.advance()?, note: None })
}

fn skip_detected(lines: &mut Lines<impl Read>) -> Result<Top> {
    let (mut header_end, mut empty_rows, mut shown) = (0, 0, String::new());
    let has_more = loop {
        if !lines.advance()? {
            break false;
        }
        let text = lines.text();
        if starts_with_banner(text) {
            bail!("line {}: a Matrix Market banner must come first in the file", lines.number());
        } else if words(text).next().is_none() {
            empty_rows += 1;
        } else if is_header(text) {
            (header_end, empty_rows, shown) = (lines.number(), 0, quote(text));
        } else {
            break true;
        }
    };

    if header_end > 0 {
        ensure!(has_more, "line {}: the file ends without a row of numbers", lines.number());
        ensure!(
            empty_rows == 0 || has_text(lines.text()),
            "line {}: a blank line below the header could be an empty row; \
             pass --skip-lines {header_end} if it is, or --skip-lines {} if it is not",
            header_end + 1,
            header_end + empty_rows
        );
    }
    let note = match header_end {
        0 => (lines.number() == 0).then(|| "the file is empty".to_owned()),
        1 => Some(format!("skipped line 1 as a header: {shown}")),
        _ => Some(format!("skipped lines 1 to {header_end} as a header, ending with {shown}")),
    };
    Ok(Top { empty_rows, has_more, note })
}

/// Whether the line holds anything but numbers and separators.
pub fn has_text(line: &[u8]) -> bool {
    !words(line).all(is_number)
}

/// Errs towards data: a header taken for a row gives an error, but the reverse would lose a row.
fn is_header(line: &[u8]) -> bool {
    if line.starts_with(b"# ") || line.starts_with(b"% ") {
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
    let mut cells = line.split(|byte| b",;\t\"".contains(byte));
    names > others && !cells.any(|cell| is_number(cell.trim_ascii()))
}

fn is_name(word: &[u8]) -> bool {
    let text = String::from_utf8_lossy(word);
    let is_placeholder = PLACEHOLDERS.iter().any(|known| text.eq_ignore_ascii_case(known));
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    let is_like_number = text.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_numeric);
    !(is_number(word) || is_like_number || is_placeholder || is_spreadsheet_error)
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| b" \t,;\"".contains(byte)).filter(|word| !word.is_empty())
}
