//! Parquet files. Only the chosen columns are read.

use std::collections::HashSet;
use std::io::SeekFrom;
use std::iter::from_fn;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use serrate::arrow_60::arrow_array::{RecordBatch, RecordBatchOptions};
use serrate::arrow_60::arrow_schema::{Field, Schema, SchemaRef};

use super::parquet_lists::{Leaf, NextLists};
use super::{DAMAGED, Decoder, Index, expect_no_overlap, leaf_names, parquet_schema};
use crate::ErrorKind;
use crate::read::Reader;
use crate::read::remote::ColumnChunk;
use crate::read::seekable::Seekable;
use crate::read::source::BinaryFile;

/// About how many values are decoded at once, however long the rows are.
const VALUES_AT_ONCE: i128 = 1 << 17;

pub struct Footer(ArrowReaderMetadata);

impl Footer {
    pub fn read(file: &BinaryFile, reader: &Reader) -> Result<Self> {
        let mut source = file.file.at(SeekFrom::Start(0))?;
        if let Seekable::Remote(cursor) = &mut source {
            // It is read twice below, and a wide file's is large.
            let start = parquet_schema::footer_start(&file.file).context(DAMAGED)?;
            cursor.expect(vec![ColumnChunk { range: start..file.bytes, column: 0 }]);
        }
        let schema = parquet_schema::read(&source, file.limit, reader)?;
        let options = ArrowReaderOptions::new().with_parquet_schema(schema);
        ArrowReaderMetadata::load(&source, options).map(Self).context(DAMAGED)
    }

    fn leaves(&self, names: &[&str]) -> Result<Vec<usize>> {
        let (all, names) = (leaf_names(self.0.schema().fields()), HashSet::<_>::from_iter(names));
        ensure!(all.len() == self.0.parquet_schema().num_columns(), DAMAGED);
        Ok((0..all.len()).filter(|&leaf| names.contains(&all[leaf].as_str())).collect())
    }

    fn chunks(&self, leaves: &[usize], groups: Range<usize>) -> Vec<ColumnChunk> {
        let mut chunks = Vec::new();
        for group in &self.0.metadata().row_groups()[groups] {
            for (column, &leaf) in leaves.iter().enumerate() {
                let (start, length) = group.column(leaf).byte_range();
                chunks.push(ColumnChunk { range: start..start + length, column });
            }
        }
        chunks
    }
}

impl Index for Footer {
    fn schema(&self) -> SchemaRef {
        self.0.schema().clone()
    }

    fn group_rows(&self) -> Vec<u64> {
        self.0.metadata().row_groups().iter().map(|group| group.num_rows().max(0) as u64).collect()
    }

    fn group_bytes(&self, names: &[&str]) -> Result<Vec<u64>> {
        let leaves = self.leaves(names)?;
        let of_group = |group: &RowGroupMetaData| {
            leaves
                .iter()
                .map(|&leaf| decoded_bytes(group.column(leaf)))
                .fold(0, u64::saturating_add)
        };
        Ok(self.0.metadata().row_groups().iter().map(of_group).collect())
    }

