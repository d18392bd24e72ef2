//! Downloading a table into a batch, with structs where its names have dots.

use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use arrow_array::types::{
    Float16Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type,
    UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeListArray, LargeListArray, PrimitiveArray, RecordBatch,
    RecordBatchOptions, StructArray,
};
use arrow_buffer::{BooleanBuffer, Buffer, OffsetBuffer};
use arrow_schema::{Field, FieldRef, Fields, Schema};

use crate::interop::arrow::export::{expect_countable, narrow};
use crate::ops::with_word;
use crate::table::{Column, Values};
use crate::{AnyArray, DType, Error, Flat, Offsets, Pitched, RawParts, Result, Table};

impl Table {
    /// Downloads it, with no nulls. Ragged levels become large lists, and pitched ones fixed-size lists.
    /// Columns that were read from structs go back into them. Any other with a dot in its name joins
    /// the struct of that name, or makes a struct of lists. Waits.
    ///
    /// # Errors
    /// [`Error::InColumn`] for `bf16`, which Arrow lacks.
    pub fn to_arrow(&self) -> Result<RecordBatch> {
        let members =
            self.columns.iter().map(|column| Member { column, name_start: 0, structs: 0 });
        let (fields, arrays) = fields_of(members.collect(), 0)?;
        let rows = RecordBatchOptions::new().with_row_count(Some(self.rows()));
        let batch = RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &rows);
        Ok(batch.expect("the fields are those of the arrays"))
    }
}

/// Any further dots stay in the name, since structs are made and read by recursion.
const MOST_STRUCTS: usize = 32;

/// A column as a member of `structs` nested structs, whose names take its first `name_start` bytes.
#[derive(Clone, Copy)]
struct Member<'c> {
    column: &'c Column,
    name_start: usize,
    structs: usize,
}

impl<'c> Member<'c> {
    fn name(self) -> &'c str {
        &self.column.name[self.name_start..]
    }

    /// The next struct around it: its name, and how many levels were outside it if it was read so.
    fn next_struct(self) -> Option<(&'c str, Option<usize>)> {
        let (end, levels) = match &self.column.structs {
            Some(structs) => structs.get(self.structs).map(|&(end, levels)| (end, Some(levels)))?,
            None if self.structs == MOST_STRUCTS => return None,
            None => (self.name_start + self.name().find('.')?, None),
        };
        Some((self.column.name.get(self.name_start..end)?, levels))
    }
}

/// The fields of a struct that lies inside `depth` levels.
fn fields_of(mut members: Vec<Member>, depth: usize) -> Result<(Fields, Vec<ArrayRef>)> {
    // A struct could not have the same name as a field beside it.
    let names: HashSet<_> = members.iter().map(|member| member.name()).collect();
    let struct_of = |member: Member<'_>| {
        member
            .next_struct()
            .map(|(name, _)| name.to_owned())
            .filter(|name| !names.contains(&**name))
    };
    let (mut fields, mut arrays) = (Vec::new(), Vec::new());
    while let Some(&first) = members.first() {
        let (name, array) = match struct_of(first) {
            Some(name) => {
                let inside =
                    members.extract_if(.., |member| struct_of(*member).as_ref() == Some(&name));
                let array = struct_of_members(inside.collect(), name.len(), depth)?;
                (name, array)
            }
            None => {
                let Column { array, .. } = members.remove(0).column;
                let values = values_of(&array.values).map_err(first.column.with_name())?;
                (first.name().into(), in_lists(values, &array.levels[depth..])?)
            }
        };
        fields.push(Field::new(name, array.data_type().clone(), false));
        arrays.push(array);
    }
    Ok((fields.into(), arrays))
}

fn struct_of_members(members: Vec<Member>, name_len: usize, depth: usize) -> Result<ArrayRef> {
    let levels = &members[0].column.array.levels;
    let outside = members.iter().filter_map(|member| member.next_struct()?.1).min().unwrap_or(0);
    let is_shared = |&level: &usize| {
        members.iter().all(|member| {
            member.column.array.levels.get(level).is_some_and(|its| its.is(&levels[level]))
        })
    };
    let shared = (depth..outside.min(levels.len())).take_while(is_shared).count();
    let members = members.iter().map(|&Member { column, name_start, structs }| Member {
        column,
        name_start: name_start + name_len + 1,
        structs: structs + 1,
    });
    let (fields, arrays) = fields_of(members.collect(), depth + shared)?;
    in_lists(Arc::new(StructArray::new(fields, arrays, None)), &levels[depth..depth + shared])
}

fn in_lists(items: ArrayRef, levels: &[Offsets]) -> Result<ArrayRef> {
    levels.iter().try_rfold(items, |items, offsets| {
        let offsets = OffsetBuffer::new(narrow(offsets.to_vec()?.into_iter())?);
        Ok(Arc::new(LargeListArray::new(field_of(&items), offsets, items, None)) as _)
    })
}

fn field_of(items: &ArrayRef) -> FieldRef {
    Field::new_list_field(items.data_type().clone(), false).into()
}

/// A download, or on the CPU the values' own memory.
fn bytes_of(values: &Values) -> Result<Buffer> {
    if values.device().is_cuda() {
        return Ok(with_word!(values.dtype, W => match values.is_pitched {
            true => values.view::<W, Pitched>().to_vec()?.into(),
            false => values.view::<W, Flat>().to_vec()?.into(),
        }));
    }
    let flat = AnyArray::from(values.clone()).flatten()?;
    let RawParts { address, rows, pitch_bytes, .. } = flat.raw_parts();
    let start = NonNull::new(ptr::with_exposed_provenance_mut(address as usize));
    let (start, owner) = (start.expect("no slice is null"), Arc::new(AssertUnwindSafe(flat)));
    // SAFETY: the vector keeps those bytes alive, and we never write them.
    Ok(unsafe { Buffer::from_custom_allocation(start, rows * pitch_bytes, owner) })
}

fn values_of(values: &Values) -> Result<ArrayRef> {
    let bytes = bytes_of(values)?;
    macro_rules! as_any_of {
        ($($dtype:ident $primitive:ty),*) => {
            match values.dtype {
                _ if values.is_mask => Arc::new(BooleanArray::from(BooleanBuffer::collect_bool(bytes.len(), |at| bytes[at] != 0))) as ArrayRef,
                $(DType::$dtype => Arc::new(PrimitiveArray::<$primitive>::new(bytes.into(), None)),)*
                other => return Err(Error::ItemType { expected: "a type that Arrow has".into(), found: other.to_string() }),
            }
        };
    }
    let items = as_any_of! {
        I8 Int8Type, I16 Int16Type, I32 Int32Type, I64 Int64Type, U8 UInt8Type, U16 UInt16Type,
        U32 UInt32Type, U64 UInt64Type, F16 Float16Type, F32 Float32Type, F64 Float64Type
    };
    let Some(width) = values.width() else { return Ok(items) };
    expect_countable::<i32>(width)?;
    let lists = FixedSizeListArray::try_new_with_length(
        field_of(&items),
        width as i32,
        items,
        None,
        values.items(),
    );
    Ok(Arc::new(lists.expect("every row has that many items of that type")))
}
