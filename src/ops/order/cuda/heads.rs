//! The launches of `kernels/order/unique.cu`.

use super::Codec;
use crate::device::tuning::THREADS;
use crate::device::{Address, Buffer, Gpu, Grid, kernels};
use crate::rows::{Rows, Shape};
use crate::{DeviceVector, Offsets, Result};

/// The first of each run of equal values in sorted rows.
pub struct Heads<'a> {
    sorted: &'a Rows,
    codec: Codec,
    /// The heads in each tile.
    tiles: Offsets,
}

impl<'a> Heads<'a> {
    /// Waits.
    pub fn find(gpu: &Gpu, sorted: &'a Rows, codec: Codec) -> Result<Self> {
        let Rows { device, shape, .. } = sorted;
        let counts = DeviceVector::<u32>::allocate(device, Shape::flat(shape.tiles()))?;
        let none: Address = 0;
        let arguments =
            (shape.planned(gpu)?, sorted.raw(), codec, counts.address(), none, none, none, none);
        let kernel = kernels::unique::find_heads.of_size(sorted.element_bytes);
        // SAFETY: the kernel takes these arguments, and then writes only a count for each tile.
        unsafe { gpu.launch(kernel, Grid::of(shape.tiles()), arguments)? };
        Ok(Self { sorted, codec, tiles: Offsets::from_lengths(device, &counts)? })
    }

    pub fn count(&self) -> usize {
        self.tiles.elements()
    }

    /// Writes each head to `values` and its repeats to `counts`, and gives their offsets. Waits.
    pub unsafe fn collect(&self, gpu: &Gpu, values: Address, counts: Address) -> Result<Offsets> {
        let &Self { sorted, codec, .. } = self;
        let (shape, planned) = (&sorted.shape, sorted.shape.planned(gpu)?);
        let bounds = Buffer::new::<u64>(&sorted.device, shape.rows() + 1)?;
        let (none, before): (Address, _) = (0, self.tiles.bounds().address());
        let size = sorted.element_bytes;
        // SAFETY: the kernels take these arguments, and the caller has room for every head. Between
        // them they write each bound, as the number of heads before a row's start.
        unsafe {
            let arguments =
                (planned, sorted.raw(), codec, none, before, values, counts, bounds.address());
            gpu.launch(
                kernels::unique::find_heads.of_size(size),
                Grid::of(shape.tiles()),
                arguments,
            )?;
            let (grid, arguments) =
                (Grid::striding(shape.rows(), THREADS), (planned, self.count(), bounds.address()));
            gpu.launch(kernels::unique::bound_empty_rows.of_size(size), grid, arguments)?;
            Offsets::adopt(bounds)
        }
    }
}
