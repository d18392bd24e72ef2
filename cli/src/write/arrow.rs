//! Arrow: one column, named after the operation.

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use serrate::arrow_60::ArrowElement;
use serrate::arrow_60::arrow_array::{ArrayRef, LargeListArray, PrimitiveArray, RecordBatch};
use serrate::arrow_60::arrow_buffer::{NullBuffer, OffsetBuffer};
use serrate::arrow_60::arrow_schema::Field;

use super::{Results, Shape};
use crate::read::with_vec;

pub fn file(results: Results, out: &mut (dyn Write + Send)) -> Result<()> {
    let batch = batch(results)?;
    let mut writer = FileWriter::try_new(out, &batch.schema())?;
    writer.write(&batch)?;
    Ok(writer.finish()?)
}

pub fn stream(results: Results, out: &mut (dyn Write + Send)) -> Result<()> {
    let batch = batch(results)?;
    let mut writer = StreamWriter::try_new(out, &batch.schema())?;
    writer.write(&batch)?;
    Ok(writer.finish()?)
}

pub fn batch(Results { name, values, shape }: Results) -> Result<RecordBatch> {
    let valid: Option<NullBuffer> = match shape {
        Shape::UnlessEmpty(offsets) | Shape::Positions(offsets) => {
            Some((0..offsets.len() - 1).map(|row| !shape.is_null(row)).collect())
        }
        Shape::Numbers | Shape::Lists(_) => None,
    };
    let mut column = with_vec!(values, values => numbers(values, valid)?);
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
