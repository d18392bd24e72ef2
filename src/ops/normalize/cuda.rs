//! The three launches of `kernels/normalize.cu`.

use crate::device::tuning::{STATE_BYTES, THREADS, WARP};
use crate::device::{Buffer, Gpu, Grid, Kernel};
use crate::ops::any_rows::AnyRows;
use crate::ops::reduce::cuda::{edges, join_grid};
use crate::{ArrayRef, DeviceArray, Float, Layout, Result};

/// `to` has the shape of `from`.
pub fn normalize<T: Float, L: Layout>(
    gpu: &Gpu,
    (name, option): (&'static str, u64),
    from: &ArrayRef<T, L>,
    to: &mut DeviceArray<T, L>,
) -> Result<()> {
    if from.elements() == 0 {
        return Ok(());
    }
    let (device, shape) = (from.device(), from.shape());
    let (planned, tiles, edges) = (shape.planned(gpu)?, shape.tiles(), edges(device, shape)?);
    let totals = Buffer::new::<[u8; STATE_BYTES]>(device, tiles)?;
    let (from, to) = (AnyRows::of(from), AnyRows::of(to));
    let kernel = Kernel::new("normalize", name).of(T::KIND.widened().0);
    // SAFETY: the kernels take these arguments, and `to` is borrowed exclusively. The two scratch
    // buffers have room for each tile's states.
    unsafe {
        gpu.launch(
            kernel.step("edges"),
            Grid::covering(WARP * tiles, THREADS),
            (planned, from, option, edges.address()),
        )?;
        gpu.launch(
            kernel.step("join"),
            join_grid(shape),
            (planned, edges.address(), totals.address()),
        )?;
        gpu.launch(kernel, Grid::of(tiles), (planned, from, to, option, totals.address()))
    }
}
