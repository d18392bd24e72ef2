//! Making offsets from bounds or from lengths, and noting on the way whether they are valid.

use bytemuck::{Pod, Zeroable};

use super::Integers;
use super::integers::{INVALID, RawIntegers};
use crate::Result;
use crate::device::tuning::WIDE_THREADS;
use crate::device::{Buffer, Gpu, Grid, kernels, twin};

twin! {
    "rows/rows.cu", "Summary";
    /// All that the host needs to know of new offsets.
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct Summary {
        pub origin: u64,
        pub elements: u64,
        pub longest: u64,
        pub not_first_bad_row: u64,
    }
}

impl Summary {
    fn see(&mut self, row: usize, length: u64) {
        self.longest = self.longest.max(length);
        if length >= INVALID {
            self.not_first_bad_row = self.not_first_bad_row.max(!(row as u64));
        }
    }
}

/// New offsets, whose summary says whether they are valid.
pub struct Unchecked {
    pub offsets: Buffer,
    /// On a GPU, the plan's [`ends`](super::plan::Plan::ends).
    pub ends: Option<Buffer>,
    pub summary: Summary,
}

/// Copies at least one bound, less the first.
pub fn from_bounds(bounds: &Integers) -> Result<Unchecked> {
    let (device, rows) = (bounds.device(), bounds.len() - 1);
    let mut offsets = Buffer::new::<u64>(device, rows + 1)?;
    let Some(gpu) = device.gpu() else {
        let mut summary = Summary { origin: bounds.on_host(0), ..Summary::default() };
        for (row, offset) in offsets.on_host_mut::<u64>()[1..].iter_mut().enumerate() {
            let (begin, end) = (bounds.on_host(row), bounds.on_host(row + 1));
            summary.see(row, if end < INVALID { end.wrapping_sub(begin) } else { INVALID });
            summary.elements = end.wrapping_sub(summary.origin);
            *offset = summary.elements;
        }
        return Ok(Unchecked { offsets, ends: None, summary });
    };
    // SAFETY: the bounds are borrowed, and there is an offset for each.
    unsafe { copy_bounds(gpu, bounds.raw(), offsets) }
}

/// As [`from_bounds`] with no copy, for `u64`s that start at zero.
pub fn in_place(gpu: &Gpu, bounds: Buffer) -> Result<Unchecked> {
    let raw = Integers::of_buffer(&bounds, 0, bounds.bytes() / size_of::<u64>()).raw();
    // SAFETY: they are the offsets.
    unsafe { copy_bounds(gpu, raw, bounds) }
}

/// # Safety
/// There are as many `bounds` on this GPU as `offsets` has room for.
unsafe fn copy_bounds(gpu: &Gpu, bounds: RawIntegers, offsets: Buffer) -> Result<Unchecked> {
    let (device, rows) = (offsets.device(), offsets.bytes() / size_of::<u64>() - 1);
    let ends = Buffer::new::<u16>(device, rows)?;
    let summary = Buffer::new::<Summary>(device, 1)?.zeroed()?;
    let arguments = (bounds, rows, [offsets.address(), ends.address()], summary.address());
    // SAFETY: the kernel takes `(Integers, u64, NewOffsets, Summary*)`. There is an end for each row,
    // and one bound and offset more.
    unsafe {
        gpu.launch(
            kernels::rows::offsets_from_bounds,
            Grid::striding(rows, WIDE_THREADS),
            arguments,
        )?
    };
    Ok(Unchecked { offsets, ends: Some(ends), summary: summary.read(0, 1)?[0] })
}

/// Adds up lengths. The total saturates.
pub fn from_lengths(lengths: &Integers) -> Result<Unchecked> {
    let (device, rows) = (lengths.device(), lengths.len());
    let mut offsets = Buffer::new::<u64>(device, rows + 1)?;
    let Some(gpu) = device.gpu() else {
        let mut summary = Summary::default();
        for (row, offset) in offsets.on_host_mut::<u64>()[1..].iter_mut().enumerate() {
            let length = lengths.on_host(row);
            summary.see(row, length);
            summary.elements = summary.elements.saturating_add(length);
            *offset = summary.elements;
        }
        return Ok(Unchecked { offsets, ends: None, summary });
    };

    let grid = Grid::striding(rows, WIDE_THREADS);
    let totals = Buffer::new::<u64>(device, grid.blocks)?;
    let ends = Buffer::new::<u16>(device, rows)?;
    let out = [offsets.address(), ends.address()];
    let summary = Buffer::new::<Summary>(device, 1)?.zeroed()?;
    let (lengths, totals_at, summary_at) = (lengths.raw(), totals.address(), summary.address());
    // SAFETY: the kernels take these arguments. There is a length and an end for each row, a total
    // for each of at most `WIDE_THREADS` blocks, and one offset more than rows.
    unsafe {
        gpu.launch(kernels::rows::total_lengths, grid, (lengths, rows, totals_at, summary_at))?;
        let arguments = (lengths, rows, totals_at, out, summary_at);
        gpu.launch(kernels::rows::offsets_from_lengths, grid, arguments)?;
    }
    Ok(Unchecked { offsets, ends: Some(ends), summary: summary.read(0, 1)?[0] })
}
