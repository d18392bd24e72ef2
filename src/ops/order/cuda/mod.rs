//! Launches of the ordering kernels, which know a key only by its size and its codec.
//!
//! # Safety
//! Each function that takes rows to write needs them to be new, on the same GPU as the rows that it
//! reads, and of the element size and the shape that it names.

mod argsort;
mod counting;
mod heads;
mod ranks;
mod sections;
mod select;
mod shortlist;
mod sort;

pub use argsort::{Keys, argsort};
pub use heads::Heads;
pub use ranks::{pick, suits_picking};
pub use select::{SELECTABLE, kept_offsets, select};
pub use shortlist::{shortlist, suits_shortlist};
pub use sort::{sort, sorted_copy};

use super::keys::Codec;
use crate::Result;
use crate::device::{Buffer, Gpu, Grid, kernels};
use crate::error::checked_size;
use crate::rows::{RawRows, Rows, Starts};

/// `first`, `first * factor` and so on, while that is less than `limit`.
fn levels(first: usize, factor: usize, limit: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |size| size.checked_mul(factor))
        .take_while(move |&size| size < limit)
}

fn optional(rows: Option<&Rows>) -> RawRows {
    rows.map(Rows::raw).unwrap_or_default()
}

/// New rows in scratch memory, back to back.
pub struct Packed {
    pub rows: Rows,
    _memory: Buffer,
}

impl Packed {
    pub fn like(rows: &Rows, element_bytes: usize) -> Result<Self> {
        let Rows { device, shape, .. } = rows;
        let memory = Buffer::new::<u8>(device, checked_size(shape.elements(), element_bytes)?)?;
        let starts = Starts::Packed { base: memory.address() };
        Ok(Self { rows: Rows::new(device, shape.clone(), starts, element_bytes), _memory: memory })
    }
}

/// Sets `out[row][i] = from[row][order[row][i] & mask]`, or with no `from` to that position itself.
/// The positions are within the rows of `from`. `out` has rows no longer than those of `order`, and
/// may be `order`. That holds `u32`s or `u64`s.
pub unsafe fn take(
    gpu: &Gpu,
    from: Option<&Rows>,
    order: &Rows,
    mask: u64,
    out: &Rows,
) -> Result<()> {
    if out.shape.elements() == 0 {
        return Ok(());
    }
    let shape = out.shape.planned(gpu)?;
    let (kernel, words) = kernels::order::take_in_order.with_words(out.element_bytes);
    let from_shape = from.unwrap_or(order).shape.raw();
    let arguments = (
        shape,
        from_shape,
        optional(from),
        order.shape.raw(),
        order.raw(),
        order.element_bytes,
        mask,
        words,
        out.raw(),
    );
    // SAFETY: the kernel takes these arguments, and the rest is the caller's promise.
    unsafe { gpu.launch(kernel, Grid::of(out.shape.tiles()), arguments) }
}

/// `needles` has as many rows as `sorted`, and `out` holds `u64`s in its shape.
pub unsafe fn search(
    gpu: &Gpu,
    sorted: &Rows,
    needles: &Rows,
    codec: Codec,
    after_equals: bool,
    out: &Rows,
) -> Result<()> {
    let (shape, after_equals) = (&needles.shape, u64::from(after_equals));
    if shape.elements() == 0 {
        return Ok(());
    }
    let (planned, sorted_shape) = (shape.planned(gpu)?, sorted.shape.raw());
    let arguments =
        (planned, needles.raw(), sorted_shape, sorted.raw(), codec, after_equals, out.raw());
    // SAFETY: the kernel takes these arguments, and stays within each row even if it is not sorted.
    unsafe {
        gpu.launch(
            kernels::order::search.of_size(sorted.element_bytes),
            Grid::of(shape.tiles()),
            arguments,
        )
    }
}
