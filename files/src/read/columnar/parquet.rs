//! Parquet files. Only the chosen columns are read.

use std::collections::HashSet;
use std::io::SeekFrom;
use std::iter::from_fn;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use serrate::arrow_60::arrow_schema::SchemaRef;

use super::parquet_decoders::Decoders;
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
