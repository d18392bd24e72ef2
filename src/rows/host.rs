//! Rows on the CPU device, as slices, and the sharing of them between threads.

use std::marker::PhantomData;
use std::ops::Range;

use super::parallel::{for_each_chunk, join};
use super::{Rows, Shape, Starts};
use crate::device::{Address, Element, host_slice, host_slice_mut};

/// The work in one task, in elements: enough to hide the cost of handing it out.
const GRAIN: usize = 1 << 16;
/// What starting a row costs, in elements.
const ROW_COST: usize = 16;

#[derive(Clone, Copy)]
pub struct HostShape<'a> {
    /// Empty if the shape is uniform.
    offsets: &'a [u64],
    rows: usize,
    width: usize,
}

impl Shape {
    pub fn on_host(&self) -> HostShape<'_> {
        match *self {
            Self::Ragged(ref offsets) => {
                HostShape { offsets: offsets.bounds().on_host(), rows: offsets.rows(), width: 0 }
            }
            Self::Uniform { rows, width } => HostShape { offsets: &[], rows, width },
        }
    }
}

impl HostShape<'_> {
    pub fn rows(self) -> usize {
        self.rows
    }

    pub fn is_empty(self) -> bool {
        self.begin_of(self.rows) == 0
    }

    #[inline]
    pub fn begin_of(self, row: usize) -> usize {
        if self.offsets.is_empty() { row * self.width } else { self.offsets[row] as usize }
    }

    #[inline]
    pub fn length_of(self, row: usize) -> usize {
        self.begin_of(row + 1) - self.begin_of(row)
    }

    /// The row of an element that exists.
    pub fn row_holding(self, element: usize) -> usize {
        match self.offsets {
            [] => element / self.width,
            offsets => offsets.partition_point(|&begin| begin <= element as u64) - 1,
        }
    }

    /// Sets `out[row] = each(row)`, in parallel.
    pub fn map_rows<O: Element>(self, out: &mut [O], each: impl Fn(usize) -> O + Sync) {
        self.map_runs(out, |rows, slots| rows.zip(slots).for_each(|(row, slot)| *slot = each(row)));
    }

    /// As [`map_rows`](Self::map_rows), but an empty row gets `empty`. The others are picked out a
    /// batch at a time, so that empty rows among them cost no mispredicted branch.
    pub fn map_occupied_rows<O: Element>(
        self,
        out: &mut [O],
        empty: O,
        each: impl Fn(usize) -> O + Sync,
    ) {
        const BATCH: usize = 256;
        self.map_runs(out, |rows, slots| {
            let mut occupied = [0u8; BATCH];
            for (first, slots) in rows.step_by(BATCH).zip(slots.chunks_mut(BATCH)) {
                let mut count = 0;
                let mut note = |slot: usize, has_values: bool| {
                    occupied[count % BATCH] = slot as u8;
                    count += usize::from(has_values);
                };
                match self.offsets {
                    [] => (0..slots.len()).for_each(|slot| note(slot, self.width > 0)),
                    offsets => (offsets[first..=first + slots.len()].array_windows().enumerate())
                        .for_each(|(slot, [begin, end])| note(slot, begin != end)),
                }
                slots.fill(empty);
                for slot in occupied[..count].iter().map(|&slot| usize::from(slot)) {
                    slots[slot] = each(first + slot);
                }
            }
        });
    }

    /// Calls `each` with runs of rows and their part of `out`, in parallel.
    fn map_runs<O: Element>(self, out: &mut [O], each: impl Fn(Range<usize>, &mut [O]) + Sync) {
        assert_eq!(out.len(), self.rows);
        let out = out.as_mut_ptr().expose_provenance();
        self.for_each_run(0..self.rows, &|rows| {
            // SAFETY: `out` is borrowed exclusively, and no two runs share a row.
            let slots = unsafe {
                host_slice_mut((out + rows.start * size_of::<O>()) as Address, rows.len())
            };
            each(rows, slots);
        });
    }

    /// Calls `each` once with every row's number, in parallel.
    pub fn for_each_row(self, each: impl Fn(usize) + Sync) {
        self.for_each_run(0..self.rows, &|rows| rows.for_each(&each));
    }

    /// Cuts `rows` into runs of about equal work, and calls `each` with them in parallel.
    pub fn for_each_run(self, rows: Range<usize>, each: &(dyn Fn(Range<usize>) + Sync)) {
        let Some(middle) = self.halve(&rows) else { return each(rows) };
        join(
            || self.for_each_run(rows.start..middle, each),
            || self.for_each_run(middle..rows.end, each),
        );
    }

    /// The row that cuts `rows` into two halves of about equal work, if they are worth cutting.
    fn halve(self, rows: &Range<usize>) -> Option<usize> {
        let work_before =
            |row: usize| self.begin_of(row).saturating_add(row.saturating_mul(ROW_COST));
        let (first, last) = (work_before(rows.start), work_before(rows.end));
        if rows.len() < 2 || last - first <= GRAIN {
            return None;
        }
        let (mut low, mut high) = (rows.start + 1, rows.end - 1);
        while low < high {
            let middle = low.midpoint(high);
            if work_before(middle) < first.midpoint(last) {
                low = middle + 1
            } else {
                high = middle
            }
        }
        Some(low)
    }
}

