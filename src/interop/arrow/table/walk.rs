//! Reading one column of any depth into offsets and plain values, on the host.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, OffsetSizeTrait, RecordBatch};
use arrow_buffer::{BooleanBufferBuilder, Buffer, NullBuffer};
use arrow_schema::DataType;

use crate::device::{host_extend, host_vec};
use crate::interop::arrow::lists::{SpanOf, covering, take_apart, through_structs};
use crate::interop::arrow::numbers::{filled, plain_bytes};
use crate::interop::arrow::{ArrowColumn, Nulls};
use crate::ops::with_word;
use crate::{DType, Error, Result};

pub struct HostColumn {
    /// The offsets of each ragged level. A null list is empty.
    pub levels: Vec<Vec<usize>>,
    /// The width of a fixed-size list around the values, if there is one.
    pub width: Option<usize>,
    /// The number of values, or of such lists.
    pub items: usize,
    pub values: Buffer,
    /// For [`Nulls::Drop`]: a mask of the items with no null, unless all are.
    pub kept: Option<Vec<u8>>,
}

/// The entries of an Arrow array that a column uses, in order.
#[derive(Default)]
struct Entries {
    runs: Vec<Run>,
    count: usize,
}

#[derive(Clone)]
enum Run {
    Of(Range<usize>),
    Nulls(usize),
}

impl Entries {
    fn push(&mut self, run: Run) -> Result<()> {
        let len = match &run {
            Run::Of(range) => range.len(),
            Run::Nulls(len) => *len,
        };
        self.count = self.count.checked_add(len).ok_or(Error::TooLarge)?;
        match (self.runs.last_mut(), run) {
            _ if len == 0 => {}
            (Some(Run::Of(last)), Run::Of(next)) if last.end == next.start => last.end = next.end,
            (Some(Run::Nulls(last)), Run::Nulls(_)) => *last += len,
            (_, run) => host_extend(&mut self.runs, [run])?,
        }
        Ok(())
    }

    /// The same, with nulls for those that are not valid.
    fn masked(self, valid: Option<NullBuffer>) -> Result<Self> {
        let Some(valid) = valid.filter(|valid| valid.null_count() > 0) else { return Ok(self) };
        let mut masked = Self::default();
        for run in self.runs {
            let Run::Of(range) = run else {
                masked.push(run)?;
                continue;
            };
            let mut done = 0;
            for (start, end) in valid.inner().slice(range.start, range.len()).set_slices() {
                masked.push(Run::Nulls(start - done))?;
                masked.push(Run::Of(range.start + start..range.start + end))?;
                done = end;
            }
            masked.push(Run::Nulls(range.len() - done))?;
        }
        Ok(masked)
    }

    fn first_null(&self) -> Option<usize> {
        let mut before = 0;
        self.runs.iter().find_map(|run| match run {
            Run::Of(range) => {
                before += range.len();
                None
            }
            Run::Nulls(_) => Some(before),
        })
    }

    /// For entries that are lists: their offsets, and the entries of their items.
    fn opened(&self, lists: &dyn Array, span_of: &SpanOf) -> Result<(Vec<usize>, Self)> {
        if let [Run::Of(Range { start, end })] = self.runs[..] {
            if let Some(lists) = lists.as_list_opt::<i32>() {
                return Self::opened_in_order(&lists.value_offsets()[start..=end]);
            }
            if let Some(lists) = lists.as_list_opt::<i64>() {
                return Self::opened_in_order(&lists.value_offsets()[start..=end]);
            }
        }
        let (mut offsets, mut items) = (host_vec(self.count.saturating_add(1))?, Self::default());
        let mut ends = offsets[1..].iter_mut();
        for run in &self.runs {
            match run.clone() {
                Run::Nulls(len) => ends.by_ref().take(len).for_each(|end| *end = items.count),
                Run::Of(rows) => {
                    for (row, end) in rows.zip(ends.by_ref()) {
                        items.push(Run::Of(span_of(row)))?;
                        *end = items.count;
                    }
                }
            }
        }
        Ok((offsets, items))
    }

    /// As `opened`, in one sweep, for neighbouring lists whose items lie end to end.
    fn opened_in_order<O: OffsetSizeTrait>(bounds: &[O]) -> Result<(Vec<usize>, Self)> {
        let (first, last) = (bounds[0].as_usize(), bounds[bounds.len() - 1].as_usize());
        let (mut offsets, mut items) = (host_vec(bounds.len())?, Self::default());
        for (offset, bound) in offsets.iter_mut().zip(bounds) {
            // `Offsets::new` refuses any that go backwards.
            *offset = bound.as_usize().wrapping_sub(first);
        }
        items.push(Run::Of(first..last))?;
        Ok((offsets, items))
    }

