//! Running a job as a kernel of its own, which NVRTC compiles on first use.

mod cache;
mod sharing;
mod source;
mod weight;
mod writer;

use std::sync::Arc;

use self::cache::Compiled;
use self::sharing::{Limits, Sharing};
pub use self::source::row_code;
use super::pass::Pass;
use crate::device::tuning::WARP;
use crate::device::{Buffer, Gpu};
use crate::error::checked_size;
use crate::{Error, Result};

/// A kernel's parameters take at most 4 KiB.
pub const MOST_ARGUMENTS: usize = 500;
/// Each block adds its tallies to the same few words. More would mostly wait for those, and sooner
/// if the program has no loops.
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
    let (by_rows, room) = (cache::compiled(gpu, &pass.job, false)?, limits.room_for_pieces(pass));
    let (rows, rows_per_warp) =
        (pass.rows as u64, limits.rows_per_warp(gpu, pass, &by_rows.needs) as u64);
    let sharing = Sharing { rows, rows_per_warp, ..Sharing::default() };
    let warps = pass.rows.div_ceil(rows_per_warp as usize);
    if room == 0 {
        // SAFETY: the caller's promise, and no row is so long as to be listed.
        return unsafe { launch(gpu, &by_rows, pass, sharing, warps) };
    }

    u32::try_from(room).map_err(|_| Error::TooLarge)?;
    let by_pieces = cache::compiled(gpu, &pass.job, true)?;
    let counts = Buffer::new::<u32>(&pass.device, 1 + room)?;
    let pieces = Buffer::new::<[u64; 2]>(&pass.device, room)?;
    let folds = Buffer::new::<[u64; 2]>(&pass.device, checked_size(room, by_pieces.needs.folds)?)?;
    let (counts, pieces, folds) = (counts.address(), pieces.address(), folds.address());
    let sharing = Sharing { room: room as u64, counts, pieces, folds, ..sharing };
    // SAFETY: the caller's promise. There is room for every piece and its folds, and they are
    // counted from zero.
    unsafe {
        gpu.zero(counts, size_of::<u32>())?;
        launch(gpu, &by_rows, pass, sharing, warps)?;
        for stage in 0..by_pieces.needs.stages as u64 {
            launch(gpu, &by_pieces, pass, Sharing { stage, ..sharing }, room)?;
        }
    }
    Ok(())
}

/// # Safety
/// As for [`run`]. The kernel is the pass's, and `sharing` has the memory that it needs.
unsafe fn launch(
    gpu: &Gpu,
    kernel: &Arc<Compiled>,
    pass: &Pass,
    mut sharing: Sharing,
    warps: usize,
) -> Result<()> {
    let most = match (kernel.needs.has_tallies, pass.job.cost.degree) {
        (true, 0) => FLAT_TALLYING_BLOCKS,
        (true, _) => TALLYING_BLOCKS,
        (false, _) => MOST_BLOCKS,
    };
    let blocks = warps.div_ceil(kernel.needs.threads / WARP).min(most);
    // A struct needs at least one word.
    let mut arguments = [&pass.arguments[..], &[0]].concat();
    gpu.keep_for_graph(kernel);
    let sizes = [[blocks as u32, 1, 1], [kernel.needs.threads as u32, 1, 1]];
    let parameters = &mut [arguments.as_mut_ptr().cast(), (&raw mut sharing).cast()];
    // SAFETY: the caller's promise. It takes a word for each argument and one more, and a `Sharing`.
    unsafe { gpu.launch_function(kernel.function, sizes, 0, parameters) }
}
