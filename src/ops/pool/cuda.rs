//! The launches of `kernels/common/pool.cuh`, which explains strips, stacks, bands and seams.

use bytemuck::{Pod, Zeroable};

use super::Runs;
use crate::device::tuning::{
    POOL_COLUMNS, POOL_WAVE, SEAMS_PER_GROUP, STATE_BYTES, STRIP_BYTES, STRIP_SLACK, THREADS, WARP,
};
use crate::device::{Address, Buffer, ByType, Gpu, Grid, Kernel, twin};
use crate::error::checked_size;
use crate::ops::listed::{Listed, RawListed};
use crate::ops::scratch::allowance;
use crate::rows::{FirstBad, Rows, Shape, Starts};
use crate::{Error, Number, Result};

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
    "common/pool.cuh", "Pooling";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Pooling {
        base: Address,
        pitch_bytes: usize,
        members: RawListed,
        width: usize,
        out: Address,
        out_pitch_bytes: usize,
        tails: Address,
        heads: Address,
        groups: Address,
        head_runs: Address,
        stacks: u32,
        bands: u32,
        strips: u32,
        lanes: u32,
        strip_rows: u32,
        strip_runs: u32,
        aligned: u64,
        option: u64,
        overflow: Address,
    }
}

/// How blocks and their threads cover the input.
struct Cover {
    stacks: usize,
    bands: usize,
    strips: usize,
    lanes: usize,
    strip_rows: usize,
    /// Zero, unless strips are made of whole runs.
    strip_runs: usize,
}

impl Cover {
    fn new(runs: &Shape, mut strip_rows: usize, all_lanes: usize, most_seams: usize) -> Self {
        /// Bands start on whole cache lines.
        const LANES_PER_LINE: usize = 8;
        let rows = runs.elements();
        let strip_runs = whole_runs(runs, strip_rows);
        let all_strips = |strip_rows| match strip_runs {
            0 => rows.div_ceil(strip_rows),
            _ => runs.rows().div_ceil(strip_runs),
        };

        // A block is a warp wide, unless there are too few rows to keep it busy.
        let most_lanes = (THREADS / all_strips(strip_rows).next_power_of_two()).max(WARP);
        let bands = all_lanes.div_ceil(most_lanes);
        let lanes = match bands {
            1 => all_lanes,
            _ => all_lanes.div_ceil(bands).next_multiple_of(LANES_PER_LINE),
        };
        let strips = THREADS / lanes;
        // Longer strips slow narrow rows down, since a warp then reads from many distant places.
        let is_wide_run = runs.rows() == 1 && lanes > WARP / 2;
        let most_stacks =
            if is_wide_run { fewest_stacks(bands) } else { usize::MAX }.min(most_seams + 1);
        // The kernels count a stack's rows in 32 bits.
        strip_rows =
            rows.div_ceil(most_stacks * strips).clamp(strip_rows, u32::MAX as usize / THREADS);
        let stacks = all_strips(strip_rows).div_ceil(strips);
        Self { stacks, bands, strips, lanes, strip_rows, strip_runs }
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
fn fewest_stacks(bands: usize) -> usize {
    let mut stacks = (POOL_WAVE / bands).max(1);
    while (1..POOL_WAVE * 2 / 5).contains(&(stacks * bands % POOL_WAVE))
        && stacks * bands < 8 * POOL_WAVE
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
    // Bags can name each row many times. A seam has two states a column, and its share of a group's.
    let seam_bytes =
        (2 * state_bytes + state_bytes.div_ceil(SEAMS_PER_GROUP)) * width + size_of::<u64>();
    let most_seams = allowance(array.shape.elements() * size) / seam_bytes;
    let Cover { stacks, bands, strips, lanes, strip_rows, strip_runs } =
        Cover::new(&runs.shape, STRIP_BYTES / size, width.div_ceil(columns), most_seams);

    let seams = if strip_runs == 0 { stacks.saturating_sub(1) } else { 0 };
    let grouped = runs.shape.longest() > SEAMS_PER_GROUP * strips * strip_rows;
    let groups = if grouped { seams / SEAMS_PER_GROUP } else { 0 };
    let states = |rows| Buffer::new::<u8>(&out.device, checked_size(rows, width * state_bytes)?);
    let (tails, heads, grouped_tails) = (states(seams)?, states(seams)?, states(groups)?);
    let head_runs = Buffer::new::<u64>(&out.device, seams)?;

    let first_bad = checked.then(|| FirstBad::new(&out.device)).transpose()?;

    let can_be_empty = matches!(runs.shape, Shape::Ragged(_)) || stacks == 0;
    let fillers = if can_be_empty { runs.shape.rows().div_ceil(THREADS) } else { 0 };
    let blocks = checked_size(stacks + fillers, bands)?;
    i32::try_from(blocks).map_err(|_| Error::TooLarge)?;
    let ((base, pitch_bytes), (out, out_pitch_bytes)) = (origin(array), origin(out));
    let job = Pooling {
        base,
        pitch_bytes,
        members: runs.members.map(Listed::raw).unwrap_or_default(),
        width,
        out,
        out_pitch_bytes,
        tails: tails.address(),
        heads: heads.address(),
        groups: grouped_tails.address(),
        head_runs: head_runs.address(),
        stacks: stacks as u32,
        bands: bands as u32,
        strips: strips as u32,
        lanes: lanes as u32,
        strip_rows: strip_rows as u32,
        strip_runs: strip_runs as u32,
        aligned: (base as usize | pitch_bytes).is_multiple_of(columns * size).into(),
        option,
        overflow: first_bad.as_ref().map_or(0, FirstBad::address),
    };
    let planned = runs.shape.planned(gpu)?;
    // SAFETY: the caller's promise. No state is larger than `state_bytes`, and each buffer has one for every
    // thread of the kernel that fills it.
    unsafe {
        gpu.launch(by_stacks, Grid::of(blocks), (planned, job))?;
        gpu.launch(group, Grid::covering(groups * width, THREADS), (job,))?;
        gpu.launch(join, Grid::covering(seams * width, THREADS), (planned, job))?;
    }
    first_bad.map_or(Ok(None), |first_bad| first_bad.read())
}

/// Where a rectangle or a vector starts, and its pitch in bytes.
fn origin(rows: &Rows) -> (Address, usize) {
    match rows.starts {
        Starts::Pitched { base, pitch_bytes } => (base, pitch_bytes),
        Starts::Packed { base } => (base, 0),
        Starts::Table { .. } => unreachable!("only ragged rows have a table"),
    }
}
