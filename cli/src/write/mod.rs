//! Writes results, to standard output or to a file in the format that its name gives.

mod arrow;
#[cfg(unix)]
mod interrupt;
mod npy;
mod parquet;
mod replace;
mod text;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::read::{self, Values};
pub use replace::replace;
pub use text::json_lines;

/// What an operation gave.
pub struct Results<'a> {
    /// The column's name, in formats that have one.
    pub name: &'a str,
    pub values: Values,
    pub shape: Shape<'a>,
}

#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// A value for each row.
    Numbers,
    /// The same, but a row that these offsets show to be empty has a null in its place.
    UnlessEmpty(&'a [usize]),
    /// The same, where the values are positions, with -1 under each null.
    Positions(&'a [usize]),
    /// A list for each row, with these offsets.
    Lists(&'a [usize]),
}

impl Shape<'_> {
    fn is_null(self, row: usize) -> bool {
        match self {
            Self::UnlessEmpty(offsets) | Self::Positions(offsets) => {
                offsets[row] == offsets[row + 1]
            }
            Self::Numbers | Self::Lists(_) => false,
        }
    }
}

type Writer = fn(Results, &mut (dyn Write + Send)) -> Result<()>;

/// The `--output` flag.
#[derive(Clone)]
pub struct Output {
    path: PathBuf,
    writer: Writer,
}

impl Output {
    pub fn new(path: PathBuf) -> Result<Self, &'static str> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let writer: Writer = match extension.as_str() {
            "jsonl" | "ndjson" => |results, out| text::json_lines(results, out),
            "csv" => |results, out| text::csv(results, out),
            "parquet" => parquet::parquet,
            "arrow" | "feather" => arrow::file,
            "arrows" => arrow::stream,
            "npy" => |results, out| npy::npy(results, out),
            _ => {
                return Err("the name must end in .jsonl, .csv, .parquet, .arrow, .arrows or .npy");
            }
        };
        Ok(Self { path, writer })
    }

    /// If this fails, any earlier file of that name is as it was.
    pub fn write(&self, results: Results) -> Result<()> {
        let failure = format!("cannot write {}", read::name_of(&self.path));
        let write = || replace(&self.path, |out| (self.writer)(results, out));
        read::exit_if_out_of_memory(failure.clone(), write).context(failure)
    }
}
