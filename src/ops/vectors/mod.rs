//! Rows of vectors: matrices whose rows are gathered by a pattern, or come in runs.

mod bags;
mod dots;
mod gather;
mod matrix;
mod softmax;
mod stacks;
mod transposed;

pub use bags::Bags;
pub(super) use gather::gather;
pub(super) use matrix::Matrix;
pub(super) use stacks::{Boundaries, RawBoundaries, Tiling};
pub use transposed::TransposedPattern;

use crate::{Error, Result};

/// The columns of each head, where heads share a width equally.
fn head_width(width: usize, heads: usize) -> Result<usize> {
    width
        .checked_div(heads)
        .filter(|each| each * heads == width)
        .ok_or(Error::HeadCount { heads, width })
}
