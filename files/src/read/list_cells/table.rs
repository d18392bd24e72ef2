//! What a table needs of such a file beyond its lists: the names, and the cells that hold one number.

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
    // CSV has no types, so a column with any text is text, even if some of it looks like a number.
    let mut found = vec![(None, false); layout.names.len()];
    layout.for_each_row(lines, |row| {
        for ((kind, has_text), cell) in zip(&mut found, row.cells()) {
            *kind = kind_of(cell).max(*kind);
            *has_text |= kind_of(cell) == Some(Kind::NoNumbers);
        }
        Ok(())
    })?;
    for (name, found) in zip(&layout.names, found).skip(options.skip_columns.unwrap_or(0)) {
        match found {
            // It is an index.
            _ if name.is_empty() => {}
            (Some(Kind::Singles), true) => contents.add(name, Kind::Unreadable)?,
            (kind, _) => kind.map_or(Ok(()), |kind| contents.add(name, kind))?,
        }
    }
    Ok(())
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
        _ => Kind::NoNumbers,
    })
}

pub fn read_singles(lines: Lines<impl Read>, layout: &Layout, singles: &mut Singles) -> Result<()> {
    let outcome = layout.for_each_row(lines, |row| {
        for (column, (name, cell)) in zip(1.., zip(&layout.names, row.cells())) {
            if singles.wants(name) && !is_null(cell) {
                singles.push(name, cell, Place { line: row.line(), column })?;
            }
        }
        singles.end_row(row.line())
    });
    outcome.map(drop)
}
