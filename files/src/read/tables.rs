//! Chosen columns of any file, as tables on a device.

use std::iter::from_fn;

use anyhow::{Result, ensure};
use serrate::arrow_60::arrow_array::RecordBatch;
use serrate::arrow_60::arrow_schema::SchemaRef;
use serrate::{Device, Table};

use super::columnar::{Batches, ColumnarFile, in_file};
use super::format::Binary;
use super::source::Source;
use super::{Nulls, Reader, contain, whole_table};

/// The batches of [`Reader::batches`]. It ends after an error.
pub struct Tables {
    reader: Reader,
    rest: Option<Rest>,
    notes: Vec<String>,
}

enum Rest {
    Whole(Table),
    Columns(Columns),
}

impl Tables {
    /// What the user should be told about the file, such as which lines were skipped as a header.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(super) fn open(device: &Device, patterns: &[&str], reader: &Reader) -> Result<Self> {
        let (rest, notes) = match Source::open(&reader.of_column(patterns.first().copied()))? {
            Source::Binary(Binary::Columnar(format), file) => {
                let columns = Columns::open(
                    device,
                    &ColumnarFile::open(format, file, reader)?,
                    patterns,
                    reader,
                )?;
                (Rest::Columns(columns), Vec::new())
            }
            source => {
                let (table, notes) = whole_table::read(device, source, patterns, reader)?;
                (Rest::Whole(table), notes)
            }
        };
        Ok(Self { reader: reader.clone(), rest: Some(rest), notes })
    }

    pub(super) fn whole(self) -> Result<(Table, Vec<String>)> {
        let table = match self.rest.expect("nothing has been read") {
            Rest::Whole(table) => table,
            Rest::Columns(mut columns) => columns.read(&self.reader, u64::MAX)?,
        };
        Ok((table, self.notes))
    }
}

impl Iterator for Tables {
    type Item = crate::Result<Table>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut columns = match self.rest.take()? {
            Rest::Whole(table) => return Some(Ok(table)),
            Rest::Columns(columns) => columns,
        };
        let table = columns.read(&self.reader, self.reader.batch_bytes);
        if table.is_ok() && !columns.batches.has_ended() {
            self.rest = Some(Rest::Columns(columns));
        }
        Some(self.reader.naming_file(table))
    }
}

/// The chosen columns of a Parquet or Arrow file.
struct Columns {
    device: Device,
    schema: SchemaRef,
    names: Vec<String>,
    batches: Batches,
}

impl Columns {
    fn open(
        device: &Device,
        file: &ColumnarFile,
        patterns: &[&str],
        reader: &Reader,
    ) -> Result<Self> {
        ensure!(
            reader.dtype.is_none() && reader.options.padding.is_none(),
            "a table of Parquet or Arrow keeps the file's types and rows; cast or trim its columns"
        );
        file.expect_whole(reader)?;
        // A table of no rows matches the patterns, and its error knows all of the file's names.
        let schema = file.schema();
        let no_rows = contain::run(&*reader.monitor, file.limit(), || {
            let batch = RecordBatch::new_empty(schema.clone());
            Ok(Table::from_arrow(&Device::cpu(), &batch, patterns, Nulls::Error)?)
        })?;
        let names: Vec<_> = no_rows.names().collect();
        ensure!(!names.is_empty(), "it has no column of numbers");
        let batches = file.batches(&names, reader)?;
        let names = names.into_iter().map(str::to_owned).collect();
        Ok(Self { device: device.clone(), schema, names, batches })
    }

    /// The next rows, until they take `bytes` or the file ends.
    fn read(&mut self, reader: &Reader, bytes: u64) -> Result<Table> {
        let Self { device, schema, names, batches } = self;
        let (first_row, start, mut failure) = (batches.next_row, batches.decoded_bytes, None);
        let next = || {
            let has_room = batches.decoded_bytes - start < bytes;
            let batch = has_room
                .then(|| contain::run(&*reader.monitor, batches.limit, || batches.next()))?;
            batch.map_err(|error| failure.insert(error).to_string()).transpose()
        };
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let table =
            Table::from_arrow_batches(device, schema, from_fn(next), &names, reader.options.nulls);
        table.map_err(|error| failure.unwrap_or_else(|| in_file(error, first_row)))
    }
}
