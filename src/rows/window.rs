//! Views that pick rows, or parts of them, by making a new table.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::integers::{INVALID, RawIntegers};
use super::{Indices, Integers, Offsets, Rows, Shape, Starts};
use crate::device::{Address, Buffer, Grid, kernels, tuning, twin};
use crate::error::expect_count;
use crate::{Error, Result};

/// Row `i` of the view is `lengths[i]` elements of row `rows[i]`, from position `starts[i]` on.
pub struct Window<'a> {
    pub rows: Integers<'a>,
    pub starts: Integers<'a>,
    pub lengths: Integers<'a>,
    /// Elements at the end of each row that are left out.
    pub cut_back: usize,
    /// Whether to shorten what does not fit, rather than refuse it.
    pub clip: bool,
}

twin! {
    "rows/rows.cu", "Window";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct RawWindow {
        rows: RawIntegers,
        starts: RawIntegers,
        lengths: RawIntegers,
        cut_back: u64,
        clip: u64,
    }
}

impl<'a> Window<'a> {
    /// Of each of `rows`, at most `longest` elements between its first `front` and its last `back`.
    pub fn clipped(rows: Integers<'a>, front: usize, back: usize, longest: usize) -> Self {
        let each = |value| Integers::repeating(rows.device(), value, rows.len());
        Self { starts: each(front), lengths: each(longest), cut_back: back, clip: true, rows }
    }

    fn raw(&self) -> RawWindow {
        let [rows, starts, lengths] = [&self.rows, &self.starts, &self.lengths].map(Integers::raw);
        RawWindow { rows, starts, lengths, cut_back: self.cut_back as u64, clip: self.clip.into() }
    }
}

impl Rows {
    /// The rows of a view. Waits once, to learn their lengths.
    pub fn through(&self, window: &Window) -> Result<Self> {
        let count = window.rows.len();
        expect_count!(RowCount, count, window.starts.len())?;
        expect_count!(RowCount, count, window.lengths.len())?;
        let mut table = Buffer::new::<Address>(&self.device, count)?;
        let mut lengths = Buffer::new::<u64>(&self.device, count)?;
        if let Some(gpu) = self.device.gpu() {
            let (shape, rows, grid) =
                (self.shape.raw(), self.raw(), Grid::striding(count, tuning::THREADS));
            let arguments = (
                shape,
                rows,
                self.element_bytes,
                window.raw(),
                count,
                table.address(),
                lengths.address(),
            );
            // SAFETY: the kernel takes these arguments, and checks each row and span that it is
            // given. The window's lists and the two new buffers all have `count` entries.
            unsafe { gpu.launch(kernels::rows::point_at_windows, grid, arguments)? };
        } else {
            self.point_on_host(window, table.on_host_mut(), lengths.on_host_mut());
        }

        match Offsets::scan(&Integers::of_buffer(&lengths, 0, count)) {
            Err(Error::BadLength { row, .. }) => Err(self.explain(window, row)?),
            offsets => Ok(self.rearranged(
                Shape::Ragged(offsets?),
                Starts::Table { table: Arc::new(table), first: 0 },
            )),
        }
    }

    /// The start of each row. Waits once.
    pub fn shortened_to(&self, lengths: &impl Indices) -> Result<Self> {
        let every_row = Integers::counting(&self.device, self.shape.rows());
        let lengths = lengths.list().on(&self.device)?;
        self.through(&Window { lengths, clip: false, ..Window::clipped(every_row, 0, 0, 0) })
    }

    /// A row that cannot be had gets the length [`INVALID`].
    fn point_on_host(&self, window: &Window, table: &mut [Address], lengths: &mut [u64]) {
        let source = self.host_starts();
        for (i, (pointer, granted)) in table.iter_mut().zip(lengths).enumerate() {
            *granted = INVALID;
            let row = window.rows.on_host(i);
            if row >= self.shape.rows() as u64 {
                continue;
            }
            let room = source.shape.length_of(row as usize).saturating_sub(window.cut_back) as u64;
            let wanted = (window.starts.on_host(i), window.lengths.on_host(i));
            let start = wanted.0.min(room);
            let length = wanted.1.min(room - start);
            *pointer = self.advance(source.start_of(row as usize), start as usize);
            if window.clip || wanted == (start, length) {
                *granted = length;
            }
        }
    }

    /// Why row `i` of the view cannot be had.
    fn explain(&self, window: &Window, i: usize) -> Result<Error> {
        let (row, rows) = (window.rows.fetch(i)?, self.shape.rows());
        if !(0..rows as i128).contains(&row) {
            return Ok(Error::RowOutOfRange { row, rows });
        }
        let (start, length) = (window.starts.fetch(i)?, window.lengths.fetch(i)?);
        Ok(Error::SpanOutOfRange {
            row: i,
            start,
            length,
            available: self.shape.span_of(row as usize)?.len(),
        })
    }
}
