//! The two launches of `kernels/common/reduce.cuh`.

use bytemuck::NoUninit;

use crate::device::tuning::{CROWD, STATE_BYTES, THREADS, TILE, WIDE_THREADS};
use crate::device::{Buffer, Gpu, Grid, Kernel};
use crate::rows::Shape;
use crate::{Device, Result};

/// # Safety
/// `kernel` is a reduction that reads `source`, which has this shape, and may write a result for
/// each row to `results`.
pub unsafe fn reduce(
    device: &Device,
    gpu: &Gpu,
    kernel: Kernel,
    shape: &Shape,
    source: impl NoUninit,
    option: u64,
    results: impl NoUninit,
) -> Result<()> {
    if shape.rows() == 0 {
        return Ok(());
    }
    let (planned, edges) = (shape.planned(gpu)?, edges(device, shape)?);
    // SAFETY: the caller's promise.
    unsafe {
        gpu.launch(kernel, tile_grid(shape), (planned, source, option, edges.address(), results))?;
        gpu.launch(
            kernel.step("join"),
            join_grid(shape),
            (planned, option, edges.address(), results),
        )
    }
}

/// Room for each tile's head and tail.
pub fn edges(device: &Device, shape: &Shape) -> Result<Buffer> {
    Buffer::new::<[u8; 2 * STATE_BYTES]>(device, shape.tiles())
}

pub fn tile_grid(shape: &Shape) -> Grid {
    let can_crowd = matches!(shape, Shape::Ragged(_) | Shape::Uniform { width: 0, .. });
    let spare_blocks = if can_crowd { shape.rows() / CROWD } else { 0 };
    Grid::of(spare_blocks + shape.tiles())
}

pub fn join_grid(shape: &Shape) -> Grid {
    Grid::covering(shape.tiles(), if shape.longest() > TILE { WIDE_THREADS } else { THREADS })
}
