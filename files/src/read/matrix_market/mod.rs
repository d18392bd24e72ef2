//! Matrix Market files: each row of the matrix becomes a row of its stored values.

mod assemble;
mod header;

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::collector::{Collector, Declared};
use super::lines::{Lines, Place, quote};
use super::sparse::{Cells, Matrix};
use super::{DType, Reader, Values, memory, number};
pub use header::starts_with_banner;
use header::{Banner, Field, Layout, Size};

/// The line of each entry, for errors that show only once the rows are put together.
///
/// Entries mostly follow each other, so it keeps just the `(entry, line)` that starts each run.
#[derive(Default)]
struct EntryLines(Vec<(usize, usize)>);

impl EntryLines {
    fn record(&mut self, entry: usize, line: usize) -> Result<()> {
        match self.0.last() {
            Some((first, first_line)) if line - first_line == entry - first => Ok(()),
            _ => memory::push(&mut self.0, (entry, line)),
        }
    }

    fn line_of(&self, entry: usize) -> usize {
        let (first, first_line) = self.0[self.0.partition_point(|run| run.0 <= entry) - 1];
        first_line + (entry - first)
    }
}

pub fn read(mut lines: Lines<impl Read>, reader: &Reader, keeps_columns: bool) -> Result<Matrix> {
    reader.options.expect_no_text_flags("Matrix Market")?;
    reader.options.expect_no_column("Matrix Market")?;
    while lines.advance()? && lines.text().trim_ascii().is_empty() {}
    let banner =
        Banner::parse(lines.text()).with_context(|| format!("line {}", lines.number().max(1)))?;
    ensure!(
        advance_to_data(&mut lines)?,
        "line {}: the file ends before the size of the matrix",
        lines.number()
    );
    let size =
        Size::parse(lines.text(), &banner).with_context(|| format!("line {}", lines.number()))?;

    let mut cells = Cells::new(size.rows, size.columns, keeps_columns);
    let (values, entry_lines) = read_entries(lines, &banner, &size, reader.dtype, &mut cells)?;
    with_values!(values, items => match banner.layout {
        Layout::Coordinate => assemble::sparse(cells, items, banner.symmetry, &entry_lines),
        Layout::Array => assemble::dense(&items, &size, keeps_columns, banner.symmetry, &entry_lines),
    })
}

/// Reserves nothing ahead, since the size line may promise more than the file holds.
fn read_entries(
    mut lines: Lines<impl Read>,
    banner: &Banner,
    size: &Size,
    dtype: Option<DType>,
    cells: &mut Cells,
) -> Result<(Values, EntryLines)> {
    let declared =
        if banner.field == Field::Integer { Declared::Integers } else { Declared::Reals };
    let mut values = Collector::new(dtype, declared);
    let mut entry_lines = EntryLines::default();
    let promised = size.entries;

    for entry in 0..promised {
        ensure!(
            advance_to_data(&mut lines)?,
            "line {}: the file ends after {entry} of its {promised} entries",
            lines.number()
        );
        let line = lines.number();
        let at = |column| Place { line, column };
        entry_lines.record(entry, line)?;

        if let Some((row, column, value)) = split_plain(lines.text(), banner, size)
            && value.is_none_or(|value| values.push_plain(value, |_| false).is_some())
        {
            cells.push(row, column)?;
            continue;
        }

        let mut words = words(lines.text());
        let found = [words.next(), words.next(), words.next(), words.next()];
        let (row, column, value) = match (banner.layout, banner.field, found) {
            (Layout::Array, _, [Some(value), None, ..]) => {
                values.push(value, at(1))?;
                continue;
            }
            (Layout::Coordinate, Field::Pattern, [Some(row), Some(column), None, _]) => {
                (row, column, None)
            }
            (
                Layout::Coordinate,
                Field::Real | Field::Integer,
                [Some(row), Some(column), Some(value), None],
            ) => (row, column, Some(value)),
            _ => {
                bail!("line {line}: expected {}, found {}", entry_form(banner), quote(lines.text()))
            }
        };
        let row = index(row, "row", size.rows).context(at(1))?;
        let column = index(column, "column", size.columns).context(at(2))?;
        cells.push(row, column)?;
        value.map_or(Ok(()), |value| values.push(value, at(3)))?;
    }
    if banner.field == Field::Pattern {
        values.push_ones(promised)?;
    }
    ensure!(
        !advance_to_data(&mut lines)?,
        "line {}: there are more entries than the {promised} that the size line gives",
        lines.number()
    );
    Ok((values.finish(), entry_lines))
}

/// The fast way, for an entry as programs write it: its row, its column and the text of its value.
#[inline]
fn split_plain<'a>(
    line: &'a [u8],
    banner: &Banner,
    size: &Size,
) -> Option<(u32, u32, Option<&'a [u8]>)> {
    let index = |text: &'a [u8], count: usize| {
        let (index, rest) = number::plain_digits(text)?;
        let is_plain =
            (1..=count as i64).contains(&index) && rest.first().is_none_or(u8::is_ascii_whitespace);
        is_plain.then(|| (index as u32 - 1, rest.trim_ascii_start()))
    };
    let (row, rest) = index(line.trim_ascii(), size.rows)?;
    let (column, value) = index(rest, size.columns)?;
    match (banner.layout, banner.field) {
        (Layout::Array, _) => None,
        (_, Field::Pattern) => value.is_empty().then_some((row, column, None)),
        _ => Some((row, column, Some(value))),
    }
}

fn entry_form(banner: &Banner) -> &'static str {
    match (banner.layout, banner.field) {
        (Layout::Array, _) => "one value",
        (_, Field::Pattern) => "a row and a column",
        _ => "a row, a column and a value",
    }
}

fn index(word: &[u8], what: &str, count: usize) -> Result<u32> {
    match number::integer(word).or_else(|| number::whole_decimal(word)) {
        Some(index) if (1..=count as i128).contains(&index) => Ok((index - 1) as u32),
        _ => bail!("expected a {what} from 1 to {count}, found {}", quote(word)),
    }
}

/// Moves to the next line that is neither blank nor a comment, and says whether there is one.
fn advance_to_data(lines: &mut Lines<impl Read>) -> Result<bool> {
    while lines.advance()? {
        if !matches!(lines.text().trim_ascii_start(), [] | [b'%', ..]) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}
