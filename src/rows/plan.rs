//! The work plan: which rows end in each tile of elements, and where.

use super::{Offsets, Shape, kernel};
use crate::Result;
use crate::device::{Buffer, Gpu, Grid, tuning};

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

    pub fn bytes(&self) -> usize {
        self.first_rows.bytes() + self.ends.bytes()
    }
}
