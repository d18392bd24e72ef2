//! Running a job as a kernel of its own, which NVRTC compiles on first use.

mod sharing;
mod source;
mod weight;
mod writer;

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use self::sharing::{LaunchInfo, Limits, Sharing};
pub use self::source::row_code;
use super::dag::Job;
use super::pass::Pass;
use crate::device::tuning::WARP;
use crate::device::{Arguments, Buffer, Compiled, Gpu, Grid};
use crate::error::checked_size;
use crate::{Error, Result};

/// A kernel's parameters take at most 4 KiB.
pub const MOST_ARGUMENTS: usize = 500;
/// The most blocks for a program with tallies. Each block adds to the same few words, so more would
/// mostly contend for those. A program with no loops reaches that point sooner.
const FLAT_TALLYING_BLOCKS: usize = 1024;
const TALLYING_BLOCKS: usize = 8192;
const MOST_BLOCKS: usize = 1 << 20;

/// # Safety
/// As for [`Pass::run`].
pub unsafe fn run(gpu: &Gpu, pass: &Pass) -> Result<()> {
    if pass.rows == 0 {
        return Ok(());
    }
    let limits = Limits::of(pass.job.cost);
    let (by_rows, room) = (compiled(gpu, &pass.job, false)?, limits.room_for_pieces(pass));
    let (rows, rows_per_warp) =
        (pass.rows as u64, limits.rows_per_warp(gpu, pass, &by_rows.info) as u64);
    let sharing = Sharing { rows, rows_per_warp, ..Sharing::default() };
    let warps = pass.rows.div_ceil(rows_per_warp as usize);
    if room == 0 {
        // SAFETY: the caller's promise, and no row is so long as to be listed.
        return unsafe { launch(gpu, &by_rows, pass, sharing, warps) };
    }

    u32::try_from(room).map_err(|_| Error::TooLarge)?;
    let by_pieces = compiled(gpu, &pass.job, true)?;
    let counts = Buffer::new::<u32>(&pass.device, 1 + room)?;
    let pieces = Buffer::new::<[u64; 2]>(&pass.device, room)?;
    let folds = Buffer::new::<[u64; 2]>(&pass.device, checked_size(room, by_pieces.info.folds)?)?;
    let (counts, pieces, folds) = (counts.address(), pieces.address(), folds.address());
    let sharing = Sharing { room: room as u64, counts, pieces, folds, ..sharing };
    // SAFETY: the caller's promise. There is room for every piece and its folds, and they are
    // counted from zero.
    unsafe {
        gpu.zero(counts, size_of::<u32>())?;
        launch(gpu, &by_rows, pass, sharing, warps)?;
        for stage in 0..by_pieces.info.stages as u64 {
            launch(gpu, &by_pieces, pass, Sharing { stage, ..sharing }, room)?;
        }
    }
    Ok(())
}

/// The job's kernel for whole rows or for pieces, from the cache if it is there.
fn compiled(gpu: &Gpu, job: &Job, in_pieces: bool) -> Result<Arc<Compiled<LaunchInfo>>> {
    Compiled::cached(
        gpu,
        |key: &(bool, Job)| (key.0, &key.1) == (in_pieces, job),
        || Ok(((in_pieces, job.clone()), source::of(job, in_pieces)?)),
    )
}

/// # Safety
/// As for [`run`]. The kernel is the pass's, and `sharing` has the memory that it needs.
unsafe fn launch(
    gpu: &Gpu,
    kernel: &Arc<Compiled<LaunchInfo>>,
    pass: &Pass,
    sharing: Sharing,
    warps: usize,
) -> Result<()> {
    let most = match (kernel.info.has_tallies, pass.job.cost.degree) {
        (true, 0) => FLAT_TALLYING_BLOCKS,
        (true, _) => TALLYING_BLOCKS,
        (false, _) => MOST_BLOCKS,
    };
    let blocks = warps.div_ceil(kernel.info.threads / WARP).min(most);
    let grid = Grid { blocks, threads: kernel.info.threads };
    // A struct needs at least one word.
    let words = [&pass.arguments[..], &[0]].concat();
    // SAFETY: the caller's promise. It takes a word for each argument and one more, and a `Sharing`.
    unsafe { kernel.launch(gpu, 0, grid, KernelArguments { words, sharing }) }
}

/// The kernel's two arguments. The size of the first depends on the job.
struct KernelArguments {
    words: Vec<u64>,
    sharing: Sharing,
}

impl Arguments for KernelArguments {
    fn pointers(&self) -> impl AsMut<[*mut c_void]> {
        [self.words.as_ptr().cast_mut().cast(), ptr::from_ref(&self.sharing).cast_mut().cast()]
    }

    fn sizes(&self) -> impl ExactSizeIterator<Item = (usize, &'static str)> {
        [(size_of_val(&self.words[..]), "Program"), (size_of::<Sharing>(), "Sharing")].into_iter()
    }
}
