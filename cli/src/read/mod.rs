//! Reads a file into rows of numbers. `docs/files.md` gives the conventions and the limits.

mod collector;
mod lines;
mod matrix_market;
mod memory;
mod number;
#[cfg(test)]
mod tests;
mod text;
mod values;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

use lines::Lines;
pub use values::{Dtype, Values};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 1024;

/// The rows of a file: row `r` is `values[offsets[r]..offsets[r + 1]]`.
#[derive(Debug)]
pub struct Table {
    pub offsets: Vec<usize>,
    pub values: Values,
    /// What the user should be told, such as which lines were skipped as a header.
    pub notes: Vec<String>,
}

/// The flags that settle ambiguous text.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Options {
    /// Skip exactly N lines at the top of a text file [default: skip a title or header]
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<usize>,
    /// The decimal mark of a text file [default: as the file shows]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
}

/// What stands between the whole part of a number and its fraction.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Reads `path` as `dtype`, or with none as a type that loses nothing. `progress` counts bytes.
///
/// # Errors
/// If the file cannot be read exactly. Print with `{:#}` to show the file, the line and the cause.
pub fn read(
    path: &Path,
    dtype: Option<Dtype>,
    options: &Options,
    progress: &ProgressBar,
) -> Result<Table> {
    let open_and_read = || {
        let file = File::open(path)?;
        progress.set_length(file.metadata()?.len());
        read_stream(progress.wrap_read(file), path, dtype, options)
    };
    open_and_read().with_context(|| path.display().to_string())
}

/// Picks the reader for a stream. It never seeks, so that pipes work.
fn read_stream(
    bytes: impl Read,
    path: &Path,
    dtype: Option<Dtype>,
    options: &Options,
) -> Result<Table> {
    let mut decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    let mut head = Vec::new();
    decoded.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    ensure!(
        !head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()),
        "not a supported format: it holds binary data, where Matrix Market or text was expected"
    );

    let lines = Lines::new(head.as_slice().chain(decoded));
    let named_mtx = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mtx"));
    if named_mtx || matrix_market::starts_with_banner(&head) {
        matrix_market::read(lines, dtype)
    } else {
        text::read(lines, dtype, options)
    }
}
