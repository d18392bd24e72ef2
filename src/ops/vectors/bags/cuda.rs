//! The launches of `kernels/vectors/bags.cu`.

use bytemuck::{Pod, Zeroable};

use super::{Product, Reduction};
use crate::device::tuning::{CHUNK, THREADS, TILE, WARP};
use crate::device::{Address, Gpu, Grid, Kernel, Word, kernels, twin};
use crate::ops::scratch::allowance;
use crate::ops::vectors::matrix::by_access;
use crate::ops::vectors::{Boundaries, Matrix, RawBoundaries, Tiling};
use crate::rows::{RawIntegers, Shape};
use crate::{Float, PitchedRef, Position, Result, VectorRef};

twin! {
    "vectors/bag_walk.cuh", "Members<f32>";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Members {
        from: Matrix,
        rows: RawIntegers,
        padding: u64,
        weights: Matrix,
        head_width: usize,
        first_column: usize,
    }
}

twin! {
    "vectors/bags.cu for f32", "Bagging";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Bagging {
        members: Members,
        out: Matrix,
        winners: Matrix,
        counts: Address,
        boundaries: RawBoundaries,
        tiling: Tiling,
        option: u64,
    }
}

pub fn reduce<T: Float>(
    gpu: &Gpu,
    product: &Product<T>,
    reduction: Reduction,
    counts: Option<&VectorRef<f64>>,
    out: &mut PitchedRef<T>,
    winners: Option<&mut PitchedRef<Position>>,
) -> Result<()> {
    let Product { matrix, runs, members, padding, weights } = *product;
    let (size, width, heads) =
        (size_of::<T>(), matrix.width(), weights.map_or(1, PitchedRef::width));
    let (from, to) = (Matrix::of(matrix.placement()), Matrix::of(out.placement()));
    let weights = weights.map(|weights| Matrix::of(weights.placement())).unwrap_or_default();
    let winners = winners.map(|winners| Matrix::of(winners.placement())).unwrap_or_default();
    [from, to, weights].into_iter().try_for_each(Matrix::expect_near_rows)?;

    let Kernels { by_tiles, by_runs, joining, columns, state_bytes } =
        Kernels::new::<T>(reduction, from.pack_columns::<T>(width / heads));
    let whole_runs = by_runs.filter(|_| are_alike(runs) && has_whole_lines(from, width * size));
    let lanes =
        lanes(width / columns, columns > 1, whole_runs.map(|_| runs.elements() / runs.rows()));
    let (planned, panel) = (runs.planned(gpu)?, lanes * columns);
    let job = |first_column: usize, boundaries, tiling| Bagging {
        members: Members {
            from: from.skipping(first_column * size),
            rows: members.raw(),
            padding: padding.unwrap_or(u64::MAX),
            weights,
            head_width: if heads > 1 { width / heads } else { 0 },
            first_column,
        },
        out: to.skipping(first_column * size),
        winners: winners.skipping(first_column * size_of::<Position>()),
        counts: counts.map_or(0, VectorRef::address),
        boundaries,
        tiling,
        option: matches!(reduction, Reduction::Mean | Reduction::Min).into(),
    };

    if let Some(kernel) = whole_runs {
        // One panel at a time, so that the cache holds as many of its rows as it can.
        let strips = THREADS / lanes;
        let most_parts = strips.min(runs.elements() / runs.rows() / (4 * lanes)).max(1);
        // Halves take more arithmetic for their bytes.
        let threads = RESIDENT_THREADS << usize::from(T::DTYPE.is_half());
        let parts = 1 << (threads / (runs.rows() * lanes)).clamp(1, most_parts).ilog2();
        return (0..width).step_by(panel).try_for_each(|first_column| {
            let boundaries =
                RawBoundaries { width: panel.min(width - first_column), ..RawBoundaries::zeroed() };
            let tiling = Tiling::new(1, lanes, parts)?;
            let grid = Grid::of(runs.rows().div_ceil(strips / parts));
            // SAFETY: as below, and no run is too long for it.
            unsafe { gpu.launch(kernel, grid, (planned, job(first_column, boundaries, tiling))) }
        });
    }

    // Each launch takes as many panels as its boundaries have room for.
    let stacks = runs.elements().div_ceil(TILE);
    let room = allowance(matrix.elements() * size)
        / (stacks.max(1) * Boundaries::bytes_each(panel, state_bytes));
    let launch_width = room.max(1) * panel;
    (0..width).step_by(launch_width).try_for_each(|first_column| {
        let width = launch_width.min(width - first_column);
        let boundaries = Boundaries::new(out.device(), runs, stacks, TILE, width, state_bytes)?;
        let tiling = Tiling::new(width.div_ceil(panel), lanes, lanes * CHUNK)?;
        let arguments = (planned, job(first_column, boundaries.raw(), tiling));
        // SAFETY: the kernels take these arguments. The product has been checked, and the results are new, so
        // their rows start on whole packs.
        unsafe {
            gpu.launch(by_tiles, tiling.grid(runs, stacks)?, arguments)?;
            boundaries.join(gpu, joining, arguments)
        }
    })
}

