//! The work plan: which rows end in each tile of elements, and where.

use super::{Offsets, Shape};
use crate::Result;
use crate::device::tuning::THREADS;
use crate::device::{Buffer, Device, Gpu, Grid, kernels};

/// What tuned kernels read in place of the offsets, at a quarter of the size. Only a GPU has one.
pub struct Plan {
    /// A `u64` for each tile, the first row that ends in it; and then the number of rows.
    pub first_rows: Buffer,
    /// For each of those rows, its first element and its length.
    pub first_spans: Buffer,
    /// A `u16` for each row: where it ends, counted from the start of its tile.
    pub ends: Buffer,
}

impl Plan {
    /// `ends` are those that were made with the offsets, if any were.
    pub fn new(gpu: &Gpu, offsets: &Offsets, ends: Option<Buffer>) -> Result<Self> {
        let (device, shape) = (offsets.device(), Shape::Ragged(offsets.clone()));
        let ends = ends.map_or_else(|| Self::find_ends(gpu, device, &shape), Ok)?;
        let first_rows = Buffer::new::<u64>(device, shape.tiles() + 1)?;
        let first_spans = Buffer::new::<[u64; 2]>(device, shape.tiles() + 1)?;
        let grid = Grid::striding(shape.tiles() + 1, THREADS);
        let arguments = (shape.raw(), first_rows.address(), first_spans.address());
        // SAFETY: the kernel takes `(Shape, u64*, Span*)`, and fills just these two new buffers.
        unsafe { gpu.launch(kernels::rows::plan_tiles, grid, arguments)? };
        Ok(Self { first_rows, first_spans, ends })
    }

    fn find_ends(gpu: &Gpu, device: &Device, shape: &Shape) -> Result<Buffer> {
        let ends = Buffer::new::<u16>(device, shape.rows())?;
        let grid = Grid::striding(shape.rows(), THREADS);
        // SAFETY: the kernel takes `(Shape, u16*)`, and fills just this new buffer.
        unsafe { gpu.launch(kernels::rows::plan_ends, grid, (shape.raw(), ends.address()))? };
        Ok(ends)
    }

    /// # Safety
    /// As for [`Buffer::move_to`].
    pub unsafe fn move_to(&mut self, sibling: &Device) {
        // SAFETY: the caller's promise.
        unsafe {
            self.first_rows.move_to(sibling);
            self.first_spans.move_to(sibling);
            self.ends.move_to(sibling);
        }
    }

    /// # Safety
    /// The sibling follows the making of the plan before it reads it.
    pub unsafe fn share_with(&self, sibling: &Device) -> Self {
        // SAFETY: the caller's promise, and a plan never changes.
        let share = |buffer: &Buffer| unsafe { buffer.share_with(sibling) };
        Self {
            first_rows: share(&self.first_rows),
            first_spans: share(&self.first_spans),
            ends: share(&self.ends),
        }
    }

    pub fn bytes(&self) -> usize {
        self.first_rows.bytes() + self.first_spans.bytes() + self.ends.bytes()
    }
}
