//! Reading the user's file: its flags, a progress bar, and notes on standard error.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serrate::DType;
use serrate_files::{self as files, HostRows, Monitor, Reader, Values, name_of};

use crate::guard;

/// The flags of every command that reads a file.
#[derive(clap::Args, Default)]
pub struct Flags {
    /// The list column to read, with dots for one inside structs [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub column: Option<String>,
    /// What to do about null rows and items
    #[arg(long, value_name = "HOW", default_value = "error")]
    nulls: Nulls,
    /// Take this value, such as nan, 0 or -1, off the end of each row
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, value_parser = parse_number)]
    padding: Option<String>,
    /// Skip exactly N lines at the top of a text file [default: skip a title or header]
    #[arg(long, value_name = "N")]
    skip_lines: Option<usize>,
    /// Skip exactly N columns at the left of a text file [default: skip a column of labels]
    #[arg(long, value_name = "N")]
    skip_columns: Option<usize>,
    /// The decimal mark of a text file [default: as the file shows]
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// What marks thousands in a text file [default: none, unless the file leaves a doubt]
    #[arg(long, value_name = "MARK")]
    thousands: Option<Thousands>,
    /// Let a compressed file expand to N times its size [default: 100]
    #[arg(long, value_name = "N")]
    max_expansion: Option<u64>,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Nulls {
    /// Stop at the first, and name its row
    #[default]
    Error,
    /// Make a null row empty, and leave a null item out
    Drop,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum DecimalMark {
    Point,
    Comma,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Thousands {
    Space,
    None,
}

impl Flags {
    /// Reads a file, or standard input if the path is `-`.
    pub fn load(&self, path: &Path, dtype: Option<DType>) -> files::Result<HostRows> {
        let rows = self.reader(path, &reading_bar()).dtype(dtype).rows(self.column.as_deref())?;
        print_notes(path, &rows.notes);
        Ok(rows)
    }

    pub fn reader(&self, path: &Path, bar: &ProgressBar) -> Reader {
        let reader = self.padding.iter().fold(Reader::new(path), Reader::padding);
        reader
            .monitor(Reading { name: name_of(path), bar: bar.clone() })
            .nulls(match self.nulls {
                Nulls::Error => files::Nulls::Error,
                Nulls::Drop => files::Nulls::Drop,
            })
            .skip_lines(self.skip_lines)
            .skip_columns(self.skip_columns)
            .decimal(self.decimal.map(|mark| match mark {
                DecimalMark::Point => files::DecimalMark::Point,
                DecimalMark::Comma => files::DecimalMark::Comma,
            }))
            .thousands(self.thousands.map(|mark| match mark {
                Thousands::Space => files::Thousands::Space,
                Thousands::None => files::Thousands::None,
            }))
            .max_expansion(self.max_expansion)
    }
}

/// Keeps the text, since `f64` would round a large integer.
fn parse_number(text: &str) -> Result<String, &'static str> {
    text.parse::<f64>().map(|_| text.to_owned()).map_err(|_| "expected a number")
}

pub fn dtype_parser() -> impl TypedValueParser<Value = DType> {
    PossibleValuesParser::new(Values::DTYPES.iter().map(|dtype| dtype.name()))
        .try_map(|name| name.parse::<DType>())
}

pub fn print_notes(path: &Path, notes: &[String]) {
    for note in notes {
        // Nobody may be listening, and `eprintln!` would then panic.
        let _ = writeln!(io::stderr(), "note: {}: {note}", name_of(path));
    }
}

pub fn reading_bar() -> ProgressBar {
    progress_bar("reading {wide_bar} {bytes}/{total_bytes}").expect("the template is valid")
}

/// A bar that shows only on a terminal, and leaves nothing behind.
pub fn progress_bar(template: &str) -> Result<ProgressBar> {
    Ok(ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear))
}

struct Reading {
    name: String,
    bar: ProgressBar,
}

impl Monitor for Reading {
    fn progress(&self, done: u64, total: Option<u64>) {
        if let Some(total) = total.filter(|_| self.bar.length() != total) {
            self.bar.set_length(total);
        }
        self.bar.set_position(done);
    }

    fn decoding_starts(&self, largest: u64, total: u64) {
        guard::start_limit(self.name.clone(), largest, total);
    }

    fn decoding_ends(&self) {
        guard::end_limit();
    }
}
