//! The launches of `kernels/order/counting_sort.cu`.

use super::Codec;
use super::sections::have_mean_length;
use crate::Result;
use crate::device::tuning::{THREADS, TILE, WARP};
use crate::device::{Buffer, Gpu, Grid, kernels};
use crate::rows::Rows;

/// A warp takes rows of up to two to this power whole.
const SPAN_BITS: usize = 14;

/// Each row costs a pass over every key's count. Shorter ones are quicker to sort.
pub fn suits_counting(Rows { shape, element_bytes, .. }: &Rows) -> bool {
    *element_bytes == 1 && have_mean_length(shape, 64)
}

/// `rows` hold bytes, and `out` is like them.
pub unsafe fn sort_by_counting(gpu: &Gpu, rows: &Rows, codec: Codec, out: &Rows) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { count(gpu, rows, codec, out, SPAN_BITS, rows.shape.rows()) }
}

/// The same, for only the rows that are longer than a tile. It may also sort a few others.
pub unsafe fn count_long_rows(gpu: &Gpu, rows: &Rows, codec: Codec, out: &Rows) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { count(gpu, rows, codec, out, TILE.ilog2() as usize, 0) }
}

/// Sorts the rows that are longer than the span, and any others among the first `whole_rows`.
unsafe fn count(
    gpu: &Gpu,
    rows: &Rows,
    codec: Codec,
    out: &Rows,
    span_bits: usize,
    whole_rows: usize,
) -> Result<()> {
    let (shape, span) = (&rows.shape, 1 << span_bits);
    let multiples = if shape.longest() > span { shape.elements().div_ceil(span) } else { 0 };
    let counts = Buffer::new::<[u64; 1 << u8::BITS]>(&rows.device, multiples)?.zeroed()?;
    let (planned, from, of_rows) = (shape.planned(gpu)?, rows.raw(), counts.address());
    let warps = |count| Grid::covering(count * WARP, THREADS);
    // SAFETY: the kernels take these arguments, and each multiple has room for a row's counts.
    unsafe {
        let arguments = (planned, from, codec, span_bits, multiples, of_rows);
        gpu.launch(kernels::counting_sort::count_bytes, warps(multiples), arguments)?;
        let arguments = (planned, from, codec, span_bits, multiples, of_rows, out.raw());
        gpu.launch(kernels::counting_sort::write_counted, warps(multiples + whole_rows), arguments)
    }
}
