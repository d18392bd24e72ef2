//! A file, and how to read it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serrate::arrow_60::{self, ArrowColumn};
use serrate::{Device, Number, Table};

use super::columnar::ColumnarFile;
use super::format::Binary;
use super::padding::Padding;
use super::source::Source;
use super::{
    DType, DecimalMark, HostRows, Nulls, Options, Remote, RowBatches, SparseMatrix, Tables,
    Thousands, matrix,
};
use crate::{Error, Monitor, Result};

/// Enough to keep a GPU busy between launches.
const BATCH_BYTES: u64 = 32 << 20;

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
    pub(super) remote: Option<Arc<dyn Remote>>,
    pub(super) dtype: Option<DType>,
    pub(super) options: Options,
    pub(super) batch_bytes: u64,
    pub(super) monitor: Arc<dyn Monitor>,
}

/// What a Parquet or Arrow file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// Every column, whether or not a table can hold it.
    pub columns: Vec<ArrowColumn>,
    /// The number of rows in each row group, which Arrow calls a batch.
    pub row_groups: Vec<u64>,
}

/// How much of some columns a row group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GroupSize {
    /// Its number of rows.
    pub rows: u64,
    /// In Parquet, about what the columns' values take once decoded. In Arrow, the whole batch as stored.
    pub bytes: u64,
}

impl Reader {
    /// The path `-` is standard input. Nothing is opened yet.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref().to_owned();
        Self {
            path,
            remote: None,
            dtype: None,
            options: Options::default(),
            batch_bytes: BATCH_BYTES,
            monitor: Arc::new(()),
        }
    }

    /// Reads through `remote`, and uses the path only as the file's name. Of Parquet it fetches the
    /// first 4 KiB, the footer, and with one request each the chosen columns of the chosen row groups.
    pub fn remote(mut self, remote: impl Remote + 'static) -> Self {
        self.remote = Some(Arc::new(remote));
        self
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

    /// Reads only these row groups of a Parquet file, or batches of an Arrow one, counted from 0.
    pub fn row_groups(mut self, groups: Range<usize>) -> Self {
        self.options.row_groups = Some(groups);
        self
    }

    /// How much a batch holds before it ends, which is 32 MiB by default. It may run over by one of an
    /// Arrow file's own batches, or in Parquet by some 2^17 values of each column.
    pub fn batch_bytes(mut self, bytes: u64) -> Self {
        self.batch_bytes = bytes.max(1);
        self
    }

    /// Who hears of the work as it goes.
    pub fn monitor(mut self, monitor: impl Monitor + 'static) -> Self {
        self.monitor = Arc::new(monitor);
        self
    }

    /// As [`read`](crate::read()), with these options. It also gives what the user should be told.
    ///
    /// # Errors
    /// If the file cannot be read exactly, or lacks a column. A table of Parquet or Arrow takes no
    /// [`dtype`](Self::dtype) or [`padding`](Self::padding).
    pub fn table(&self, device: &Device, columns: &[&str]) -> Result<(Table, Vec<String>)> {
        self.naming_file(self.batches(device, columns)?.whole())
    }

    /// As [`table`](Self::table), a batch at a time. Formats other than Parquet and Arrow are one batch.
    /// There is always a last batch, which may have no rows.
    ///
    /// ```
    /// # use serrate::*;
    /// # let (folder, device) = (tempfile::tempdir()?, Device::best()?);
    /// # let path = folder.path().join("events.parquet");
    /// # let pt = RaggedDeviceArray::from_rows(&device, [vec![30f32, 12.0], vec![]])?;
    /// # serrate_files::write(&Table::new(&device).with("pt", pt)?, &path)?;
    /// let mut muons = 0;
    /// for events in serrate_files::Reader::new(&path).batches(&device, &["pt"])? {
    ///     muons += events?.ragged::<f32>("pt")?.elements();
    /// }
    /// assert_eq!(muons, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be opened, or lacks a column. A fault further in comes as a batch.
    pub fn batches(&self, device: &Device, columns: &[&str]) -> Result<Tables> {
        self.naming_file(Tables::open(device, columns, self))
    }

    /// Reads the list column of that name, or else the only one, into the host's memory.
    ///
    /// # Errors
    /// If the file cannot be read exactly.
    pub fn rows(&self, column: Option<&str>) -> Result<HostRows> {
        self.naming_file(self.row_batches(column)?.whole())
    }

    /// As [`rows`](Self::rows), a batch at a time. Formats other than Parquet and Arrow are one batch.
    /// There is always a last batch, which may have no rows, and only it has notes.
    ///
    /// # Errors
    /// If the file cannot be opened, or has no such column. A fault further in comes as a batch.
    pub fn row_batches(&self, column: Option<&str>) -> Result<RowBatches> {
        let reader = self.of_column(column);
        self.naming_file(Source::open(&reader).and_then(|source| RowBatches::open(source, reader)))
    }

    /// Reads a Matrix Market file, or the matrix of that name or the only one in a `.npz`, as `T`.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("roads.mtx");
    /// std::fs::write(&path, "%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n3 1 0.5\n")?;
    /// let roads = serrate_files::Reader::new(&path).sparse::<f32>(&serrate::Device::best()?, None)?;
    /// assert_eq!(roads.values.to_rows()?, [vec![0.5], vec![], vec![0.5]]);
    /// assert_eq!(roads.columns.to_rows()?, [vec![2], vec![], vec![0]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be read exactly, or a value does not fit `T`.
    pub fn sparse<T: Number>(
        &self,
        device: &Device,
        name: Option<&str>,
    ) -> Result<SparseMatrix<T>> {
        self.naming_file(matrix::read(device, &self.of_column(name).dtype(T::DTYPE)))
    }

    /// What a Parquet or Arrow file holds, without decoding any of it. `None` for the other formats,
    /// and for a pipe, which could not be read again.
    ///
    /// # Errors
    /// If the file cannot be opened, or its schema is damaged.
    pub fn outline(&self) -> Result<Option<Outline>> {
        self.described(|file| {
            Ok(Outline {
                columns: arrow_60::columns(&file.schema()),
                row_groups: file.group_rows(),
            })
        })
    }

    /// The size of these columns in each row group, for cutting a file into pieces. `None` as for
    /// [`outline`](Self::outline).
    ///
    /// # Errors
    /// If the file cannot be opened, is damaged or may be cut short, or lacks a column.
    pub fn group_sizes(&self, columns: &[&str]) -> Result<Option<Vec<GroupSize>>> {
        self.described(|file| file.group_sizes(columns, self))
    }

    fn described<T>(
        &self,
        describe: impl FnOnce(&ColumnarFile) -> anyhow::Result<T>,
    ) -> Result<Option<T>> {
        let description = || {
            let Source::Binary(Binary::Columnar(format), file) = Source::open(self)? else {
                return Ok(None);
            };
            describe(&ColumnarFile::open(format, file, self)?).map(Some)
        };
        if self.can_be_reread() { self.naming_file(description()) } else { Ok(None) }
    }

    /// Whether it is no pipe or device. A file that is not there counts, so that reading it says so.
    pub fn can_be_reread(&self) -> bool {
        self.remote.is_some()
            || self.path != Path::new("-") && self.path.metadata().map_or(true, |it| it.is_file())
    }

    pub(super) fn of_column(&self, column: Option<&str>) -> Self {
        let mut reader = self.clone();
        reader.options.column = column.map(str::to_owned);
        reader
    }

    pub(super) fn naming_file<T>(&self, outcome: anyhow::Result<T>) -> Result<T> {
        outcome.map_err(|cause| Error::reading(&self.path, cause))
    }
}
