//! Parquet files. Only the chosen column is decoded.

use std::fs::File;

use anyhow::{Context, Result, ensure};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};

use super::{Column, DAMAGED, expect_no_overlap, lies_within, parquet_schema};
use crate::ErrorKind;
use crate::read::{HostRows, Reader};

/// `limit` is the most bytes that the column may expand to.
pub fn read_parquet(file: File, limit: u64, reader: &Reader) -> Result<HostRows> {
    let file_bytes = file.metadata()?.len();
    let schema = parquet_schema::read(&file, limit, reader)?;
    let options = ArrowReaderOptions::new().with_parquet_schema(schema);
    let builder =
        ParquetRecordBatchReaderBuilder::try_new_with_options(file, options).context(DAMAGED)?;
    let column = Column::choose(builder.schema(), reader)?;
    let schema = builder.parquet_schema();
    let in_column = |&leaf: &usize| lies_within(&schema.column(leaf).path().string(), &column.name);
    let leaves: Vec<_> = (0..schema.num_columns()).filter(in_column).collect();

    let (mut stated_rows, mut stored_bytes, mut least_bytes) = (0, 0, 0);
    for group in builder.metadata().row_groups() {
        stated_rows += i128::from(group.num_rows());
        for chunk in leaves.iter().map(|&leaf| group.column(leaf)) {
            stored_bytes += i128::from(chunk.compressed_size().max(0));
            least_bytes += i128::from(chunk.uncompressed_size().max(chunk.num_values()).max(0));
        }
    }
    expect_no_overlap(stored_bytes, file_bytes)?;
    ensure!(least_bytes <= limit.into(), ErrorKind::Expansion { limit });

    let projection = ProjectionMask::leaves(schema, leaves);
    let mut rows = 0;
    let mut batches =
        builder.with_projection(projection).build().context(DAMAGED)?.inspect(|batch| {
            rows += batch.as_ref().map_or(0, |batch| batch.num_rows() as i128);
            let done = rows * i128::from(file_bytes) / stated_rows.max(1);
            reader.monitor.progress(done as u64, Some(file_bytes));
        });
    let table = column.read(&mut batches, reader)?;
    ensure!(rows == stated_rows, "the file is damaged: it has {rows} of its {stated_rows} rows");
    Ok(table)
}
