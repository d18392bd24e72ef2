//! The launches of `kernels/order/top_k.cu`.

use super::{Codec, levels};
use crate::device::tuning::{
    SELECTED, SELECTION_BLOCKS, SELECTION_FAN, SELECTION_LEAF, SELECTION_ROWS, SELECTION_THREADS,
    THREADS,
};
use crate::device::{Address, Buffer, Gpu, Grid, kernels};
use crate::rows::{Rows, Shape};
use crate::{DeviceVector, Offsets, Result};

/// The offsets of ragged rows cut to `most` elements, which is at most [`SELECTED`]. Waits.
pub fn kept_offsets(gpu: &Gpu, rows: &Rows, most: usize) -> Result<Offsets> {
    let Rows { device, shape, .. } = rows;
    let lengths = DeviceVector::<u32>::allocate(device, Shape::flat(shape.rows()))?;
    let (kernel, grid) = (
        kernels::top_k::kept_lengths.of_size(rows.element_bytes),
        Grid::striding(shape.rows(), THREADS),
    );
    // SAFETY: the kernel takes `(Shape, u64, u32*)`, and writes a length for each row.
    unsafe { gpu.launch(kernel, grid, (shape.raw(), most, lengths.address()))? };
    Offsets::from_lengths(device, &lengths)
}

/// Rows must be shorter than this for [`select`], which counts positions in 32 bits.
pub const SELECTABLE: usize = 1 << 31;

/// `values` and `positions` share the shape of `rows`, cut to at most [`SELECTED`].
pub unsafe fn select(
    gpu: &Gpu,
    rows: &Rows,
    codec: Codec,
    values: &Rows,
    positions: &Rows,
) -> Result<()> {
    let Rows { device, shape, .. } = rows;
    if values.shape.elements() == 0 {
        return Ok(());
    }
    let spans = || levels(SELECTION_LEAF, SELECTION_FAN, shape.longest());
    let level_bytes =
        |span| shape.elements().div_ceil(span) * SELECTED * 2 * rows.element_bytes.max(4);
    let nodes = Buffer::new::<u8>(device, spans().map(level_bytes).sum())?;
    let (mut children, mut level) = (0, nodes.address());
    for span in spans() {
        let grid = Grid::covering(shape.elements().div_ceil(span), SELECTION_THREADS);
        let arguments = (shape.planned(gpu)?, rows.raw(), codec, span, children, level);
        // SAFETY: the kernel takes these arguments, and the level has a node for each `span`.
        unsafe {
            gpu.launch(kernels::top_k::select_nodes.of_size(rows.element_bytes), grid, arguments)?
        };
        (children, level) = (level, level + level_bytes(span) as Address);
    }

    let each = (shape.rows() / SELECTION_BLOCKS)
        .next_multiple_of(SELECTION_THREADS)
        .clamp(SELECTION_THREADS, SELECTION_ROWS);
    let grid = Grid { blocks: shape.rows().div_ceil(each), threads: SELECTION_THREADS };
    let kept = values.shape.raw();
    let arguments =
        (shape.raw(), rows.raw(), codec, nodes.address(), kept, values.raw(), positions.raw());
    // SAFETY: the kernel takes these arguments, and no block gets more rows than it can list.
    unsafe { gpu.launch(kernels::top_k::select_rows.of_size(rows.element_bytes), grid, arguments) }
}
