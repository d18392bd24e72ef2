//! How much scratch memory an operation may take.

/// The most for its main buffers, which leaves the rest of 2% for small ones. Saving memory costs
/// launches, and under the least allowance those would take longer than the work.
pub fn allowance(input_bytes: usize) -> usize {
    const LEAST_BYTES: usize = 8 << 20;
    (input_bytes / 56).max(LEAST_BYTES)
}
