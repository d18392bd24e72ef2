//! The work plan: which rows end in each tile of elements, and where.

use super::{Offsets, Shape, kernel};
use crate::Result;
use crate::device::{Buffer, Device, Gpu, Grid, tuning};

/// What tuned kernels read in place of the offsets, at a quarter of the size. Only a GPU has one.
pub struct Plan {
    /// A `u64` for each tile, the first row that ends in it; and then the number of rows.
    pub first_rows: Buffer,
    /// A `u16` for each row: where it ends, counted from the start of its tile.
    pub ends: Buffer,
}

impl Plan {
    pub fn new(gpu: &Gpu, offsets: &Offsets) -> Result<Self> {
        let (device, shape) = (offsets.device(), Shape::Ragged(offsets.clone()));
        let first_rows = Buffer::new::<u64>(device, shape.tiles() + 1)?;
        let ends = Buffer::new::<u16>(device, shape.rows())?;
        let grid = Grid::striding(shape.rows().max(shape.tiles()), tuning::THREADS);
        // SAFETY: the kernel takes `(Shape, u64*, u16*)`, and fills just these two new buffers.
        unsafe {
            gpu.launch(
                kernel("plan_tiles"),
                grid,
                (shape.raw(), first_rows.address(), ends.address()),
            )?
        };
        Ok(Self { first_rows, ends })
    }

    /// # Safety
    /// As for [`Buffer::move_to`].
    pub unsafe fn move_to(&mut self, sibling: &Device) {
        // SAFETY: the caller's promise.
        unsafe {
            self.first_rows.move_to(sibling);
            self.ends.move_to(sibling);
        }
    }

    /// # Safety
    /// The sibling follows the making of the plan before it reads it.
    pub unsafe fn share_with(&self, sibling: &Device) -> Self {
        // SAFETY: the caller's promise, and a plan never changes.
        let share = |buffer: &Buffer| unsafe { buffer.share_with(sibling) };
        Self { first_rows: share(&self.first_rows), ends: share(&self.ends) }
    }

    pub fn bytes(&self) -> usize {
        self.first_rows.bytes() + self.ends.bytes()
    }
}
