//! The launches of `kernels/reduce/reduce.cuh`.

use bytemuck::NoUninit;

use crate::device::tuning::{
    LONGEST_UNGROUPED, LONGEST_WALKED, MOST_BLOCK_ROWS, STATE_BYTES, THREADS, WIDE_THREADS,
};
use crate::device::{Address, Buffer, Gpu, Grid, Kernel, twin};
use crate::error::checked_size;
use crate::ops::totals::overflow;
use crate::rows::{FirstBad, Shape};
use crate::{Device, DeviceVector, Element, Number, Result};

/// The room for one tile's head and tail.
type Edges = [u8; 2 * STATE_BYTES];

/// Up to this many edges lie behind the results. That saves an allocation, and so a sixth of the
/// time of a small reduction.
const MOST_EDGES_BEHIND: usize = 16;

/// # Safety
/// `kernels` are a `REDUCTION` to `U`, and may read `source` over this shape.
pub unsafe fn reduce<U: Element>(
    device: &Device,
    kernels: [Kernel; 2],
    shape: &Shape,
    source: impl NoUninit,
    option: u64,
) -> Result<DeviceVector<U>> {
    let bytes = checked_size(shape.rows(), size_of::<U>())?;
    let (out, apart);
    let edges = if bytes > 0 && edge_count(shape) <= MOST_EDGES_BEHIND {
        let first = bytes.div_ceil(size_of::<Edges>());
        out = Buffer::new::<Edges>(device, first + edge_count(shape))?.truncated(bytes);
        out.address() + (first * size_of::<Edges>()) as Address
    } else {
        (out, apart) = (Buffer::new::<U>(device, shape.rows())?, edges(device, shape)?);
        apart.address()
    };
    // SAFETY: the caller's promise. `out` has a slot for each row, and the edges have their room.
    unsafe {
        reduce_into(device.expect_gpu()?, kernels, shape, source, option, edges, out.address())?
    };
    Ok(DeviceVector::from_buffer(out))
}

twin! {
    "reduce/exact.cu", "CheckedResults<RowSum>";
    #[derive(Clone, Copy, NoUninit)]
    struct CheckedResults {
        out: Address,
        overflow: Address,
    }
}

/// Waits.
///
/// # Safety
/// As for [`reduce`], with kernels that put totals of `T`s into `CheckedResults`.
pub unsafe fn reduce_checked<T: Number, U: Element>(
    device: &Device,
    kernels: [Kernel; 2],
    shape: &Shape,
    source: impl NoUninit,
) -> Result<DeviceVector<U>> {
    let (out, edges) = (Buffer::new::<U>(device, shape.rows())?, edges(device, shape)?);
    let first_bad = FirstBad::new(device)?;
    let results = CheckedResults { out: out.address(), overflow: first_bad.address() };
    // SAFETY: the caller's promise. `out` has a slot for each row, and the edges have their room.
    unsafe {
        reduce_into(device.expect_gpu()?, kernels, shape, source, 0, edges.address(), results)?
    };
    first_bad
        .read()?
        .map_or(Ok(DeviceVector::from_buffer(out)), |row| Err(overflow::<T>(row, None)))
}

/// # Safety
/// The kernels take the parameters of a `REDUCTION`. They may read `source` over this shape, and write
/// each row's part of `results`. There is as much room at `edges` as [`edges`] gives.
pub unsafe fn reduce_into(
    gpu: &Gpu,
    [kernel, joining]: [Kernel; 2],
    shape: &Shape,
    source: impl NoUninit,
    option: u64,
    edges: Address,
    results: impl NoUninit,
) -> Result<()> {
    if shape.rows() == 0 {
        return Ok(());
    }
    let arguments = (shape.planned(gpu)?, source, option, edges, results);
    // SAFETY: the caller's promise.
    unsafe {
        gpu.launch(
            kernel,
            Grid { threads: gpu.threads_of(kernel)?, ..tile_grid(shape) },
            arguments,
        )?;
        join(gpu, joining, shape, edges, option, results)
    }
}

/// Room for a head and a tail of each tile, and of each group of tiles.
pub fn edges(device: &Device, shape: &Shape) -> Result<Buffer> {
    Buffer::new::<Edges>(device, edge_count(shape))
}

fn edge_count(shape: &Shape) -> usize {
    shape.tiles() + shape.tiles().div_ceil(WIDE_THREADS)
}

/// # Safety
/// `kernel` is the join of one that has filled `edges` for this shape, and may write `results`.
pub unsafe fn join(
    gpu: &Gpu,
    kernel: Kernel,
    shape: &Shape,
    edges: Address,
    option: u64,
    results: impl NoUninit,
) -> Result<()> {
    let planned = shape.planned(gpu)?;
    join_launches(shape).try_for_each(|(grid, grouping)| {
        // SAFETY: every `join` takes these arguments, and the rest is the caller's promise.
        unsafe { gpu.launch(kernel, grid, (planned, edges, grouping, option, results)) }
    })
}

/// The grid of each launch of a `join`, and whether that one only merges groups of tiles.
pub fn join_launches(shape: &Shape) -> impl Iterator<Item = (Grid, u64)> {
    let threads = if shape.longest() > LONGEST_WALKED { WIDE_THREADS } else { THREADS };
    let grid = Grid::covering(shape.tiles(), threads);
    let grouped = shape.longest() > LONGEST_UNGROUPED;
    (0..=u64::from(grouped)).rev().map(move |grouping| (grid, grouping))
}

pub fn tile_grid(shape: &Shape) -> Grid {
    let can_be_empty = matches!(shape, Shape::Ragged(_) | Shape::Uniform { width: 0, .. });
    let spare_blocks = if can_be_empty { shape.rows() / MOST_BLOCK_ROWS } else { 0 };
    Grid::of(spare_blocks + shape.tiles())
}
