//! Launches of `kernels/take/take.cu` and `kernels/take/scatter.cu`.

use bytemuck::{Pod, Zeroable};

use super::Scope;
use crate::Result;
use crate::device::tuning::THREADS;
use crate::device::{Buffer, Gpu, Grid, kernels, twin};
use crate::ops::listed::{Listed, RawListed};
use crate::rows::{FirstBad, RawShape, Rows};

/// The entries that one hash table decides between. It then takes 8 MiB, and stays in the cache.
const BATCH: usize = 1 << 20;

twin! {
    "take/scatter.cu", "Batch";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Batch {
        shape: RawShape,
        listed: RawListed,
        first: usize,
        count: usize,
    }
}

/// Returns the first entry that is out of range. Waits, unless they are known to be in range.
///
/// # Safety
/// `to` may be written, and has the shape of `listed` and the elements of `from`. That has one row
/// if the scope is `OnlyRow`, and otherwise as many as `listed`.
pub unsafe fn take(
    gpu: &Gpu,
    from: &Rows,
    listed: Listed,
    scope: Scope,
    to: &Rows,
) -> Result<Option<usize>> {
    if to.shape.elements() == 0 {
        return Ok(None);
    }
    let shape = if scope == Scope::OnlyRow { listed.flattened(to) } else { to.shape.clone() };
    let are_known = match scope {
        Scope::OnlyRow => listed.rows.known_below(from.shape.elements()),
        _ => listed.rows.known_within(&from.shape),
    };
    let first_bad = (!are_known).then(|| FirstBad::new(&to.device)).transpose()?;
    let (planned, grid) = (shape.planned(gpu)?, Grid::of(shape.tiles()));
    let (report, source) = (first_bad.as_ref().map_or(0, FirstBad::address), from.shape.raw());
    // SAFETY: the kernels take these arguments, and report only a position that is out of range. The
    // rest is promised.
    unsafe {
        if let (Some(from), Some(out), Some(_)) =
            (from.contiguous_words(), to.contiguous(), listed.rows.contiguous())
        {
            let kernel = kernels::take::take_gapless.of_size(to.element_bytes);
            gpu.launch(
                kernel,
                grid,
                (planned, listed.raw(), scope as u64, source, from, out, report),
            )?;
        } else {
            let (kernel, words) = kernels::take::take.with_words(from.element_bytes);
            gpu.launch(
                kernel,
                grid,
                (planned, listed.raw(), scope as u64, source, from.raw(), to.raw(), words, report),
            )?;
        }
    }
    first_bad.map_or(Ok(None), |first_bad| first_bad.read())
}

/// # Safety
/// `to` is a vector that may be written, and every index lies within it. `from` has its type of
/// element, and is a vector of one if `repeat` is set, or else has the row lengths of `listed`.
pub unsafe fn scatter(
    gpu: &Gpu,
    to: &Rows,
    listed: Listed,
    from: &Rows,
    repeat: bool,
) -> Result<()> {
    let entries = listed.rows.shape.elements();
    if entries == 0 {
        return Ok(());
    }
    let shape = listed.flattened(from).planned(gpu)?;
    let all = Batch { shape, listed: listed.raw(), first: 0, count: entries };
    let (write, words) = kernels::scatter::scatter_claimed.with_words(to.element_bytes);
    let address = |vector: &Rows| vector.contiguous().expect("a vector has no gaps");
    if repeat {
        let kernel = kernels::scatter::scatter_repeated.of_size(to.element_bytes);
        let arguments = (all, address(from), address(to), words);
        // SAFETY: the kernel takes these arguments, and every index lies within `to`.
        return unsafe { gpu.launch(kernel, Grid::striding(entries, THREADS), arguments) };
    }
    let claim = kernels::scatter::scatter_claims.of_size(to.element_bytes);
    for first in (0..entries).step_by(BATCH) {
        let batch = Batch { first, count: BATCH.min(entries - first), ..all };
        let places = (2 * batch.count).next_power_of_two().max(THREADS);
        let claims = Buffer::new::<u32>(&to.device, places)?.zeroed()?;
        let claiming = (batch, claims.address(), places.ilog2());
        let writing = (batch, claims.address(), from.raw(), address(to), words);
        // SAFETY: the kernels take these arguments, and every index lies within `to`. The table is
        // at most half full, and a whole number of blocks.
        unsafe {
            gpu.launch(claim, Grid::covering(batch.count, THREADS), claiming)?;
            gpu.launch(write, Grid::covering(places, THREADS), writing)?;
        }
    }
    Ok(())
}
