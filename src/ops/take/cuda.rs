//! Launches of `kernels/take.cu` and `kernels/scatter.cu`.

use bytemuck::{Pod, Zeroable};

use super::Scope;
use crate::array::word_kernel;
use crate::device::tuning::THREADS;
use crate::device::{Buffer, Gpu, Grid};
use crate::rows::{FirstBad, RawRows, RawShape, Rows, Shape};
use crate::{ArrayRef, Index, Layout, Result};

/// The entries that one hash table decides between. It then takes 8 MiB, and stays in the cache.
const BATCH: usize = 1 << 20;

/// An array of indices, of a type known at run time.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    rows: &'a Rows,
    signed: bool,
}

/// The twin of `Listed` in `kernels/common/positions.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RawListed {
    rows: RawRows,
    kind: u64,
}

/// The twin of `Batch` in `kernels/scatter.cu`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Batch {
    shape: RawShape,
    listed: RawListed,
    first: usize,
    count: usize,
}

impl<'a> Listed<'a> {
    pub fn new<I: Index>(indices: &'a ArrayRef<I, impl Layout>) -> Self {
        Self { rows: indices.placement(), signed: I::SIGNED }
    }

    fn raw(self) -> RawListed {
        let kind = if self.rows.element_bytes == 8 { 3 } else { 1 + u64::from(self.signed) };
        RawListed { rows: self.rows.raw(), kind }
    }

    /// Its shape, as a single row if neither it nor `partner` has gaps. That needs no plan.
    fn flattened(self, partner: &Rows) -> Shape {
        let gapless = self.rows.contiguous().and(partner.contiguous()).is_some();
        if gapless { Shape::flat(self.rows.shape.elements()) } else { self.rows.shape.clone() }
    }
}

/// Returns the first entry that is out of range. Waits.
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
    let (kernel, words) = word_kernel("take", "take", from);
    let first_bad = FirstBad::new(&to.device)?;
    let arguments = (
        shape.planned(gpu)?,
        listed.raw(),
        scope as u64,
        from.shape.raw(),
        from.raw(),
        to.raw(),
        words,
        first_bad.address(),
    );
    // SAFETY: the kernel takes these arguments and checks each position. The rest is promised.
    unsafe { gpu.launch(kernel, Grid::of(shape.tiles()), arguments)? };
    first_bad.read()
}

/// If an entry is out of range, writes nothing and returns the first. Waits for that check.
///
/// # Safety
/// `to` is a vector that may be written. `from` has its type of element, and is a vector of one if
/// `repeat` is set, or else has the row lengths of `listed`.
pub unsafe fn scatter(
    gpu: &Gpu,
    to: &Rows,
    listed: Listed,
    from: &Rows,
    repeat: bool,
) -> Result<Option<usize>> {
    let entries = listed.rows.shape.elements();
    if entries == 0 {
        return Ok(None);
    }
    let shape = listed.flattened(from).planned(gpu)?;
    let all = Batch { shape, listed: listed.raw(), first: 0, count: entries };
    let (check, words) = word_kernel("scatter", "check_indices", to);
    let (kernel, striding) =
        (|name| word_kernel("scatter", name, to).0, Grid::striding(entries, THREADS));
    let first_bad = FirstBad::new(&to.device)?;
    // SAFETY: the kernel takes `(Batch, u64, u64*)`, and only reads the indices.
    unsafe { gpu.launch(check, striding, (all, to.shape.elements(), first_bad.address()))? };
    if let Some(entry) = first_bad.read()? {
        return Ok(Some(entry));
    }

    let address = |vector: &Rows| vector.contiguous().expect("a vector has no gaps");
    if repeat {
        let arguments = (all, address(from), address(to), words);
        // SAFETY: the kernel takes these arguments, and every index lies within `to`.
        return unsafe { gpu.launch(kernel("scatter_one"), striding, arguments) }.map(|()| None);
    }
    for first in (0..entries).step_by(BATCH) {
        let batch = Batch { first, count: BATCH.min(entries - first), ..all };
        let places = (2 * batch.count).next_power_of_two().max(THREADS);
        let claims = Buffer::new::<u32>(&to.device, places)?.zeroed()?;
        let claiming = (batch, claims.address(), places.ilog2());
        let writing = (batch, claims.address(), from.raw(), address(to), words);
        // SAFETY: the kernels take these arguments, and every index lies within `to`. The table is
        // at most half full, and a whole number of blocks.
        unsafe {
            gpu.launch(kernel("claim_indices"), Grid::covering(batch.count, THREADS), claiming)?;
            gpu.launch(kernel("scatter_claimed"), Grid::covering(places, THREADS), writing)?;
        }
    }
    Ok(None)
}
