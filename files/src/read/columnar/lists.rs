//! One list column of a Parquet or Arrow file, gathered on the host.

use anyhow::{Result, anyhow, bail};
use serrate::Error;
use serrate::arrow_60::arrow_schema::{DataType, Schema};
use serrate::arrow_60::{self, ArrowElement, ArrowRows};
use serrate::half::f16;

use super::{Batches, ColumnarFile};
use crate::read::nulls::{NULLS_HINT, NullCount};
use crate::read::{Element, HostRows, Reader, column, contain, memory};

type Gather = fn(&mut Lists, &Reader, u64) -> Result<HostRows>;

pub struct Lists {
    name: String,
    gather: Gather,
    batches: Batches,
    nulls: NullCount,
    pub has_ended: bool,
}

impl Lists {
    pub fn open(file: &ColumnarFile, reader: &Reader) -> Result<Self> {
        let (name, gather) = choose(&file.schema(), reader.options.column.as_deref())?;
        let batches = file.batches(&[&name], reader)?;
        let nulls = NullCount::new(reader.options.nulls);
        Ok(Self { name, gather, batches, nulls, has_ended: false })
    }

    /// The next rows, until they take `bytes` or the file ends. The last of them come with the notes.
    pub fn read(&mut self, reader: &Reader, bytes: u64) -> Result<HostRows> {
        contain::run(&*reader.monitor, self.batches.limit, || {
            let first_row = self.batches.next_row;
            let HostRows { offsets, values, notes } = (self.gather)(self, reader, bytes)?;
            let row_of = |index| {
                format!("row {}", first_row + offsets.partition_point(|&start| start <= index) - 1)
            };
            Ok(HostRows { values: values.into_dtype(reader.dtype, &row_of)?, offsets, notes })
        })
    }

    fn gather<T: ArrowElement, U: Element + From<T>>(
        &mut self,
        reader: &Reader,
        bytes: u64,
    ) -> Result<HostRows> {
        let (mut values, mut offsets, mut notes) = (Vec::<U>::new(), vec![0], Vec::new());
        let start = self.batches.decoded_bytes;
        while self.batches.decoded_bytes - start < bytes {
            let first_row = self.batches.next_row;
            let Some(batch) = self.batches.next()? else {
                notes = [self.nulls.notes(), self.batches.notes.clone()].concat();
                self.has_ended = true;
                break;
            };
            let rows = ArrowRows::<T>::from_batch(&batch, &self.name, reader.options.nulls)
                .map_err(|error| in_file(error, first_row))?;
            memory::reserve(&mut offsets, rows.rows())?;
            offsets.extend(rows.offsets()[1..].iter().map(|end| values.len() + end));
            memory::extend(&mut values, rows.values())?;
            self.nulls.rows += rows.null_rows();
            self.nulls.items += rows.null_items();
        }
        Ok(HostRows { offsets, values: U::into_values(values), notes })
    }
}

/// Has an error about a null count rows as the file does, and name the remedy.
fn in_file(mut error: Error, first_row: usize) -> anyhow::Error {
    let (Error::NullRow { row, .. } | Error::NullItem { row, .. }) = &mut error else {
        return error.into();
    };
    *row += first_row;
    anyhow!("{error}; {NULLS_HINT}")
}

fn choose(schema: &Schema, asked_for: Option<&str>) -> Result<(String, Gather)> {
    let mut columns = Vec::new();
    for (name, item) in arrow_60::list_columns(schema) {
        match gatherer(&item) {
            Some(gather) => columns.push((name, gather)),
            None if asked_for == Some(&name) => {
                bail!("column {name:?} holds lists of {item}, not of numbers")
            }
            None => {}
        }
    }
    let names: Vec<_> = columns.iter().map(|(name, _)| name.as_str()).collect();
    Ok(columns.swap_remove(column::choose(&names, asked_for)?))
}

fn gatherer(item: &DataType) -> Option<Gather> {
    Some(match item {
        DataType::Int8 => Lists::gather::<i8, i32>,
        DataType::Int16 => Lists::gather::<i16, i32>,
        DataType::Int32 => Lists::gather::<i32, i32>,
        DataType::Int64 => Lists::gather::<i64, i64>,
        DataType::UInt8 => Lists::gather::<u8, u8>,
        DataType::UInt16 => Lists::gather::<u16, u32>,
        DataType::UInt32 => Lists::gather::<u32, u32>,
        DataType::UInt64 => Lists::gather::<u64, u64>,
        DataType::Float16 => Lists::gather::<f16, f32>,
        DataType::Float32 => Lists::gather::<f32, f32>,
        DataType::Float64 => Lists::gather::<f64, f64>,
        _ => return None,
    })
}