/// About as many as an H100 holds. Fixed, so that sums do not depend on the card.
const RESIDENT_THREADS: usize = 1 << 17;

/// Whether giving each run threads of its own keeps a GPU busy.
fn are_alike(runs: &Shape) -> bool {
    let mean = runs.elements() / runs.rows();
    mean >= 64
        && runs.longest() <= 3 * mean
        && runs.rows() * THREADS >= RESIDENT_THREADS
        && runs.longest() < 1 << 30
}

/// Whether panels can be taken one at a time without reading any cache line twice.
fn has_whole_lines(matrix: Matrix, row_bytes: usize) -> bool {
    const LINE_BYTES: usize = 128;
    row_bytes <= LINE_BYTES || matrix.is_aligned(LINE_BYTES)
}

/// The threads across a block. Wider panels read memory better, and narrower ones reuse more of the cache.
fn lanes(accesses: usize, is_packed: bool, whole_run_length: Option<usize>) -> usize {
    let most = match whole_run_length {
        // Only long runs go down the matrix closely enough to share its rows.
        Some(128..) => WARP / 4,
        None if is_packed && accesses.is_multiple_of(WARP / 2) => WARP / 2,
        _ => WARP,
    };
    // With two batches of rows in flight, a strip needs two lanes to read them.
    accesses.next_power_of_two().clamp(if is_packed { 2 } else { 1 }, most)
}

struct Kernels {
    by_tiles: Kernel,
    by_runs: Option<Kernel>,
    joining: [Kernel; 2],
    /// How many a thread takes.
    columns: usize,
    state_bytes: usize,
}

impl Kernels {
    fn new<T: Float>(reduction: Reduction, most_columns: usize) -> Self {
        if let Reduction::Sum | Reduction::Mean = reduction {
            let [widest, half, single, group, join] = kernels::bags::bag_sums.of(T::DTYPE);
            let by_tiles = by_access::<T>([widest, half, single], most_columns);
            let by_runs = (by_tiles == widest).then(|| kernels::bags::sum_whole_runs.of(T::DTYPE));
            let state_bytes = size_of::<[T::Real; 2]>();
            return Self {
                by_tiles,
                by_runs,
                joining: [group, join],
                columns: most_columns,
                state_bytes,
            };
        }
        let [packed, single, group, join] = kernels::bags::bag_extremes.of(T::DTYPE);
        let pack = Word::WIDEST_BYTES / size_of::<T::Real>();
        let (by_tiles, columns) = if most_columns >= pack { (packed, pack) } else { (single, 1) };
        Self {
            by_tiles,
            by_runs: None,
            joining: [group, join],
            columns,
            state_bytes: size_of::<[u64; 2]>(),
        }
    }
}