/// Where each row starts.
#[derive(Clone, Copy)]
pub struct HostStarts<'a> {
    pub shape: HostShape<'a>,
    table: &'a [Address],
    base: Address,
    // Of these two strides, one is zero.
    row_bytes: usize,
    element_bytes: usize,
}

impl Rows {
    pub fn host_starts(&self) -> HostStarts<'_> {
        assert!(!self.device.is_cuda());
        // This cannot fail, but a capture remembers its refusal.
        let _ = self.device.admit_work();
        let none = HostStarts {
            shape: self.shape.on_host(),
            table: &[],
            base: 0,
            row_bytes: 0,
            element_bytes: 0,
        };
        match self.starts {
            Starts::Packed { base } => {
                HostStarts { base, element_bytes: self.element_bytes, ..none }
            }
            Starts::Pitched { base, pitch_bytes } => {
                HostStarts { base, row_bytes: pitch_bytes, ..none }
            }
            Starts::Table { ref table, first } => {
                HostStarts { table: &table.on_host()[first..], ..none }
            }
        }
    }
}

impl HostStarts<'_> {
    #[inline]
    pub fn start_of(self, row: usize) -> Address {
        assert!(row < self.shape.rows);
        if !self.table.is_empty() {
            return self.table[row];
        }
        self.base
            + (row * self.row_bytes + self.shape.begin_of(row) * self.element_bytes) as Address
    }
}

/// Rows that may be read.
#[derive(Clone, Copy)]
pub struct HostRows<'a, T>(HostStarts<'a>, PhantomData<&'a T>);

impl<'a, T: Element> HostRows<'a, T> {
    /// # Safety
    /// The rows hold `T`s that live, unwritten, for `'a`.
    pub unsafe fn new(rows: &'a Rows) -> Self {
        Self(rows.host_starts(), PhantomData)
    }

    pub fn shape(self) -> HostShape<'a> {
        self.0.shape
    }

    /// All the values, if the rows lie back to back.
    pub fn pool(self) -> Option<&'a [T]> {
        let HostStarts { shape, base, element_bytes, .. } = self.0;
        // SAFETY: only packed rows have that stride, and together they are just these values.
        (element_bytes > 0).then(|| unsafe { host_slice(base, shape.begin_of(shape.rows)) })
    }

    #[inline]
    pub fn row(self, row: usize) -> &'a [T] {
        // SAFETY: promised to `new`.
        unsafe { host_slice(self.0.start_of(row), self.0.shape.length_of(row)) }
    }
}

/// Rows that may be written.
pub struct HostRowsMut<'a, T>(HostStarts<'a>, PhantomData<&'a mut T>);

impl<'a, T: Element> HostRowsMut<'a, T> {
    /// # Safety
    /// The rows hold `T`s, do not overlap, and live for `'a` with nothing else using them.
    pub unsafe fn new(rows: &'a Rows) -> Self {
        Self(rows.host_starts(), PhantomData)
    }

    pub fn shape(&self) -> HostShape<'a> {
        self.0.shape
    }

    /// For writers that share out the cells in their own way.
    #[inline]
    pub fn start_of(&self, row: usize) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0.start_of(row) as usize)
    }

    /// Calls `each(row, values)` for every row, in parallel, unless all are empty: a rectangle with
    /// no width may have more rows than could ever be visited.
    pub fn for_each_row(self, each: impl Fn(usize, &mut [T]) + Sync) {
        let starts = self.0;
        if starts.shape.is_empty() {
            return;
        }
        starts.shape.for_each_row(|row| {
            // SAFETY: promised to `new`, and each row is visited once.
            each(row, unsafe { host_slice_mut(starts.start_of(row), starts.shape.length_of(row)) });
        });
    }

    /// Calls `each(row, positions, values)` in parallel, with long rows cut into several pieces.
    pub fn for_each_piece(self, each: impl Fn(usize, Range<usize>, &mut [T]) + Sync) {
        self.for_each_row(|row, values| {
            if values.len() <= GRAIN {
                return each(row, 0..values.len(), values);
            }
            for_each_chunk(values, GRAIN, &|first, piece| {
                each(row, first..first + piece.len(), piece)
            });
        });
    }
}
