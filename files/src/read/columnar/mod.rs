//! Parquet and Arrow files: one list column, gathered from all of their batches.

mod ipc;
mod parquet;
mod parquet_schema;

use anyhow::{Result, anyhow, bail, ensure};
use serrate::Error;
use serrate::arrow_60::arrow_array::RecordBatch;
use serrate::arrow_60::arrow_schema::{ArrowError, DataType, Fields, Schema};
use serrate::arrow_60::{self, ArrowElement, ArrowRows};
use serrate::half::f16;

pub use self::parquet::read_parquet;
use super::column::{self, MAX_NAME_BYTES};
use super::nulls::{NULLS_HINT, NullCount};
use super::{Element, HostRows, Nulls, Reader, memory};
pub use ipc::{read_arrow_file, read_arrow_stream};

const DAMAGED: &str = "the file is damaged, cut short or of an unsupported kind";

type Batches<'a> = &'a mut dyn Iterator<Item = Result<RecordBatch, ArrowError>>;
type Gather = fn(Batches, &str, Nulls) -> Result<HostRows>;

/// The list column to read.
struct Column {
    name: String,
    gather: Gather,
}

impl Column {
    fn choose(schema: &Schema, reader: &Reader) -> Result<Self> {
        ensure!(
            longest_struct_name(schema.fields()) <= MAX_NAME_BYTES,
            "a struct's name is longer than the limit of {MAX_NAME_BYTES} bytes"
        );
        let asked_for = reader.options.column.as_deref();
        let mut columns = Vec::new();
        for (name, item) in arrow_60::list_columns(schema) {
            match gatherer(&item) {
                Some(gather) => columns.push(Self { name, gather }),
                None if asked_for == Some(&name) => {
                    bail!("column {name:?} holds lists of {item}, not of numbers")
                }
                None => {}
            }
        }
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        Ok(columns.swap_remove(column::choose(&names, asked_for)?))
    }

    fn read(&self, batches: Batches, reader: &Reader) -> Result<HostRows> {
        let HostRows { offsets, values, notes } =
            (self.gather)(batches, &self.name, reader.options.nulls)?;
        let row_of =
            |index| format!("row {}", offsets.partition_point(|&start| start <= index) - 1);
        Ok(HostRows { values: values.into_dtype(reader.dtype, &row_of)?, offsets, notes })
    }
}

/// In bytes, with the names of the structs around it and the dots.
fn longest_struct_name(fields: &Fields) -> usize {
    let lengths = fields.iter().filter_map(|field| {
        let DataType::Struct(members) = field.data_type() else { return None };
        let inner = longest_struct_name(members);
        Some(field.name().len() + usize::from(inner > 0) + inner)
    });
    lengths.max().unwrap_or(0)
}

/// A footer that listed the same bytes many times would take quadratic time to read.
fn expect_no_overlap(listed_bytes: i128, file_bytes: u64) -> Result<()> {
    ensure!(
        listed_bytes <= file_bytes.into(),
        "the file is damaged: its footer lists {listed_bytes} bytes of data, but it has {file_bytes}"
    );
    Ok(())
}

fn gatherer(item: &DataType) -> Option<Gather> {
    Some(match item {
        DataType::Int8 => gather::<i8, i32>,
        DataType::Int16 => gather::<i16, i32>,
        DataType::Int32 => gather::<i32, i32>,
        DataType::Int64 => gather::<i64, i64>,
        DataType::UInt8 => gather::<u8, u8>,
        DataType::UInt16 => gather::<u16, u32>,
        DataType::UInt32 => gather::<u32, u32>,
        DataType::UInt64 => gather::<u64, u64>,
        DataType::Float16 => gather::<f16, f32>,
        DataType::Float32 => gather::<f32, f32>,
        DataType::Float64 => gather::<f64, f64>,
        _ => return None,
    })
}

fn gather<T: ArrowElement, U: Element + From<T>>(
    batches: Batches,
    column: &str,
    nulls: Nulls,
) -> Result<HostRows> {
    let (mut values, mut offsets, mut dropped) = (Vec::<U>::new(), vec![0], NullCount::new(nulls));
    for rows in ArrowRows::<T>::from_batches(batches, column, nulls) {
        let rows = rows.map_err(|error| match error {
            Error::NullRow { .. } | Error::NullItem { .. } => anyhow!("{error}; {NULLS_HINT}"),
            Error::BatchFailed { cause, .. } => anyhow!("{DAMAGED}: {cause}"),
            other => other.into(),
        })?;
        memory::reserve(&mut offsets, rows.rows())?;
        offsets.extend(rows.offsets()[1..].iter().map(|end| values.len() + end));
        memory::extend(&mut values, rows.values())?;
        dropped.rows += rows.null_rows();
        dropped.items += rows.null_items();
    }
    Ok(HostRows { offsets, values: U::into_values(values), notes: dropped.notes() })
}

/// Whether the dotted `path` is `outer`, or something inside it.
fn lies_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
