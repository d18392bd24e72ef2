//! Any kind of Arrow list, as its items and the span of each row.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, OffsetSizeTrait};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;

/// Gives the items that a row takes.
pub type SpanOf<'a> = Box<dyn Fn(usize) -> Range<usize> + 'a>;

pub fn take_apart(list: &dyn Array) -> Option<(&dyn Array, SpanOf<'_>)> {
    match list.data_type() {
        DataType::List(_) => with_offsets::<i32>(list),
        DataType::LargeList(_) => with_offsets::<i64>(list),
        DataType::ListView(_) => with_sizes::<i32>(list),
        DataType::LargeListView(_) => with_sizes::<i64>(list),
        _ => {
            // Slicing a fixed-size list slices its items too.
            let list = list.as_fixed_size_list_opt()?;
            let width = list.value_length() as usize;
            Some((list.values(), Box::new(move |row| row * width..(row + 1) * width)))
        }
    }
}

fn with_offsets<O: OffsetSizeTrait>(list: &dyn Array) -> Option<(&dyn Array, SpanOf<'_>)> {
    let list = list.as_list_opt::<O>()?;
    let offsets = list.value_offsets();
    Some((list.values(), Box::new(|row| offsets[row].as_usize()..offsets[row + 1].as_usize())))
}

fn with_sizes<O: OffsetSizeTrait>(list: &dyn Array) -> Option<(&dyn Array, SpanOf<'_>)> {
    let list = list.as_list_view_opt::<O>()?;
    let span_of = |row| {
        let start = list.value_offset(row).as_usize();
        start..start + list.value_size(row).as_usize()
    };
    Some((list.values(), Box::new(span_of)))
}

/// The least range that covers some spans of items. Only those are converted, so that a short slice
/// of a long array does not pay for all of it.
pub fn covering(spans: impl Iterator<Item = Range<usize>>) -> Range<usize> {
    let spans = spans.filter(|span| !span.is_empty());
    spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

/// Follows a route for as long as it leads through structs. Gives the field that it comes to, where
/// neither that nor a struct around it is null, and the rest of the route.
pub fn through_structs<'a, 'r>(
    mut array: &'a dyn Array,
    mut route: &'r [usize],
) -> (&'a dyn Array, Option<NullBuffer>, &'r [usize]) {
    let mut valid = array.logical_nulls();
    while let (Some(fields), [number, rest @ ..]) = (array.as_struct_opt(), route) {
        (array, route) = (fields.column(*number), rest);
        valid = NullBuffer::union(valid.as_ref(), array.logical_nulls().as_ref());
    }
    (array, valid, route)
}
