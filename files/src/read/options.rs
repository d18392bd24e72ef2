//! What a reader has been told about its file. [`Reader`](super::Reader) documents each.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::Nulls;
use super::padding::Padding;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub column: Option<String>,
    pub nulls: Nulls,
    pub padding: Option<Padding>,
    pub skip_lines: Option<usize>,
    pub skip_columns: Option<usize>,
    pub decimal: Option<DecimalMark>,
    pub thousands: Option<Thousands>,
    pub row_groups: Option<Range<usize>>,
    pub max_expansion: Option<u64>,
}

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

/// What stands between groups of three digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thousands {
    /// `1 200` is one number.
    Space,
    /// `1 200` is two.
    None,
}

impl Options {
    pub(super) fn commas_may_separate(&self) -> bool {
        self.decimal != Some(DecimalMark::Comma)
    }
}

/// A flag that had no effect would leave the user with other rows than they believe.
impl Options {
    pub(super) fn expect_no_column(&self, format: &str) -> Result<()> {
        ensure!(self.column.is_none(), "--column picks a list by name, and {format} has none");
        Ok(())
    }

    pub(super) fn expect_no_text_flags(&self, format: &str) -> Result<()> {
        for (flag, is_given) in [
            ("--skip-lines", self.skip_lines.is_some()),
            ("--skip-columns", self.skip_columns.is_some()),
        ] {
            ensure!(!is_given, "{flag} is for CSV and text, and this is {format}");
        }
        self.expect_no_marks(format)
    }

    pub(super) fn expect_no_row_groups(&self) -> Result<()> {
        ensure!(self.row_groups.is_none(), "only Parquet and Arrow files have row groups");
        Ok(())
    }

    pub(super) fn expect_no_marks(&self, format: &str) -> Result<()> {
        for (flag, is_given) in
            [("--decimal", self.decimal.is_some()), ("--thousands", self.thousands.is_some())]
        {
            ensure!(!is_given, "{flag} is for CSV and text of plain numbers, and this is {format}");
        }
        Ok(())
    }
}
