//! Parquet's plain lists of numbers, decoded straight into offsets and values.
//!
//! The crate's Arrow reader serves any nesting, and branches at every item to do so. On short
//! lists that takes longer than all the rest of the reading.

use std::iter::zip;
use std::mem::swap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{self as stored, DataType as Stored};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;
use serrate::arrow_60::arrow_array::types::{self, ArrowPrimitiveType};
use serrate::arrow_60::arrow_array::{ArrayRef, LargeListArray, PrimitiveArray};
use serrate::arrow_60::arrow_buffer::{ArrowNativeType, Buffer, NullBuffer, OffsetBuffer};
use serrate::arrow_60::arrow_schema::{DataType, Field};

use crate::read::seekable::Seekable;

/// Gives the next rows of a column: as many as are asked for, unless it ends.
pub type NextLists = Box<dyn FnMut(usize, &mut Scratch) -> Result<ArrayRef> + Send>;

/// One leaf of the schema, in some row groups.
pub struct Leaf {
    pub file: Arc<Seekable>,
    pub footer: ArrowReaderMetadata,
    pub number: usize,
    pub groups: Range<usize>,
}

impl Leaf {
    /// The column's name and its reader, if it is in no struct and its numbers need no conversion.
    pub fn into_plain_lists(self) -> Option<(String, NextLists)> {
        let schema = self.footer.parquet_schema();
        let field = self.footer.schema().fields().get(schema.get_column_root_idx(self.number))?;
        // Arrow's schema leaves out a group with no leaves, and the fields after it move up.
        if field.name() != schema.get_column_root(self.number).name() {
            return None;
        }
        let (DataType::List(item) | DataType::LargeList(item)) = field.data_type() else {
            return None;
        };
        let reader = match (schema.column(self.number).physical_type(), item.data_type()) {
            (Type::FLOAT, DataType::Float32) => reader::<stored::FloatType, types::Float32Type>,
            (Type::DOUBLE, DataType::Float64) => reader::<stored::DoubleType, types::Float64Type>,
            (Type::INT32, DataType::Int32) => reader::<stored::Int32Type, types::Int32Type>,
            (Type::INT32, DataType::UInt32) => reader::<stored::Int32Type, types::UInt32Type>,
            (Type::INT64, DataType::Int64) => reader::<stored::Int64Type, types::Int64Type>,
            (Type::INT64, DataType::UInt64) => reader::<stored::Int64Type, types::UInt64Type>,
            _ => return None,
        };
        Some((field.name().clone(), reader(self)))
    }

    fn chunk<S: Stored>(&self, group: usize) -> Result<ColumnReaderImpl<S>> {
        let group = self.footer.metadata().row_group(group);
        let (chunk, rows) = (group.column(self.number), group.num_rows().try_into()?);
        let pages = SerializedPageReader::new(self.file.clone(), chunk, rows, None)?;
        Ok(ColumnReaderImpl::new(chunk.column_descr_ptr(), Box::new(pages)))
    }
}

fn reader<S: Stored<T: ArrowNativeType>, A: ArrowPrimitiveType>(mut leaf: Leaf) -> NextLists {
    let column = leaf.footer.parquet_schema().column(leaf.number);
    let (mut chunk, mut last_count) = (None::<ColumnReaderImpl<S>>, 0);
    Box::new(move |wanted, scratch| {
        let Levels { repetitions, definitions, .. } = scratch.start(&column);
        let (mut rows, mut values) = (0, Vec::with_capacity(last_count + last_count / 8));
        loop {
            if let Some(chunk) = &mut chunk {
                let left = wanted - rows;
                rows +=
                    chunk.read_records(left, Some(definitions), Some(repetitions), &mut values)?.0;
            }
            let Some(group) = (rows < wanted).then(|| leaf.groups.next()).flatten() else { break };
            chunk = Some(leaf.chunk(group)?);
        }
        last_count = values.len();
        let offsets = scratch.offsets(rows)?;
        scratch.levels.lists::<_, A>(offsets, values)
    })
}

/// What the readers of a file share. Neighbouring columns are often fields of the same items, and
/// then the offsets of one serve the next.
#[derive(Default)]
pub struct Scratch {
    levels: Levels,
    earlier_levels: Levels,
    offsets: OffsetBuffer<i64>,
}

impl Scratch {
    /// Empty levels, for the next rows of this column.
    fn start(&mut self, column: &ColumnDescriptor) -> &mut Levels {
        let Self { levels, earlier_levels, .. } = self;
        swap(levels, earlier_levels);
        levels.repetitions.clear();
        levels.definitions.clear();
        levels.of_item = column.repeated_ancestor_def_level();
        levels.of_value = column.max_def_level();
        levels
    }

    fn offsets(&mut self, rows: usize) -> Result<OffsetBuffer<i64>> {
        if self.levels != self.earlier_levels {
            self.offsets = self.levels.offsets(rows)?;
        }
        Ok(self.offsets.clone())
    }
}

/// Parquet's two levels for each item, empty list and null list. A repetition level of 0 starts a row.
#[derive(Default, PartialEq)]
struct Levels {
    repetitions: Vec<i16>,
    definitions: Vec<i16>,
    /// The least definition level of an item. An empty list has one less, and a null list less still.
    of_item: i16,
    /// That of an item that is not null. Only those are stored.
    of_value: i16,
}

impl Levels {
    fn lists<T: ArrowNativeType, A: ArrowPrimitiveType>(
        &self,
        offsets: OffsetBuffer<i64>,
        mut values: Vec<T>,
    ) -> Result<ArrayRef> {
        let valid_items =
            (offsets[offsets.len() - 1] as usize != values.len()).then(|| self.valid_items());
        if let Some(valid) = &valid_items {
            let mut spread = vec![T::default(); valid.len()];
            zip(valid.valid_indices(), values).for_each(|(item, value)| spread[item] = value);
            values = spread;
        }
        let items = PrimitiveArray::<A>::try_new(Buffer::from_vec(values).into(), valid_items)?;
        let item = Arc::new(Field::new_list_field(A::DATA_TYPE, true));
        Ok(Arc::new(LargeListArray::try_new(item, offsets, Arc::new(items), self.valid_rows())?))
    }

    fn offsets(&self, rows: usize) -> Result<OffsetBuffer<i64>> {
        let (mut offsets, mut started, mut items) = (vec![0; rows + 1], 0, 0);
        // Each item overwrites its row's end, so no branch depends on a row's length.
        for (&repetition, &definition) in zip(&self.repetitions, &self.definitions) {
            started += usize::from(repetition == 0);
            items += i64::from(definition >= self.of_item);
            offsets[started] = items;
        }
        ensure!(started == rows && offsets[0] == 0, "a list starts in the middle of a row");
        Ok(OffsetBuffer::new(offsets.into()))
    }

    fn valid_items(&self) -> NullBuffer {
        let items = self.definitions.iter().filter(|&&level| level >= self.of_item);
        items.map(|&level| level == self.of_value).collect()
    }

    fn valid_rows(&self) -> Option<NullBuffer> {
        let of_empty_list = self.of_item - 1;
        (self.definitions.iter().copied().min()? < of_empty_list).then(|| {
            let starts =
                zip(&self.repetitions, &self.definitions).filter(|(level, _)| **level == 0);
            starts.map(|(_, &level)| level >= of_empty_list).collect()
        })
    }
}
