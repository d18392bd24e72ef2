//! A file, and how to read it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::padding::Padding;
use super::source::Source;
use super::{DType, DecimalMark, HostRows, Nulls, Options, Thousands};
use crate::{Error, Monitor, Result};

/// A file, and how to read it. Most options take a value, or `None` for its default.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("rain.csv");
/// use serrate_files::{Nulls, Reader, Values};
///
/// std::fs::write(&path, "monday,tuesday\n2,5\nNA,4\n")?;
/// let rain = Reader::new(&path).nulls(Nulls::Drop).rows(None)?;
/// assert_eq!((rain.values, rain.offsets), (Values::I64(vec![2, 5, 4]), vec![0, 2, 3]));
/// assert_eq!(rain.notes[0], r#"skipped line 1 as a header: "monday,tuesday""#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Reader {
    pub(super) path: PathBuf,
    pub(super) dtype: Option<DType>,
    pub(super) options: Options,
    pub(super) monitor: Arc<dyn Monitor>,
}

impl Reader {
    /// The path `-` is standard input. Nothing is opened yet.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref().to_owned();
        Self { path, dtype: None, options: Options::default(), monitor: Arc::new(()) }
    }

    /// The type to read numbers as, from [`Values::DTYPES`](crate::Values::DTYPES). One that does not
    /// fit is an error. The default loses nothing that the file holds.
    pub fn dtype(mut self, dtype: impl Into<Option<DType>>) -> Self {
        self.dtype = dtype.into();
        self
    }

    /// What to do about nulls. By default each is an error.
    pub fn nulls(mut self, nulls: impl Into<Option<Nulls>>) -> Self {
        self.options.nulls = nulls.into().unwrap_or_default();
        self
    }

    /// Takes this number, such as `-1` or `f32::NAN`, off the end of each row, as often as it is there.
    pub fn padding(mut self, value: impl ToString) -> Self {
        self.options.padding = Some(Padding(value.to_string()));
        self
    }

    /// The lines above the numbers in text. The default is any title or header.
    pub fn skip_lines(mut self, count: impl Into<Option<usize>>) -> Self {
        self.options.skip_lines = count.into();
        self
    }

    /// The columns left of the numbers in text. The default is any column of labels.
    pub fn skip_columns(mut self, count: impl Into<Option<usize>>) -> Self {
        self.options.skip_columns = count.into();
        self
    }

    /// The decimal mark in text. By default the file must show it.
    pub fn decimal(mut self, mark: impl Into<Option<DecimalMark>>) -> Self {
        self.options.decimal = mark.into();
        self
    }

    /// What marks thousands in text. By default nothing does, and a doubt is an error.
    pub fn thousands(mut self, mark: impl Into<Option<Thousands>>) -> Self {
        self.options.thousands = mark.into();
        self
    }

    /// How many times its size a compressed file may expand to. The default is 100.
    pub fn max_expansion(mut self, ratio: impl Into<Option<u64>>) -> Self {
        self.options.max_expansion = ratio.into();
        self
    }

    /// Who hears of the work as it goes.
    pub fn monitor(mut self, monitor: impl Monitor + 'static) -> Self {
        self.monitor = Arc::new(monitor);
        self
    }

    /// Reads the list column of that name, or else the only one, into the host's memory.
    ///
    /// # Errors
    /// If the file cannot be read exactly.
    pub fn rows(&self, column: Option<&str>) -> Result<HostRows> {
        let reader = self.of_column(column);
        self.naming_file(Source::open(&reader).and_then(|source| super::rows(source, &reader)))
    }

    fn of_column(&self, column: Option<&str>) -> Self {
        let mut reader = self.clone();
        reader.options.column = column.map(str::to_owned);
        reader
    }

    pub(super) fn naming_file<T>(&self, outcome: anyhow::Result<T>) -> Result<T> {
        outcome.map_err(|cause| Error::reading(&self.path, cause))
    }
}
