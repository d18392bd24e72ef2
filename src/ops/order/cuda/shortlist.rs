//! The launches of `kernels/order/shortlist.cu`.

use super::sections::{Sections, have_mean_length};
use super::{Codec, SELECTABLE};
use crate::Result;
use crate::device::tuning::{SELECTED, THREADS};
use crate::device::{Buffer, Gpu, Grid, kernels};
use crate::rows::{Rows, Shape};

/// Whether [`shortlist`] takes these rows, and is the quickest way to their first `k`.
pub fn suits_shortlist(shape: &Shape, k: usize) -> bool {
    // A row must keep a block busy, and up to `SELECTED` have a way that is quick on shorter ones.
    let least_mean = if k <= SELECTED { 4096 } else { 1024 };
    (1..=THREADS).contains(&k)
        && shape.longest() < SELECTABLE
        && have_mean_length(shape, least_mean)
}

/// `values` and `positions` share the shape of `rows`, cut short, and that suits it.
pub unsafe fn shortlist(
    gpu: &Gpu,
    rows: &Rows,
    codec: Codec,
    values: &Rows,
    positions: &Rows,
) -> Result<()> {
    let Rows { device, shape, element_bytes, .. } = rows;
    let (Sections { span_bits, multiples }, k) = (Sections::of(shape), values.shape.longest());
    let best = Buffer::new::<u8>(device, multiples * k * 2 * element_bytes.max(&4))?;
    let (planned, from, k, best) = (shape.planned(gpu)?, rows.raw(), k as u32, best.address());
    // SAFETY: the kernels take these arguments, and each section has room for `k` candidates.
    unsafe {
        let kernel = kernels::shortlist::shortlist_sections.of_size(*element_bytes);
        gpu.launch(kernel, Grid::of(multiples), (planned, from, codec, k, span_bits, best))?;
        let kernel = kernels::shortlist::shortlist_rows.of_size(*element_bytes);
        let arguments = (
            planned,
            from,
            codec,
            k,
            span_bits,
            best,
            values.shape.raw(),
            values.raw(),
            positions.raw(),
        );
        gpu.launch(kernel, Grid::of(shape.rows()), arguments)
    }
}
