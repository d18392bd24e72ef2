//! Parquet and Arrow files, as batches of the columns that are asked for.

mod ipc;
mod ipc_buffers;
mod lists;
mod parquet;
mod parquet_bytes;
mod parquet_decoders;
mod parquet_lists;
mod parquet_schema;
mod size;

use std::ops::Range;

use anyhow::{Result, ensure};
use serrate::arrow_60::arrow_array::RecordBatch;
use serrate::arrow_60::arrow_schema::{DataType, Fields, SchemaRef};
use serrate::arrow_60::matching_columns;

use super::column::MAX_NAME_BYTES;
use super::format::Columnar;
use super::source::BinaryFile;
use super::{GroupSize, Reader, contain};
use crate::ErrorKind;
pub use lists::{Lists, in_file};

const DAMAGED: &str = "the file is damaged, cut short or of an unsupported kind";
const MAY_BE_CUT: &str = "the stream has no end marker, so it may have been cut short";

type Decoder = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// What Parquet's footer and Arrow's messages both say.
trait Index {
    fn schema(&self) -> SchemaRef;

    /// The rows of each row group, which Arrow calls a batch.
    fn group_rows(&self) -> Vec<u64>;

    /// About how many bytes the columns with these dotted names take in each.
    fn group_bytes(&self, names: &[&str]) -> Result<Vec<u64>>;

    /// Decodes the columns with these dotted names, and as little else as the format allows.
    fn decoder(
        &self,
        file: &BinaryFile,
        names: &[&str],
        groups: Range<usize>,
        reader: &Reader,
    ) -> Result<Decoder>;

    /// Arrow allows this of a stream, which then looks like one that was cut between two batches.
    fn lacks_end_marker(&self) -> bool {
        false
    }
}

/// A file whose schema and row groups are known.
pub struct ColumnarFile {
    file: BinaryFile,
    index: Box<dyn Index>,
}

impl ColumnarFile {
    pub fn open(format: Columnar, file: BinaryFile, reader: &Reader) -> Result<Self> {
        let index = contain::run(&*reader.monitor, file.limit, || -> Result<Box<dyn Index>> {
            Ok(match format {
                Columnar::Parquet => Box::new(parquet::Footer::read(&file, reader)?),
                Columnar::ArrowFile => Box::new(ipc::Messages::of_file(&file)?),
                Columnar::ArrowStream => Box::new(ipc::Messages::of_stream(&file)?),
            })
        })?;
        ensure!(
            longest_struct_name(index.schema().fields()) <= MAX_NAME_BYTES,
            "a struct's name is longer than the limit of {MAX_NAME_BYTES} bytes"
        );
        Ok(Self { file, index })
    }

    pub fn schema(&self) -> SchemaRef {
        self.index.schema()
    }

    pub fn limit(&self) -> u64 {
        self.file.limit
    }

    pub fn group_rows(&self) -> Vec<u64> {
        self.index.group_rows()
    }

    /// Refuses to stand for the whole file if rows may be missing. Chosen row groups are all there.
    pub fn expect_whole(&self, reader: &Reader) -> Result<()> {
        ensure!(
            !self.index.lacks_end_marker() || reader.options.row_groups.is_some(),
            "{MAY_BE_CUT}; write it again and close it, or give `read` the `row_groups` from 0 to {}",
            self.group_rows().len()
        );
        Ok(())
    }

    pub fn group_sizes(&self, patterns: &[&str], reader: &Reader) -> Result<Vec<GroupSize>> {
        self.expect_whole(reader)?;
        contain::run(&*reader.monitor, self.limit(), || {
            let columns = matching_columns(&self.schema(), patterns)?;
            let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
            let sizes = self.group_rows().into_iter().zip(self.index.group_bytes(&names)?);
            Ok(sizes.map(|(rows, bytes)| GroupSize { rows, bytes }).collect())
        })
    }

    pub fn batches(&self, names: &[&str], reader: &Reader) -> Result<Batches> {
        let rows = self.group_rows();
        let groups = reader.options.row_groups.clone().unwrap_or(0..rows.len());
        ensure!(
            rows.get(groups.clone()).is_some(),
            "the row groups {groups:?} are not among its {}",
            rows.len()
        );
        let first_row = rows[..groups.start]
            .iter()
            .fold(0, |sum: usize, &rows| sum.saturating_add(rows as usize));
        let limit = self.file.limit;
        let decoder = contain::run(&*reader.monitor, limit, || {
            self.index.decoder(&self.file, names, groups, reader)
        })?;
        Ok(Batches {
            decoder,
            has_ended: false,
            limit,
            next_row: first_row,
            decoded_bytes: 0,
            notes: self.index.lacks_end_marker().then(|| MAY_BE_CUT.into()).into_iter().collect(),
        })
    }
}

pub struct Batches {
    decoder: Decoder,
    has_ended: bool,
    pub limit: u64,
    /// The file's number for the first row of the next batch.
    pub next_row: usize,
    pub decoded_bytes: u64,
    pub notes: Vec<String>,
}

impl Batches {
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The next batch. Call it within `contain::run`.
    pub fn next(&mut self) -> Result<Option<RecordBatch>> {
        let batch = self.decoder.next().transpose()?;
        self.has_ended = batch.is_none();
        let Some(batch) = batch else { return Ok(None) };
        self.decoded_bytes = self.decoded_bytes.saturating_add(size::checked_bytes(&batch)?);
        // Batches that are dropped as they come take no memory, but would take time without end.
        let limit = self.limit;
        ensure!(
            self.decoded_bytes / contain::LARGEST_AT_ONCE <= limit,
            ErrorKind::Expansion { limit }
        );
        self.next_row = self.next_row.saturating_add(batch.num_rows());
        Ok(Some(batch))
    }
}

/// The length of the longest struct's name in bytes, with the names of the structs around it and
/// the dots.
fn longest_struct_name(fields: &Fields) -> usize {
    let lengths = fields.iter().filter_map(|field| {
        let DataType::Struct(members) = innermost(field.data_type()) else { return None };
        let inner = longest_struct_name(members);
        Some(field.name().len() + usize::from(inner > 0) + inner)
    });
    lengths.max().unwrap_or(0)
}

/// What lies inside any lists.
fn innermost(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _)
        | DataType::Map(item, _) => innermost(item.data_type()),
        other => other,
    }
}

/// The dotted name of each array of plain values in these fields, in order.
fn leaf_names(fields: &Fields) -> Vec<String> {
    let mut names = Vec::new();
    for field in fields {
        match innermost(field.data_type()) {
            DataType::Struct(members) => {
                names.extend(
                    leaf_names(members).iter().map(|inner| format!("{}.{inner}", field.name())),
                );
            }
            _ => names.push(field.name().clone()),
        }
    }
    names
}

/// A footer that listed the same bytes many times would take quadratic time to read.
fn expect_no_overlap(listed_bytes: i128, file_bytes: u64) -> Result<()> {
    ensure!(
        listed_bytes <= file_bytes.into(),
        "the file is damaged: its footer lists {listed_bytes} bytes of data, but it has {file_bytes}"
    );
    Ok(())
}
