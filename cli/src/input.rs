//! Reading the user's file, with a progress bar and its notes on standard error.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::read::{self, Dtype, Table};

/// A bar that shows only on a terminal, and leaves nothing behind.
pub fn progress_bar(template: &str) -> Result<ProgressBar> {
    Ok(ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear))
}

/// Reads a file, or standard input if the path is `-`.
pub fn load(path: &Path, dtype: Option<Dtype>, options: &read::Options) -> Result<Table> {
    let table = read::read(
        path,
        dtype,
        options,
        &progress_bar("reading {wide_bar} {bytes}/{total_bytes}")?,
    )?;
    for note in &table.notes {
        // Nobody may be listening, and `eprintln!` would then panic.
        let _ = writeln!(io::stderr(), "note: {}: {note}", read::name_of(path));
    }
    Ok(table)
}
