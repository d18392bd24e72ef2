//! The two launches of `kernels/common/reduce.cuh`.

use bytemuck::NoUninit;

use crate::Result;
use crate::device::tuning::{CROWD, STATE_BYTES, THREADS, TILE, WIDE_THREADS};
use crate::device::{Buffer, Gpu, Grid, Kernel};
use crate::rows::Shape;

/// # Safety
/// `kernel` is a reduction that reads `source`, which has this shape, and `out` has room for one of
/// its results per row.
pub unsafe fn reduce(
    gpu: &Gpu,
    kernel: Kernel,
    shape: &Shape,
    source: impl NoUninit,
    option: u64,
    out: &Buffer,
) -> Result<()> {
    if shape.rows() == 0 {
        return Ok(());
    }
    let (planned, tiles) = (shape.planned(gpu)?, shape.tiles());
    let can_crowd = matches!(shape, Shape::Ragged(_) | Shape::Uniform { width: 0, .. });
    let spare_blocks = if can_crowd { shape.rows() / CROWD } else { 0 };
    let edges = Buffer::new::<[u8; 2 * STATE_BYTES]>(out.device(), tiles)?;
    let join_grid =
        Grid::covering(tiles, if shape.longest() > TILE { WIDE_THREADS } else { THREADS });
    // SAFETY: the caller's promise, and `edges` has room for two states per tile.
    unsafe {
        gpu.launch(
            kernel,
            Grid::of(spare_blocks + tiles),
            (planned, source, option, edges.address(), out.address()),
        )?;
        gpu.launch(
            kernel.step("join"),
            join_grid,
            (planned, option, edges.address(), out.address()),
        )
    }
}