    /// For entries that are fixed-size lists: the entries of their items. A null list has `width`
    /// null items.
    fn widened(&self, width: usize) -> Result<Self> {
        let mut items = Self::default();
        for run in &self.runs {
            items.push(match run {
                Run::Of(rows) => Run::Of(rows.start * width..rows.end * width),
                Run::Nulls(len) => Run::Nulls(len.checked_mul(width).ok_or(Error::TooLarge)?),
            })?;
        }
        Ok(items)
    }

    /// For entries that are values: their bytes, and which are valid unless all are.
    fn gathered(&self, array: &dyn Array, dtype: DType) -> Result<(Buffer, Option<NullBuffer>)> {
        let ranges = self.runs.iter().filter_map(|run| match run {
            Run::Of(range) => Some(range.clone()),
            Run::Nulls(_) => None,
        });
        let reach = covering(ranges);
        let all = plain_bytes(&array.slice(reach.start, reach.len()), dtype)?;
        if let [] | [Run::Of(_)] = self.runs[..] {
            return Ok((all, None));
        }
        with_word!(dtype, W => {
            let mut values = host_vec::<W>(self.count)?;
            let mut valid = BooleanBufferBuilder::new(self.count);
            for run in &self.runs {
                match run {
                    Run::Nulls(len) => valid.append_n(*len, false),
                    Run::Of(range) => {
                        let from = &all.typed_data()[range.start - reach.start..range.end - reach.start];
                        values[valid.len()..][..from.len()].copy_from_slice(from);
                        valid.append_n(from.len(), true);
                    }
                }
            }
            let valid = NullBuffer::new(valid.finish());
            Ok((values.into(), (valid.null_count() > 0).then_some(valid)))
        })
    }
}

impl HostColumn {
    /// Errors call the batch's first row `first_row`.
    pub fn read(
        batch: &RecordBatch,
        column: &ArrowColumn,
        dtype: DType,
        nulls: Nulls,
        first_row: usize,
    ) -> Result<Self> {
        let (mut levels, mut width, mut entries) = (Vec::new(), None, Entries::default());
        entries.push(Run::Of(0..batch.num_rows()))?;
        let (mut array, mut route) = (batch.column(column.route[0]).as_ref(), &column.route[1..]);
        let mut items = entries.count;
        loop {
            let valid;
            (array, valid, route) = through_structs(array, route);
            entries = entries.masked(valid)?;
            if let (Nulls::Error, Some(entry)) = (nulls, entries.first_null()) {
                return Err(null_error(&levels, width, entry, first_row));
            }
            let Some((inner, span_of)) = take_apart(array) else { break };
            let holds_values = !inner.data_type().is_nested()
                || matches!(inner.data_type(), DataType::Dictionary(..));
            if let Some(fixed) = array.as_fixed_size_list_opt().filter(|_| holds_values) {
                entries = entries.widened(*width.insert(fixed.value_length() as usize))?;
            } else {
                let offsets;
                (offsets, entries) = entries.opened(array, &span_of)?;
                levels.push(offsets);
                items = entries.count;
            }
            array = inner;
        }

        let (mut values, valid) = entries.gathered(array, dtype)?;
        let mut kept = None;
        match (valid, nulls) {
            (None, _) => {}
            (Some(valid), Nulls::Fill(fill)) => values = filled(values, &valid, dtype, fill)?,
            (Some(valid), _) => {
                let mask = kept.insert(host_vec(items)?);
                mask.fill(1);
                (!valid.inner()).set_indices().for_each(|null| mask[null / width.unwrap_or(1)] = 0);
            }
        }
        Ok(Self { levels, width, items, values, kept })
    }
}

/// The error for a null entry that lies inside these levels.
fn null_error(
    levels: &[Vec<usize>],
    width: Option<usize>,
    entry: usize,
    first_row: usize,
) -> Error {
    let (mut row, mut position) =
        width.map_or((entry, None), |width| (entry / width, Some(entry % width)));
    for offsets in levels.iter().rev() {
        let outer = offsets.partition_point(|&start| start <= row) - 1;
        (row, position) = (outer, Some(row - offsets[outer]));
    }
    let row = first_row + row;
    position.map_or(Error::NullRow { row }, |position| Error::NullItem { row, position })
}
