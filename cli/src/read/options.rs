//! The flags that say how to read a file.

use anyhow::{Result, ensure};

/// The flags of every command that reads a file.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Options {
    /// The list column to read, with dots for one inside structs [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub column: Option<String>,
    /// What to do about null rows and items
    #[arg(long, value_name = "HOW", default_value = "error")]
    pub nulls: Nulls,
    /// Skip exactly N lines at the top of a text file [default: skip a title or header]
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<usize>,
    /// Skip exactly N columns at the left of a text file [default: skip a column of labels]
    #[arg(long, value_name = "N")]
    pub skip_columns: Option<usize>,
    /// The decimal mark of a text file [default: as the file shows]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// What marks thousands in a text file [default: none, unless the file leaves a doubt]
    #[arg(long, value_name = "MARK")]
    pub thousands: Option<Thousands>,
    /// Let a compressed file expand to N times its size [default: 100]
    #[arg(long, value_name = "N")]
    pub max_expansion: Option<u64>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq)]
pub enum Nulls {
    /// Stop at the first, and name its row
    #[default]
    Error,
    /// Make a null row empty, and leave a null item out
    Drop,
}

/// What stands between the whole part of a number and its fraction.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// What stands between groups of three digits.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum Thousands {
    Space,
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
            ("--decimal", self.decimal.is_some()),
            ("--thousands", self.thousands.is_some()),
        ] {
            ensure!(!is_given, "{flag} is for CSV and text, and this is {format}");
        }
        Ok(())
    }
}
