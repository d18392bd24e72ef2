//! Where rows lie, whatever they hold: offsets, the work plan and the row-pointer table.

mod bound;
mod first_bad;
mod host;
mod integers;
mod offsets;
mod parallel;
mod plan;
mod raw;
mod scan;
mod shape;
mod table;
mod window;

use std::ops::{self, Range, RangeBounds};
use std::sync::{Arc, OnceLock};

pub(crate) use bound::Bound;
pub(crate) use first_bad::{FirstBad, FirstBadOnHost};
pub(crate) use host::{HostRows, HostRowsMut, HostShape, HostStarts};
pub use integers::{Index, Indices};
pub(crate) use integers::{IndexType, Integers, List, RawIntegers, sealed};
pub use offsets::{Lengths, Offsets};
pub(crate) use parallel::{for_each_chunk, join};
pub(crate) use raw::{RawRows, RawShape};
pub(crate) use shape::Shape;
pub(crate) use window::Window;

use crate::device::{Address, Buffer, Device, Word};
use crate::{Error, Result};

/// A shape, and where each of its rows starts. It owns none of the values.
///
/// The array or view that holds it guarantees that
/// 1. every row lies within memory on `device` that outlives the holder, and
/// 2. every row starts on a multiple of the element's alignment, and of the largest power of two up
///    to 16 that divides its size.
#[derive(Clone)]
pub(crate) struct Rows {
    pub device: Device,
    pub shape: Shape,
    pub starts: Starts,
    pub element_bytes: usize,
    /// Built on first use, unless `starts` is a table already.
    table: Arc<OnceLock<Buffer>>,
    /// Only rows that cannot be written have one.
    bound: Option<Arc<Bound>>,
}

#[derive(Clone)]
pub(crate) enum Starts {
    /// Back to back.
    Packed {
        base: Address,
    },
    Pitched {
        base: Address,
        pitch_bytes: usize,
    },
    /// At a table's pointers, from number `first` on. Only ragged shapes have these.
    Table {
        table: Arc<Buffer>,
        first: usize,
    },
}

impl Rows {
    pub fn new(device: &Device, shape: Shape, starts: Starts, element_bytes: usize) -> Self {
        Self {
            device: device.clone(),
            shape,
            starts,
            element_bytes,
            table: Arc::default(),
            bound: None,
        }
    }

    /// Other rows over the same memory.
    pub fn rearranged(&self, shape: Shape, starts: Starts) -> Self {
        Self::new(&self.device, shape, starts, self.element_bytes)
    }

    /// Hands an owner's rows to a sibling, which then follows the present stream.
    pub fn move_to(&mut self, sibling: &Device) -> Result<()> {
        assert!(!matches!(self.starts, Starts::Table { .. }), "only views lie behind a table");
        match &mut self.shape {
            Shape::Ragged(offsets) => offsets.move_to(sibling)?,
            Shape::Uniform { .. } => sibling.follow(&self.device)?,
        }
        match Arc::get_mut(&mut self.table).and_then(OnceLock::get_mut) {
            // SAFETY: the sibling now follows, and nothing else holds the table.
            Some(table) => unsafe { table.move_to(sibling) },
            // There is none yet, or a forgotten view still holds it.
            None => self.table = Arc::default(),
        }
        self.device = sibling.clone();
        Ok(())
    }

    /// The same rows, for a recorder of their stream.
    pub fn for_recorder(&self, recorder: &Device) -> Result<Self> {
        let shape = match &self.shape {
            Shape::Ragged(offsets) => Shape::Ragged(offsets.for_recorder(recorder)?),
            uniform => uniform.clone(),
        };
        let rows = Self::new(recorder, shape, self.starts.clone(), self.element_bytes);
        Ok(Self { bound: self.bound.clone(), ..rows })
    }

    /// Where the values start, if there is no gap between them.
    pub fn contiguous(&self) -> Option<Address> {
        match (&self.starts, &self.shape) {
            (&Starts::Packed { base }, _) => Some(base),
            (&Starts::Pitched { base, pitch_bytes }, &Shape::Uniform { rows, width }) => {
                (rows <= 1 || pitch_bytes == width * self.element_bytes).then_some(base)
            }
            _ => None,
        }
    }

    /// The same, if each element is also one word of the kernels that move values.
    pub fn contiguous_words(&self) -> Option<Address> {
        self.contiguous().filter(|_| Word::WIDEST_BYTES.is_multiple_of(self.element_bytes))
    }

    /// Some neighbouring rows. Waits if they are ragged.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = checked_range(range, self.shape.rows(), "rows")?;
        let (shape, skipped) = self.shape.slice(range.clone())?;
        let starts = match self.starts.clone() {
            Starts::Packed { base } => Starts::Packed { base: self.advance(base, skipped) },
            Starts::Pitched { base, pitch_bytes } => {
                Starts::Pitched { base: base + (range.start * pitch_bytes) as Address, pitch_bytes }
            }
            Starts::Table { table, first } => Starts::Table { table, first: first + range.start },
        };
        Ok(self.rearranged(shape, starts))
    }

    /// Some positions of one row, as a flat run. Waits if the rows are ragged.
    pub fn part_of_row(&self, row: usize, positions: impl RangeBounds<usize>) -> Result<Self> {
        if let Shape::Ragged(_) = self.shape {
            self.device.refuse_in_graph("`row`, `get` or `set` of ragged rows")?;
        }
        let span = self.shape.span_of(row)?;
        let positions = checked_range(positions, span.len(), "elements")?;
        let start = match &self.starts {
            Starts::Packed { base } => self.advance(*base, span.start),
            Starts::Pitched { base, pitch_bytes } => base + (row * pitch_bytes) as Address,
            Starts::Table { table, first } => table.read(first + row, 1)?[0],
        };
        Ok(self.flat(self.advance(start, positions.start), positions.len()))
    }

    /// One row of `len` elements over the same memory.
    pub fn flat(&self, base: Address, len: usize) -> Self {
        self.rearranged(Shape::flat(len), Starts::Packed { base })
    }

    pub fn advance(&self, address: Address, elements: usize) -> Address {
        address + (elements * self.element_bytes) as Address
    }
}

/// `range` as two bounds, if it lies within `len` of something.
pub(crate) fn checked_range(
    range: impl RangeBounds<usize>,
    len: usize,
    of: &'static str,
) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        ops::Bound::Included(&start) => start,
        ops::Bound::Excluded(before) => before.saturating_add(1),
        ops::Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        ops::Bound::Included(last) => last.saturating_add(1),
        ops::Bound::Excluded(&end) => end,
        ops::Bound::Unbounded => len,
    };
    if start <= end && end <= len {
        Ok(start..end)
    } else {
        Err(Error::RangeOutOfBounds { start, end, len, of })
    }
}

/// The cell's value, made on first use. Two threads may both make it, and one is then dropped.
fn get_or_try_init<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
