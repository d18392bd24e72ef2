//! Parquet. Lists go to the column's own writer, since Arrow's takes 20 more bytes for each value.

use std::io::Write;
use std::iter::repeat_n;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter, add_encoded_arrow_schema_to_metadata};
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::{DataType, DoubleType, FloatType, Int32Type, Int64Type};
use parquet::file::properties::{DEFAULT_MAX_ROW_GROUP_ROW_COUNT, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use serrate::Number;
use serrate::bytemuck::cast_slice;
use serrate::num_traits::AsPrimitive;

use super::arrow::{self, RecordBatches};
use super::{Batches, Out, Results, Shape};
use crate::Values;

/// A row is never split between pages, and a dictionary or compression would copy a long one
/// several times over. A file has neither if its first batch has a longer row than this.
const LONGEST_PACKED_ROW: usize = 1 << 22;
/// A page's size must fit 31 bits, with room for its levels.
const MAX_ROW_BYTES: usize = 2000 << 20;
/// A row group is held in memory until it is whole.
const MAX_ROW_GROUP_BYTES: usize = 128 << 20;
/// How many values, in whole rows, get their levels at once.
const BATCH: usize = 1 << 16;

/// Definition levels, in a nullable list of nullable items.
const EMPTY_LIST: i16 = 1;
const ITEM: i16 = 3;

pub fn batches(batches: RecordBatches, out: Out) -> Result<()> {
    arrow::write(batches, |schema| Ok(ArrowWriter::try_new(out, schema, Some(properties(true)))?))
}

pub fn results(name: &str, results: Batches, out: Out) -> Result<()> {
    let mut results = results.peekable();
    let Some(Results { values, shape: Shape::Lists(offsets) }) = results.peek() else {
        return batches(&mut results.map(|batch| arrow::batch(name, batch)), out);
    };
    let dtype = values.dtype();
    let no_rows = Results { values: Values::empty(dtype), shape: Shape::Lists(vec![0]) };
    let schema = arrow::batch(name, no_rows)?.schema();
    let mut properties = properties(longest_row(offsets) <= LONGEST_PACKED_ROW);
    add_encoded_arrow_schema_to_metadata(&schema, &mut properties);
    let schema = ArrowSchemaConverter::new().convert(&schema)?.root_schema_ptr();
    let mut file = SerializedFileWriter::new(out, schema, Arc::new(properties))?;

    for (number, Results { values, shape }) in results.enumerate() {
        let (Shape::Lists(offsets), true) = (shape, values.dtype() == dtype) else {
            bail!("batch {number} holds no lists of {dtype}, as batch 0 does");
        };
        with_values!(values, values => stored_lists(&mut file, &values, &offsets))?;
    }
    file.close()?;
    Ok(())
}

/// An unsigned integer is the signed one with the same bits, and a short one takes 32.
fn stored_lists<T: Number + AsPrimitive<i32>>(
    file: &mut SerializedFileWriter<impl Write + Send>,
    values: &[T],
    offsets: &[usize],
) -> Result<()> {
    match (T::DTYPE.is_float(), size_of::<T>()) {
        (true, 4) => lists::<FloatType>(file, cast_slice(values), offsets),
        (true, 8) => lists::<DoubleType>(file, cast_slice(values), offsets),
        (false, 4) => lists::<Int32Type>(file, cast_slice(values), offsets),
        (false, 8) => lists::<Int64Type>(file, cast_slice(values), offsets),
        (false, ..4) => {
            let widened: Vec<i32> = values.iter().map(|value| value.as_()).collect();
            lists::<Int32Type>(file, &widened, offsets)
        }
        _ => bail!("Parquet has no {}", T::DTYPE),
    }
}

fn properties(is_packed: bool) -> WriterProperties {
    let compression = if is_packed { Compression::SNAPPY } else { Compression::UNCOMPRESSED };
    let builder = WriterProperties::builder();
    let builder = builder.set_max_row_group_bytes(Some(MAX_ROW_GROUP_BYTES));
    builder.set_compression(compression).set_dictionary_enabled(is_packed).build()
}

fn longest_row(offsets: &[usize]) -> usize {
    offsets.windows(2).map(|row| row[1] - row[0]).max().unwrap_or(0)
}

fn lists<T: DataType>(
    file: &mut SerializedFileWriter<impl Write + Send>,
    values: &[T::T],
    offsets: &[usize],
) -> Result<()> {
    let (longest, limit) = (longest_row(offsets), MAX_ROW_BYTES / size_of::<T::T>());
    ensure!(
        longest <= limit,
        "a row has {longest} values, and Parquet holds at most {limit}; write .arrow instead"
    );
    let rows = offsets.len() - 1;
    for first in (0..rows).step_by(DEFAULT_MAX_ROW_GROUP_ROW_COUNT) {
        let end = rows.min(first + DEFAULT_MAX_ROW_GROUP_ROW_COUNT);
        let mut group = file.next_row_group()?;
        let mut column = group.next_column()?.context("the schema has no column")?;
        write_rows(column.typed::<T>(), values, &offsets[first..=end])?;
        column.close()?;
        group.close()?;
    }
    Ok(())
}

fn write_rows<T: DataType>(
    column: &mut ColumnWriterImpl<T>,
    values: &[T::T],
    mut offsets: &[usize],
) -> Result<()> {
    let (mut definitions, mut repetitions) = (Vec::new(), Vec::new());
    while let [start, ends @ ..] = offsets
        && !ends.is_empty()
    {
        let rows = ends.partition_point(|end| end - start <= BATCH).max(1);
        definitions.clear();
        repetitions.clear();
        for length in offsets[..=rows].windows(2).map(|row| row[1] - row[0]) {
            // An empty list has levels too. A repetition level of 0 starts a row.
            let first = repetitions.len();
            definitions
                .extend(repeat_n(if length == 0 { EMPTY_LIST } else { ITEM }, length.max(1)));
            repetitions.resize(definitions.len(), 1);
            repetitions[first] = 0;
        }
        let batch = &values[*start..offsets[rows]];
        column.write_batch(batch, Some(&definitions), Some(&repetitions))?;
        offsets = &offsets[rows..];
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_no_page_holds_is_refused() {
        let shape = Shape::Lists(vec![0, 1 << 28]);
        let batch = Results { values: Values::I64(Vec::new()), shape };
        let error =
            results("scan", &mut [batch].into_iter(), &mut Vec::new()).unwrap_err().to_string();
        assert!(error.contains("268435456 values, and Parquet holds at most 262144000"), "{error}");
    }
}
