//! Writes a file in the format that its name gives, whole or not at all.

mod arrow;
mod npy;
mod parquet;
mod replace;
mod results;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use serrate::Table;

use crate::{Error, Monitor, Result, extension};
pub use results::{Results, Shape};

/// The batches of a file's rows. There is at least one, unless making it has failed.
type Batches<'a> = &'a mut dyn Iterator<Item = Results>;
type Out<'a> = &'a mut (dyn Write + Send);

const NO_BATCHES: &str = "there is no batch to give the columns' types";

#[derive(Clone, Copy)]
enum Format {
    JsonLines,
    Csv,
    Parquet,
    ArrowFile,
    ArrowStream,
    Npy,
}

/// A file to write. It takes the place of an earlier one only once it is whole.
#[derive(Clone)]
#[must_use]
pub struct Writer {
    path: PathBuf,
    format: Format,
    monitor: Arc<dyn Monitor>,
}

impl Writer {
    /// Nothing is made yet.
    ///
    /// # Errors
    /// Unless the name ends in `.parquet`, `.arrow`, `.feather`, `.arrows`, `.jsonl`, `.ndjson`, `.csv`
    /// or `.npy`.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let format = match extension(&path).as_str() {
            "jsonl" | "ndjson" => Format::JsonLines,
            "csv" => Format::Csv,
            "parquet" => Format::Parquet,
            "arrow" | "feather" => Format::ArrowFile,
            "arrows" => Format::ArrowStream,
            "npy" => Format::Npy,
            _ => {
                let cause = "the name must end in .jsonl, .csv, .parquet, .arrow, .arrows or .npy";
                return Err(Error::writing(&path, anyhow!(cause)));
            }
        };
        Ok(Self { path, format, monitor: Arc::new(()) })
    }

    /// Who hears of the work as it goes.
    pub fn monitor(mut self, monitor: impl Monitor + 'static) -> Self {
        self.monitor = Arc::new(monitor);
        self
    }

    /// The file that it writes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the rows of all the tables as Parquet or Arrow, holding one at a time. They have the same
    /// columns, and there is at least one.
    ///
    /// # Errors
    /// The first error among the tables, or else the file's. Any earlier file is then as it was.
    pub fn tables<E: From<Error>>(
        &self,
        tables: impl IntoIterator<Item = Result<Table, E>>,
    ) -> Result<(), E> {
        self.stream(tables, |tables, out| {
            let batches = &mut tables.map(|table| Ok(table.to_arrow()?));
            match self.format {
                Format::Parquet => parquet::batches(batches, out),
                Format::ArrowFile => arrow::file(batches, out),
                Format::ArrowStream => arrow::stream(batches, out),
                Format::JsonLines | Format::Csv | Format::Npy => {
                    bail!("a table's name must end in .parquet, .arrow, .feather or .arrows")
                }
            }
        })
    }

    /// Writes one column from the host, holding a batch at a time. The batches have one type and kind
    /// of shape, and there is at least one. `name` is the column's, in formats that have names.
    ///
    /// # Errors
    /// The first error among the batches, or else the file's. Any earlier file is then as it was.
    ///
    /// # Panics
    /// If a batch's offsets do not fit its values.
    pub fn results<E: From<Error>>(
        &self,
        name: &str,
        batches: impl IntoIterator<Item = Result<Results, E>>,
    ) -> Result<(), E> {
        self.stream(batches, |batches, out| match self.format {
            Format::JsonLines => text::all_json_lines(batches, out),
            Format::Csv => text::csv(batches, out),
            Format::Parquet => parquet::results(name, batches, out),
            Format::ArrowFile => arrow::file(&mut batches.map(|it| arrow::batch(name, it)), out),
            Format::ArrowStream => {
                arrow::stream(&mut batches.map(|it| arrow::batch(name, it)), out)
            }
            Format::Npy => npy::npy(batches, out),
        })
    }

    /// Gives `write` the batches before the first error, and keeps its file only if there was none.
    fn stream<B, E: From<Error>>(
        &self,
        batches: impl IntoIterator<Item = Result<B, E>>,
        write: impl FnOnce(&mut dyn Iterator<Item = B>, Out) -> anyhow::Result<()>,
    ) -> Result<(), E> {
        let mut failure = None;
        let written = replace::replace(&self.path, &*self.monitor, |out| {
            let keep = |batch: Result<B, E>| batch.map_err(|error| failure = Some(error)).ok();
            write(&mut batches.into_iter().map_while(keep).fuse(), out)?;
            ensure!(failure.is_none(), "a batch failed");
            Ok(())
        });
        match failure {
            Some(error) => Err(error),
            None => Ok(written.map_err(|cause| Error::writing(&self.path, cause))?),
        }
    }
}

/// Writes a line of JSON for each row. NaN and the infinities are spelled as Python reads them.
///
/// # Errors
/// Those of `out`.
///
/// # Panics
/// If the offsets do not fit the values.
pub fn write_json_lines(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    text::json_lines(results, out)
}

/// Makes these bytes a file's contents, in one step.
///
/// # Errors
/// If it cannot be written. Any earlier file is then as it was.
pub fn replace(path: &Path, contents: &[u8], monitor: &dyn Monitor) -> Result<()> {
    replace::replace(path, monitor, |out| Ok(out.write_all(contents)?))
        .map_err(|cause| Error::writing(path, cause))
}
