//! The launches of `kernels/pool/pool.cuh`.

use bytemuck::{Pod, Zeroable};

use super::Runs;
use crate::device::tuning::{
    POOL_COLUMNS, POOL_WAVE, STATE_BYTES, STRIP_BYTES, STRIP_SLACK, THREADS, WARP,
};
use crate::device::{Address, ByType, Gpu, Kernel, twin};
use crate::ops::listed::{Listed, RawListed};
use crate::ops::scratch::allowance;
use crate::ops::vectors::{Boundaries, Matrix, RawBoundaries, Tiling};
use crate::rows::{FirstBad, Rows, Shape};
use crate::{Number, Result};

/// The kernels of a `POOLING`, and what they are told.
pub struct Kernels {
    pub steps: [Kernel; 3],
    /// How many a thread takes.
    pub columns: usize,
    pub state_bytes: usize,
    pub option: u64,
    /// Whether they report an overflow.
    pub checked: bool,
}

impl Kernels {
    pub fn new<T: Number>(steps: ByType<[Kernel; 3]>, state_bytes: usize, option: u64) -> Self {
        let columns = pooled_columns(size_of::<T>(), state_bytes);
        Self { steps: steps.of(T::DTYPE), columns, state_bytes, option, checked: false }
    }
}

/// The twin of `pooled_columns` there.
fn pooled_columns(element_bytes: usize, state_bytes: usize) -> usize {
    POOL_COLUMNS.min(16 / element_bytes).min(STATE_BYTES / state_bytes)
}

twin! {
    "pool/pool.cuh", "Pooling";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Pooling {
        from: Matrix,
        members: RawListed,
        out: Matrix,
        boundaries: RawBoundaries,
        tiling: Tiling,
        strip_runs: u32,
        aligned: u32,
        option: u64,
        overflow: Address,
    }
}

/// How blocks and their threads cover the input.
struct Strips {
    tiling: Tiling,
    stacks: usize,
    /// Zero, unless strips are made of whole runs.
    strip_runs: usize,
}

impl Strips {
    fn new(
        runs: &Shape,
        mut strip_rows: usize,
        all_lanes: usize,
        most_boundaries: usize,
    ) -> Result<Self> {
        /// Panels start on whole cache lines.
        const LANES_PER_LINE: usize = 8;
        let rows = runs.elements();
        let strip_runs = whole_runs(runs, strip_rows);
        let all_strips = |strip_rows| match strip_runs {
            0 => rows.div_ceil(strip_rows),
            _ => runs.rows().div_ceil(strip_runs),
        };

        // A block is a warp wide, unless there are too few rows to keep it busy.
        let most_lanes = (THREADS / all_strips(strip_rows).next_power_of_two()).max(WARP);
        let panels = all_lanes.div_ceil(most_lanes);
        let lanes = match panels {
            1 => all_lanes,
            _ => all_lanes.div_ceil(panels).next_multiple_of(LANES_PER_LINE),
        };
        let strips = THREADS / lanes;
        // Longer strips slow narrow rows down, since a warp then reads from many distant places.
        let is_wide_run = runs.rows() == 1 && lanes > WARP / 2;
        let most_stacks =
            if is_wide_run { fewest_stacks(panels) } else { usize::MAX }.min(most_boundaries + 1);
        // The kernels count a stack's rows in 32 bits.
        strip_rows =
            rows.div_ceil(most_stacks * strips).clamp(strip_rows, u32::MAX as usize / THREADS);
        let stacks = all_strips(strip_rows).div_ceil(strips);
        Ok(Self { tiling: Tiling::new(panels, lanes, strip_rows)?, stacks, strip_runs })
    }
}

/// How many runs come to about a strip, or zero if that many could be far longer.
fn whole_runs(runs: &Shape, strip_rows: usize) -> usize {
    let Some(count) = (strip_rows * runs.rows()).checked_div(runs.elements()) else { return 0 };
    let count = count.max(1);
    if count * runs.longest() <= STRIP_SLACK * strip_rows { count } else { 0 }
}

/// The fewest stacks that keep the GPU busy. A last wave of blocks that is mostly empty would have
/// too few loads in flight, which matters less the more waves there are.
fn fewest_stacks(panels: usize) -> usize {
    let mut stacks = (POOL_WAVE / panels).max(1);
    while (1..POOL_WAVE * 2 / 5).contains(&(stacks * panels % POOL_WAVE))
        && stacks * panels < 8 * POOL_WAVE
    {
        stacks += 1;
    }
    stacks
}

/// If the kernels are checked this waits, and gives the first result that overflows.
///
/// # Safety
/// `kernels` pool the elements of `array` into those of `out`, which is new and has a row for each of
/// `runs`. Both are rectangles of one width.
pub unsafe fn pool(
    gpu: &Gpu,
    kernels: Kernels,
    array: &Rows,
    runs: &Runs,
    out: &Rows,
) -> Result<Option<usize>> {
    let (size, width) = (array.element_bytes, array.shape.longest());
    let Kernels { steps: [by_stacks, group, join], columns, state_bytes, option, checked } =
        kernels;
    // Bags can name each row many times.
    let most_boundaries =
        allowance(array.shape.elements() * size) / Boundaries::bytes_each(width, state_bytes);
    let Strips { tiling, stacks, strip_runs } =
        Strips::new(&runs.shape, STRIP_BYTES / size, width.div_ceil(columns), most_boundaries)?;
    let joined = if strip_runs == 0 { stacks } else { 0 };
    let boundaries =
        Boundaries::new(&out.device, &runs.shape, joined, tiling.stack_rows(), width, state_bytes)?;
    let first_bad = checked.then(|| FirstBad::new(&out.device)).transpose()?;
    let job = Pooling {
        from: Matrix::of(array),
        members: runs.members.map(Listed::raw).unwrap_or_default(),
        out: Matrix::of(out),
        boundaries: RawBoundaries { stacks: stacks as u32, ..boundaries.raw() },
        tiling,
        strip_runs: strip_runs as u32,
        aligned: Matrix::of(array).is_aligned(columns * size).into(),
        option,
        overflow: first_bad.as_ref().map_or(0, FirstBad::address),
    };
    let arguments = (runs.shape.planned(gpu)?, job);
    // SAFETY: the caller's promise, and no state is larger than `state_bytes`.
    unsafe {
        gpu.launch(by_stacks, tiling.grid(&runs.shape, stacks)?, arguments)?;
        boundaries.join(gpu, [group, join], arguments)?;
    }
    first_bad.map_or(Ok(None), |first_bad| first_bad.read())
}
