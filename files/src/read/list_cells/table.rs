//! What a table needs of such a file beyond its lists: the names, and the cells that hold one number.

use std::borrow::Cow;
use std::io::Read;
use std::iter::zip;

use anyhow::Result;

use super::layout::{Layout, is_absent};
use super::list;
use crate::read::Options;
use crate::read::contents::{Contents, Kind};
use crate::read::lines::{Lines, Place};
use crate::read::number::is_number;
use crate::read::singles::Singles;
use crate::read::text::words::is_null;

pub fn list_columns(
    lines: Lines<impl Read>,
    layout: &Layout,
    options: &Options,
    contents: &mut Contents,
) -> Result<()> {
    let mut found = vec![Cells::default(); layout.names.len()];
    layout.for_each_row(lines, |row| {
        zip(&mut found, row.cells()).for_each(|(column, cell)| column.add(cell, row.separator));
        Ok(())
    })?;
    for (name, cells) in zip(&layout.names, found).skip(options.skip_columns.unwrap_or(0)) {
        // A column with no name is an index.
        if let Some(kind) = cells.kind().filter(|_| !name.is_empty()) {
            contents.add(name, kind)?;
        }
    }
    Ok(())
}

/// What the cells of one column hold.
#[derive(Clone, Copy, Default)]
struct Cells {
    kind: Option<Kind>,
    has_text: bool,
    has_point: bool,
    has_comma: bool,
    /// One that cannot be a separator of thousands.
    has_decimal_comma: bool,
}

impl Cells {
    fn add(&mut self, cell: &[u8], separator: u8) {
        // Among commas, a quoted `1,2` may as well be a list.
        let kind = kind_of(&if separator == b',' { cell.into() } else { with_point(cell) });
        self.kind = kind.max(self.kind);
        self.has_text |= matches!(kind, Some(Kind::NoNumbers | Kind::Unreadable));
        if kind == Some(Kind::Singles) {
            let after_comma = cell.splitn(2, |&byte| byte == b',').nth(1);
            self.has_point |= cell.contains(&b'.');
            self.has_comma |= after_comma.is_some();
            self.has_decimal_comma |= after_comma.is_some_and(|digits| digits.len() != 3);
        }
    }

    /// CSV has no types, so a column with any text is text, even if some of it looks like a number.
    fn kind(self) -> Option<Kind> {
        let is_ambiguous = self.has_comma && (self.has_point || !self.has_decimal_comma);
        match self.kind {
            Some(Kind::Singles) if self.has_text || is_ambiguous => Some(Kind::Unreadable),
            kind => kind,
        }
    }
}

/// The cell with a point for its decimal comma, if that makes it a number.
fn with_point(cell: &[u8]) -> Cow<'_, [u8]> {
    let replaced =
        || cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect::<Vec<_>>();
    let may_be_number = cell.contains(&b',') && cell.last().is_some_and(u8::is_ascii_digit);
    may_be_number.then(replaced).filter(|it| is_number(it)).map_or(cell.into(), Cow::Owned)
}

fn kind_of(cell: &[u8]) -> Option<Kind> {
    Some(match list::items(cell).map(|mut items| items.next()) {
        Some(None) => Kind::EmptyLists,
        Some(Some(item)) if list::is_value(item) => Kind::Lists,
        Some(Some([b'[', ..])) => Kind::Unreadable,
        _ if is_absent(cell) => return None,
        _ if is_number(cell) => Kind::Singles,
        _ if cell.eq_ignore_ascii_case(b"true") || cell.eq_ignore_ascii_case(b"false") => {
            Kind::Unreadable
        }
        // It may be a number with a unit, or with separators.
        _ if cell.iter().any(u8::is_ascii_digit) => Kind::Unreadable,
        _ => Kind::NoNumbers,
    })
}

pub fn read_singles(lines: Lines<impl Read>, layout: &Layout, singles: &mut Singles) -> Result<()> {
    let outcome = layout.for_each_row(lines, |row| {
        for (column, (name, cell)) in zip(1.., zip(&layout.names, row.cells())) {
            if singles.wants(name) && !is_null(cell) {
                singles.push(name, &with_point(cell), Place { line: row.line, column })?;
            }
        }
        singles.end_row(row.line)
    });
    outcome.map(drop)
}
