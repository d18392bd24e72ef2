//! Text with a row on each line.

mod fields;
mod header;
mod marks;
mod punctuation;

use std::io::Read;

use anyhow::{Result, anyhow};

use super::collector::{Collector, Declared};
use super::lines::Lines;
use super::{Dtype, Options, Table, memory};
use fields::Fields;
use punctuation::Punctuation;

pub fn read(mut lines: Lines<impl Read>, dtype: Option<Dtype>, options: &Options) -> Result<Table> {
    let top = header::skip(&mut lines, options.skip_lines)?;
    let mut offsets = memory::zeros(1 + top.empty_rows)?;
    let mut values = Collector::new(dtype, Declared::Nothing);
    let mut scratch = Vec::new();
    let mut punctuation = Punctuation::new(options.decimal);

    // An error on the first line of numbers may mean that it is a header after all.
    let mut may_be_header = options.skip_lines.is_none();
    let mut more = top.has_more;
    while more {
        let line = lines.number();
        match read_row(lines.text(), line, &mut punctuation, &mut values, &mut scratch) {
            Err(error) if may_be_header && header::has_text(lines.text()) => {
                return Err(anyhow!(
                    "{error:#}; if this line is a header, pass --skip-lines {line}"
                ));
            }
            result => result?,
        }
        memory::push(&mut offsets, values.len())?;
        may_be_header = false;
        more = lines.advance()?;
    }
    punctuation.finish()?;
    let notes = top.note.into_iter().chain(note_on_last_rows(&offsets)).collect();
    Ok(Table { offsets, values: values.finish(), notes })
}

/// Editors and spreadsheets leave blank lines at the end that nobody meant as rows.
fn note_on_last_rows(offsets: &[usize]) -> Option<String> {
    match offsets.windows(2).rev().take_while(|row| row[0] == row[1]).count() {
        0 => None,
        1 => Some("the last line holds no numbers, and is an empty row".to_owned()),
        count => Some(format!("the last {count} lines hold no numbers, and are empty rows")),
    }
}

fn read_row(
    text: &[u8],
    line: usize,
    punctuation: &mut Punctuation,
    values: &mut Collector,
    scratch: &mut Vec<u8>,
) -> Result<()> {
    let commas_separate = punctuation.start_line(text, line)?;
    let mut fields = Fields::new(text, line, commas_separate);
    let plain = punctuation.plain_line(text, scratch)?;
    loop {
        punctuation.observe_blank_separators(fields.take_plain(&plain, values), line);
        let Some(field) = fields.next()? else { return Ok(()) };
        values.push(punctuation.with_decimal_point(&field)?, field.place)?;
    }
}
