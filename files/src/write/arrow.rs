//! Arrow's file and stream formats, and results as Arrow's arrays.

use std::iter::once;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use serrate::arrow_60::ArrowElement;
use serrate::arrow_60::arrow_array::{
    ArrayRef, LargeListArray, PrimitiveArray, RecordBatch, RecordBatchWriter,
};
use serrate::arrow_60::arrow_buffer::{NullBuffer, OffsetBuffer};
use serrate::arrow_60::arrow_schema::{Field, SchemaRef};

use super::{NO_BATCHES, Out, Results, Shape};

pub type RecordBatches<'a> = &'a mut dyn Iterator<Item = Result<RecordBatch>>;

pub fn file(batches: RecordBatches, out: Out) -> Result<()> {
    write(batches, |schema| Ok(FileWriter::try_new(out, &schema)?))
}

pub fn stream(batches: RecordBatches, out: Out) -> Result<()> {
    write(batches, |schema| Ok(StreamWriter::try_new(out, &schema)?))
}

/// Starts a writer with the first batch's schema, which the others must have too.
pub fn write<W: RecordBatchWriter>(
    batches: RecordBatches,
    start: impl FnOnce(SchemaRef) -> Result<W>,
) -> Result<()> {
    let first = batches.next().context(NO_BATCHES)??;
    let schema = first.schema();
    let mut writer = start(schema.clone())?;
    for (number, batch) in once(Ok(first)).chain(batches).enumerate() {
        let batch = batch?;
        ensure!(batch.schema() == schema, "batch {number} has other columns or types than batch 0");
        writer.write(&batch)?;
    }
    Ok(writer.close()?)
}

pub fn batch(name: &str, Results { values, shape }: Results) -> Result<RecordBatch> {
    let valid: Option<NullBuffer> = match &shape {
        Shape::UnlessEmpty(offsets) | Shape::Positions(offsets) => {
            Some((0..offsets.len() - 1).map(|row| !shape.is_null(row)).collect())
        }
        Shape::Numbers | Shape::Lists(_) => None,
    };
    let mut column = with_values!(values, values => numbers(values, valid)?);
    if let Shape::Lists(offsets) = shape {
        let item = Arc::new(Field::new_list_field(column.data_type().clone(), true));
        let offsets = OffsetBuffer::from_lengths(offsets.windows(2).map(|row| row[1] - row[0]));
        column = Arc::new(LargeListArray::try_new(item, offsets, column, None)?);
    }
    // Always nullable, so that the schema does not depend on the data.
    Ok(RecordBatch::try_from_iter_with_nullable([(name, column, true)])?)
}

fn numbers<T: ArrowElement>(values: Vec<T>, valid: Option<NullBuffer>) -> Result<ArrayRef> {
    Ok(Arc::new(PrimitiveArray::<T::Primitive>::try_new(values.into(), valid)?))
}
