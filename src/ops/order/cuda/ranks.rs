//! The launches of `kernels/order/ranks.cu`.

use super::Codec;
use super::sections::{Sections, have_mean_length};
use crate::Result;
use crate::device::tuning::SEARCH_DIGIT_BITS;
use crate::device::{Buffer, Gpu, Grid, kernels, twin};
use crate::rows::{Rows, Shape};

twin! {
    "order/ranks.cu", "Progress";
    #[allow(dead_code, reason = "only its size is needed")]
    struct Progress {
        search: [u64; 4],
        beyond: [u64; 2],
        counts: [u64; 1 << SEARCH_DIGIT_BITS],
    }
}

/// Whether picking for each of so many quantiles is quicker than one sort.
pub fn suits_picking(shape: &Shape, quantiles: usize) -> bool {
    quantiles <= 3 && have_mean_length(shape, 1024 * quantiles.max(1))
}

/// For each row that is not empty: the values on either side of a quantile, and the greatest.
pub fn pick(gpu: &Gpu, rows: &Rows, codec: Codec, quantile: f64) -> Result<Buffer> {
    let Rows { device, shape, element_bytes: size, .. } = rows;
    let Sections { span_bits, multiples } = Sections::of(shape);
    let picked = Buffer::new::<u8>(device, shape.rows() * 3 * size)?;
    let progress = Buffer::new::<u8>(device, multiples * size_of::<Progress>())?.zeroed()?;
    let (planned, from, span_bits) = (shape.planned(gpu)?, rows.raw(), u64::from(span_bits));
    let (to, of_rows) = (picked.address(), progress.address());
    // SAFETY: the kernels take these arguments. Each row has room for its picks, and each multiple
    // for a row's progress.
    unsafe {
        let kernel = kernels::ranks::pick_in_rows.of_size(*size);
        gpu.launch(
            kernel,
            Grid::of(shape.rows()),
            (planned, from, codec, quantile, span_bits, to),
        )?;
        for _ in 0..(8 * size).div_ceil(SEARCH_DIGIT_BITS) {
            let kernel = kernels::ranks::count_sections.of_size(*size);
            gpu.launch(
                kernel,
                Grid::of(multiples),
                (planned, from, codec, quantile, span_bits, of_rows),
            )?;
            let kernel = kernels::ranks::settle_digits.of_size(*size);
            gpu.launch(
                kernel,
                Grid::of(multiples),
                (planned, codec, quantile, span_bits, of_rows, to),
            )?;
        }
    }
    Ok(picked)
}
