//! The banner and the size line.

use anyhow::{Result, bail, ensure};

use super::words;
use crate::read::lines::quote;
use crate::read::number::{self, Element};
use crate::read::sparse::{MAX_COLUMNS, MAX_ROWS};

const MAX_ENTRIES: usize = i32::MAX as usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Coordinate,
    Array,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Real,
    Integer,
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    General,
    Symmetric,
    Skew,
}

pub struct Banner {
    pub layout: Layout,
    pub field: Field,
    pub symmetry: Symmetry,
}

pub struct Size {
    pub rows: usize,
    pub columns: usize,
    /// As stored in the file, before symmetry is expanded.
    pub entries: usize,
}

/// Takes one `%` as well as two, since C's `printf` turns the banner's `%%` into one.
pub fn starts_with_banner(text: &[u8]) -> bool {
    let Some(rest) = text.trim_ascii_start().strip_prefix(b"%") else { return false };
    let name = words(rest.strip_prefix(b"%").unwrap_or(rest)).next();
    !rest.starts_with(b" ") && name.is_some_and(|name| name.eq_ignore_ascii_case(b"MatrixMarket"))
}

impl Symmetry {
    /// The value that stands across the diagonal from `value`, if it fits.
    pub fn mirror<T: Element>(self, value: T) -> Option<T> {
        if self == Self::Skew { value.checked_negation() } else { Some(value) }
    }
}

impl Banner {
    pub fn parse(line: &[u8]) -> Result<Self> {
        let parts: Vec<_> = words(line).take(6).map(<[u8]>::to_ascii_lowercase).collect();
        let (true, [_, object, layout, field, symmetry]) = (starts_with_banner(line), &parts[..])
        else {
            bail!(
                "expected a banner such as \"%%MatrixMarket matrix coordinate real general\", \
                 found {}",
                quote(line)
            );
        };
        choose(object, &[("matrix", ())])?;
        let banner = Self {
            layout: choose(
                layout,
                &[("coordinate", Layout::Coordinate), ("array", Layout::Array)],
            )?,
            field: choose(
                field,
                &[
                    ("real", Field::Real),
                    ("double", Field::Real),
                    ("float", Field::Real),
                    ("integer", Field::Integer),
                    ("unsigned-integer", Field::Integer),
                    ("pattern", Field::Pattern),
                ],
            )?,
            symmetry: choose(
                symmetry,
                &[
                    ("general", Symmetry::General),
                    ("symmetric", Symmetry::Symmetric),
                    ("skew-symmetric", Symmetry::Skew),
                ],
            )?,
        };
        ensure!(
            (banner.layout, banner.field) != (Layout::Array, Field::Pattern),
            "an array cannot be a pattern, since it has no coordinates"
        );
        ensure!(
            (banner.field, banner.symmetry) != (Field::Pattern, Symmetry::Skew),
            "a pattern cannot be skew-symmetric, since it has no signs"
        );
        Ok(banner)
    }
}

impl Size {
    pub fn parse(line: &[u8], banner: &Banner) -> Result<Self> {
        let parts: Vec<_> = words(line).take(4).collect();
        let (rows, columns, entries) = match (banner.layout, &parts[..]) {
            (Layout::Coordinate, &[rows, columns, entries]) => (rows, columns, Some(entries)),
            (Layout::Array, &[rows, columns]) => (rows, columns, None),
            (Layout::Coordinate, _) => {
                bail!("expected the counts of rows, columns and entries, found {}", quote(line))
            }
            (Layout::Array, _) => {
                bail!("expected the counts of rows and columns, found {}", quote(line))
            }
        };
        let rows = count(rows, "rows", MAX_ROWS)?;
        let columns = count(columns, "columns", MAX_COLUMNS)?;
        ensure!(
            banner.symmetry == Symmetry::General || rows == columns,
            "a symmetric or skew-symmetric matrix must be square, but this is {rows} by {columns}"
        );
        let cells = rows.saturating_mul(columns);
        let entries = match (entries, banner.symmetry) {
            (Some(entries), _) => count(entries, "entries", MAX_ENTRIES)?,
            _ if cells > MAX_ENTRIES => {
                bail!("{rows} by {columns} entries are more than the limit of {MAX_ENTRIES}")
            }
            (None, Symmetry::General) => cells,
            (None, Symmetry::Symmetric) => (cells + rows) / 2,
            (None, Symmetry::Skew) => (cells - rows) / 2,
        };
        Ok(Self { rows, columns, entries })
    }
}

fn choose<T: Copy>(word: &[u8], choices: &[(&str, T)]) -> Result<T> {
    let Some(&(_, choice)) = choices.iter().find(|(name, _)| name.as_bytes() == word) else {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        bail!("{} is not supported; expected {}", quote(word), names.join(" or "));
    };
    Ok(choice)
}

fn count(word: &[u8], what: &str, limit: usize) -> Result<usize> {
    ensure!(number::is_digits(word), "{} is not a count of {what}", quote(word));
    match number::integer(word) {
        Some(count) if count <= limit as i128 => Ok(count as usize),
        _ => bail!("{} {what} are more than the limit of {limit}", quote(word)),
    }
}
