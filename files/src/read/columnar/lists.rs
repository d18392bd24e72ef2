//! One list column of a Parquet or Arrow file, gathered on the host.

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail};
use serrate::arrow_60::arrow_schema::Schema;
use serrate::arrow_60::{self, ArrowColumn, ArrowElement, ArrowRows};
use serrate::half::f16;
use serrate::{DType, Error};

use super::{Batches, ColumnarFile};
use crate::read::nulls::{NULLS_HINT, NullCount};
use crate::read::{Element, HostRows, Reader, column, contain, memory};

type Gather = fn(&mut Lists, &Reader, u64) -> Result<HostRows>;

pub struct Lists {
    name: String,
    gather: Gather,
    batches: Batches,
    nulls: NullCount,
}

impl Lists {
    pub fn open(file: &ColumnarFile, reader: &Reader) -> Result<Self> {
        let (name, gather) = choose(&file.schema(), reader.options.column.as_deref())?;
        let batches = file.batches(&[&name], reader)?;
        let nulls = NullCount::new(reader.options.nulls);
        Ok(Self { name, gather, batches, nulls })
    }

    pub fn has_ended(&self) -> bool {
        self.batches.has_ended()
    }

    /// The next rows, until they take `bytes` or the file ends. The last of them come with the notes.
    pub fn read(&mut self, reader: &Reader, bytes: u64) -> Result<HostRows> {
        contain::run(&*reader.monitor, self.batches.limit, || {
            let first_row = self.batches.next_row;
            let HostRows { name, offsets, values, notes } = (self.gather)(self, reader, bytes)?;
            let row_of = |index| {
                format!("row {}", first_row + offsets.partition_point(|&start| start <= index) - 1)
            };
            Ok(HostRows { name, values: values.into_dtype(reader.dtype, &row_of)?, offsets, notes })
        })
    }

    fn gather<T: ArrowElement, U: Element + From<T>>(
        &mut self,
        reader: &Reader,
        bytes: u64,
    ) -> Result<HostRows> {
        let (mut values, mut offsets) = (Vec::<U>::new(), vec![0]);
        let start = self.batches.decoded_bytes;
        while self.batches.decoded_bytes - start < bytes {
            let first_row = self.batches.next_row;
            let Some(batch) = self.batches.next()? else { break };
            let rows = ArrowRows::<T>::from_batch(&batch, &self.name, reader.options.nulls)
                .map_err(|error| in_file(error, first_row))?;
            memory::reserve(&mut offsets, rows.rows())?;
            offsets.extend(rows.offsets()[1..].iter().map(|end| values.len() + end));
            memory::extend(&mut values, rows.values())?;
            self.nulls.rows += rows.null_rows();
            self.nulls.items += rows.null_items();
        }
        let notes = if self.has_ended() {
            [self.nulls.notes(), self.batches.notes.clone()].concat()
        } else {
            Vec::new()
        };
        Ok(HostRows {
            name: Some(self.name.clone()),
            offsets,
            values: U::into_values(values),
            notes,
        })
    }
}

/// Renumbers a null's row from the start of the file, and adds the remedy to the message.
pub fn in_file(mut error: Error, first_row: usize) -> anyhow::Error {
    let cause = match &mut error {
        Error::InColumn { cause, .. } => cause,
        other => other,
    };
    let (Error::NullRow { row, .. } | Error::NullItem { row, .. }) = cause else {
        return error.into();
    };
    *row += first_row;
    anyhow!("{error}; {NULLS_HINT}")
}

fn choose(schema: &Schema, asked_for: Option<&str>) -> Result<(String, Gather)> {
    let mut lists = Vec::new();
    for ArrowColumn { name, dtype, depth, data_type, .. } in arrow_60::columns(schema) {
        match (depth, dtype.and_then(gatherer)) {
            (1, Some(gather)) => lists.push((name, gather)),
            _ if asked_for != Some(&name) => {}
            (0, _) => bail!("column {name:?} holds one {data_type} for each row, not a list"),
            (1, _) => bail!("column {name:?} holds lists of {data_type}, not of numbers"),
            _ => bail!("column {name:?} holds lists of lists, not of numbers"),
        }
    }
    let names: Vec<_> = lists.iter().map(|(name, _)| name.as_str()).collect();
    let name = match asked_for {
        Some(name) => name,
        None => {
            let mut outer = arrow_60::list_columns(schema);
            // Flags and times are seldom what is meant, if there are numbers too.
            if outer.iter().any(|(_, item)| item.is_integer() || item.is_floating()) {
                outer.retain(|(_, item)| item.is_integer() || item.is_floating());
            }
            let outer: HashSet<_> = outer.into_iter().map(|(name, _)| name).collect();
            let plain: Vec<_> =
                names.iter().copied().filter(|&name| outer.contains(name)).collect();
            column::only_list(&plain, &names)?
        }
    };
    Ok(lists.swap_remove(column::choose(&names, Some(name))?))
}

fn gatherer(item: DType) -> Option<Gather> {
    Some(match item {
        DType::I8 => Lists::gather::<i8, i32>,
        DType::I16 => Lists::gather::<i16, i32>,
        DType::I32 => Lists::gather::<i32, i32>,
        DType::I64 => Lists::gather::<i64, i64>,
        DType::U8 => Lists::gather::<u8, u8>,
        DType::U16 => Lists::gather::<u16, u32>,
        DType::U32 => Lists::gather::<u32, u32>,
        DType::U64 => Lists::gather::<u64, u64>,
        DType::F16 => Lists::gather::<f16, f32>,
        DType::F32 => Lists::gather::<f32, f32>,
        DType::F64 => Lists::gather::<f64, f64>,
        _ => return None,
    })
}