    fn decoder(
        &self,
        file: &BinaryFile,
        names: &[&str],
        groups: Range<usize>,
        reader: &Reader,
    ) -> Result<Decoder> {
        let (&BinaryFile { bytes, limit, .. }, leaves) = (file, self.leaves(names)?);
        let (mut stored_bytes, mut least_bytes) = (0, 0);
        let mut rows_at_once = VALUES_AT_ONCE;
        for group in &self.0.metadata().row_groups()[groups.clone()] {
            let (rows, mut values) = (i128::from(group.num_rows()), 0);
            for chunk in leaves.iter().map(|&leaf| group.column(leaf)) {
                stored_bytes += i128::from(chunk.compressed_size().max(0));
                least_bytes += i128::from(chunk.uncompressed_size().max(chunk.num_values()).max(0));
                values = values.max(i128::from(chunk.num_values()));
            }
            if values > 0 {
                rows_at_once = rows_at_once.min(VALUES_AT_ONCE * rows / values);
            }
        }
        expect_no_overlap(stored_bytes, bytes)?;
        ensure!(least_bytes <= limit.into(), ErrorKind::Expansion { limit });

        let mut source = file.file.at(SeekFrom::Start(0))?;
        if let Seekable::Remote(cursor) = &mut source {
            cursor.expect(self.chunks(&leaves, groups.clone()));
        }
        let (rows_at_once, monitor) = (rows_at_once.max(1) as usize, reader.monitor.clone());
        let mut batches =
            Decoders::new(source, &self.0, leaves, groups, rows_at_once).context(DAMAGED)?;
        Ok(Box::new(from_fn(move || {
            let batch = batches.next().context(DAMAGED).transpose()?;
            let done = batches.rows * i128::from(bytes) / batches.stated_rows.max(1);
            monitor.progress(done as u64, Some(bytes));
            Some(batch)
        })))
    }
}

/// Our readers of the plain lists, and the crate's of the other columns, kept in step.
struct Decoders {
    lists: Vec<(String, NextLists)>,
    others: ParquetRecordBatchReader,
    rows: i128,
    stated_rows: i128,
}

impl Decoders {
    fn new(
        source: Seekable,
        footer: &ArrowReaderMetadata,
        leaves: Vec<usize>,
        groups: Range<usize>,
        rows_at_once: usize,
    ) -> Result<Self> {
        let stated = footer.metadata().row_groups()[groups.clone()].iter();
        let stated_rows = stated.map(|group| i128::from(group.num_rows())).sum();
        let file = Arc::new(source.at(SeekFrom::Start(0))?);
        let (mut lists, mut others) = (Vec::new(), Vec::new());
        for number in leaves {
            let (file, footer, groups) = (file.clone(), footer.clone(), groups.clone());
            match (Leaf { file, footer, number, groups }).into_plain_lists() {
                Some(column) => lists.push(column),
                None => others.push(number),
            }
        }
        let others = ParquetRecordBatchReaderBuilder::new_with_metadata(source, footer.clone())
            .with_projection(ProjectionMask::leaves(footer.parquet_schema(), others))
            .with_row_groups(groups.collect())
            .with_batch_size(rows_at_once)
            .build()?;
        Ok(Self { lists, others, rows: 0, stated_rows })
    }

    fn next(&mut self) -> Result<Option<RecordBatch>> {
        let (before, stated) = (self.rows, self.stated_rows);
        let ends_after = |rows| format!("it has {} of its {stated} rows", before + rows as i128);
        // With no columns, it still gives the numbers of rows that the footer states.
        let Some(others) = self.others.next().transpose()? else {
            ensure!(before == stated, ends_after(0));
            for (_, next) in &mut self.lists {
                ensure!(next(1)?.is_empty(), "it has more than its {stated} rows");
            }
            return Ok(None);
        };
        let (schema, mut columns, rows) = others.into_parts();
        let mut fields = schema.fields().to_vec();
        for (name, next) in &mut self.lists {
            let lists = next(rows)?;
            ensure!(lists.len() == rows, ends_after(lists.len()));
            fields.push(Field::new(&*name, lists.data_type().clone(), true).into());
            columns.push(lists);
        }
        self.rows += rows as i128;
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Ok(Some(RecordBatch::try_new_with_options(Schema::new(fields).into(), columns, &options)?))
    }
}

/// About how many bytes a column chunk decodes to. The footer counts an empty list as a value, and
/// does not count offsets.
fn decoded_bytes(chunk: &ColumnChunkMetaData) -> u64 {
    let each = match chunk.column_type() {
        Type::BOOLEAN => 1,
        Type::INT32 | Type::FLOAT => 4,
        _ => 8,
    };
    (chunk.num_values().max(0) as u64).saturating_mul(each)
}
