//! Text with a row on each line.

pub mod cells;
mod fields;
mod header;
mod labels;
mod marks;
mod numbering;
mod punctuation;
mod question;
mod rows;
mod spaces;
pub mod words;

use std::io::Read;

use anyhow::{Error, Result, anyhow, bail};

use super::lines::{Lines, quote};
use super::{DType, HostRows, Options};
use cells::{BLANKS, separator_of, split_first, unquoted};
use header::Top;
use labels::Labels;
use numbering::{NumberedColumns, NumberedRows};
use rows::Rows;
use words::{has_text, is_blank, is_comment, is_libsvm, is_name};

pub fn read(
    mut lines: Lines<impl Read>,
    dtype: Option<DType>,
    options: &Options,
) -> Result<HostRows> {
    let Top { header, empty_rows, has_more, may_be_header, note } =
        header::skip(&mut lines, options)?;
    let (header, first_line) = (header.as_ref(), lines.number());
    let labels = Labels::find(header, lines.text(), first_line, options)?;
    let labels_note = labels.as_ref().and_then(|labels| labels.note(lines.text()));
    let may_have_labels = labels.is_none() && options.skip_columns.is_none();

    let mut numbered_rows = header.filter(|_| may_have_labels).and_then(NumberedRows::suspect);
    let mut numbered_columns =
        may_be_header.then(|| NumberedColumns::suspect(lines.text(), first_line)).flatten();
    // A label may start as a comment does.
    let after_label = labels.as_ref().map(|labels| labels.separator).filter(|&it| it != BLANKS);
    let (mut comments, mut first_comment) = (0, None);
    let mut rows = Rows::new(header, labels, empty_rows, dtype, options)?;
    let mut more = has_more;
    while more {
        let (text, line) = (lines.text(), lines.number());
        if is_comment(text) && after_label.is_none_or(|separator| !text.contains(&separator)) {
            comments += 1;
            first_comment.get_or_insert(line);
            more = lines.advance()?;
            continue;
        }
        match rows.add_line(text, line) {
            Err(_) if is_libsvm(text) => bail!(
                "line {line}: {} has pairs of an index and a value, as libsvm's format does, which \
                 is not supported; save the matrix as .npz or Matrix Market",
                quote(text)
            ),
            Err(error) if line == first_line && has_text(text) => {
                let has_labels = may_have_labels && starts_with_labels(&mut lines);
                return Err(with_remedies(error, line, may_be_header, has_labels));
            }
            result => result?,
        }
        numbered_rows.take_if(|doubt| !doubt.observe(text));
        numbered_columns.take_if(|doubt| !doubt.observe(text, line, options.commas_may_separate()));
        more = lines.advance()?;
    }

    let mut table = rows.finish()?;
    numbered_columns.map_or(Ok(()), |doubt| doubt.finish(header))?;
    numbered_rows.map_or(Ok(()), |doubt| doubt.finish())?;
    table.notes.splice(..0, note.into_iter().chain(labels_note));
    table.notes.extend(
        first_comment.map(|line| format!("comments skipped: {comments}, starting on line {line}")),
    );
    Ok(table)
}

/// Text on the first row may be a header after all, or a label. Further down it is a fault.
fn with_remedies(error: Error, line: usize, may_be_header: bool, has_labels: bool) -> Error {
    let header = format!("--skip-lines {line} if this line is a header");
    let labels = "--skip-columns 1 if the first column holds labels";
    match (may_be_header, has_labels) {
        (true, true) => anyhow!("{error:#}; pass {header}, and {labels}"),
        (true, false) => anyhow!("{error:#}; pass {header}"),
        (false, true) => anyhow!("{error:#}; pass {labels}"),
        (false, false) => error,
    }
}

/// Whether the current line is a name and values, and the next, if any, starts with a name too.
fn starts_with_labels(lines: &mut Lines<impl Read>) -> bool {
    let separator = separator_of(lines.text(), true);
    let starts_with_name = |text: &[u8]| is_name(unquoted(split_first(text, separator).0));
    let (_, rest) = split_first(lines.text(), separator);
    starts_with_name(lines.text())
        && rest.is_some_and(|rest| !is_blank(rest) && !has_text(rest))
        && lines.advance().is_ok_and(|has_more| !has_more || starts_with_name(lines.text()))
}
