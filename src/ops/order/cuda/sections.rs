//! Cutting long rows, so that several blocks share each. The twin of `kernels/order/sections.cuh`.

use crate::rows::Shape;

pub struct Sections {
    pub span_bits: u32,
    /// One for each block that may have a section.
    pub multiples: usize,
}

impl Sections {
    pub fn of(shape: &Shape) -> Self {
        /// Enough to fill any GPU twice.
        const BLOCKS: usize = 2048;
        // Shorter sections would leave too much to merge, and longer ones too few blocks for the last wave.
        let span = (shape.elements() / BLOCKS).next_power_of_two().clamp(1 << 14, 1 << 16);
        let multiples = if shape.longest() > span { shape.elements().div_ceil(span) } else { 0 };
        Self { span_bits: span.ilog2(), multiples }
    }
}

/// Whether rows are long enough, on the whole, for each to have a block.
pub fn have_mean_length(shape: &Shape, least: usize) -> bool {
    shape.elements() / least >= shape.rows().max(1)
}
