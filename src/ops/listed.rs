//! Arrays of indices in any layout, and checking them. The twin of `kernels/indices.cu`.

use bytemuck::{Pod, Zeroable};

use crate::device::tuning::THREADS;
use crate::device::{Grid, kernels, twin};
use crate::rows::{FirstBad, HostRows, IndexType, RawRows, Rows, Shape};
use crate::{ArrayRef, Index, Layout, Result};

/// Indices of a type known at run time.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub rows: &'a Rows,
    pub index_type: IndexType,
}

twin! {
    "common/positions.cuh", "Listed";
    /// Zeros stand for no list.
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct RawListed {
        rows: RawRows,
        index_type: IndexType,
    }
}

impl<'a> Listed<'a> {
    pub fn new<I: Index>(indices: &'a ArrayRef<I, impl Layout>) -> Self {
        Self { rows: indices.placement(), index_type: IndexType::of::<I>() }
    }

    pub fn raw(self) -> RawListed {
        RawListed { rows: self.rows.raw(), index_type: self.index_type }
    }

    /// Its shape, as a single row if neither it nor `partner` has gaps. That needs no plan.
    pub fn flattened(self, partner: &Rows) -> Shape {
        let gapless = self.rows.contiguous().and(partner.contiguous()).is_some();
        if gapless { Shape::flat(self.rows.shape.elements()) } else { self.rows.shape.clone() }
    }
}

/// The first entry, counted row after row, that is negative or at least `limit`. Waits.
pub fn first_not_below<I: Index>(
    indices: &ArrayRef<I, impl Layout>,
    limit: usize,
) -> Result<Option<usize>> {
    let Some(gpu) = indices.device().gpu() else {
        return Ok(each_row(indices.on_host())
            .flatten()
            .position(|&index| unsigned(index) >= limit));
    };
    if indices.elements() == 0 {
        return Ok(None);
    }
    let (listed, first_bad) = (Listed::new(indices), FirstBad::new(indices.device())?);
    let shape = listed.flattened(listed.rows).planned(gpu)?;
    let (kernel, grid) =
        (kernels::indices::check_indices, Grid::striding(indices.elements(), THREADS));
    // SAFETY: the kernel takes these arguments, and only reads the indices.
    unsafe { gpu.launch(kernel, grid, (shape, listed.raw(), limit, first_bad.address()))? };
    first_bad.read()
}

/// Gives none if all are empty, since there can be any number of those.
pub fn each_row<I: Index>(indices: HostRows<'_, I>) -> impl Iterator<Item = &[I]> {
    let rows = if indices.shape().is_empty() { 0 } else { indices.shape().rows() };
    (0..rows).map(move |row| indices.row(row))
}

/// A negative index wraps to one that no array has.
#[inline]
pub fn unsigned(index: impl Index) -> usize {
    index.widen() as usize
}
