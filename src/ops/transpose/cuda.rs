//! The launch of `kernels/transpose/transpose.cu`, which sees an element as a number of unsigned words.

use bytemuck::{Pod, Zeroable};

use crate::device::tuning::{CHUNK, TILE};
use crate::device::{Gpu, Grid, kernels, twin};
use crate::{Element, Error, PitchedRef, Result};

twin! {
    "transpose/transpose.cu", "Axis";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Axis {
        length: usize,
        stride_bytes: usize,
        patches: u32,
        shift: u32,
    }
}

impl Axis {
    fn new(length: usize, stride_bytes: usize, side: usize) -> Result<Self> {
        let patches = length.div_ceil(side).try_into().map_err(|_| Error::TooLarge)?;
        Ok(Self { length, stride_bytes, patches, shift: side.ilog2() })
    }
}

/// A patch is square, unless the array is thinner than that.
fn patch_width(rows: usize, width: usize) -> usize {
    let side = |length: usize| length.min(TILE.isqrt()).next_power_of_two().max(CHUNK);
    if width <= rows { side(width) } else { TILE / side(rows) }
}

/// `to` must have the transposed shape.
pub fn transpose<T: Element>(
    gpu: &Gpu,
    from: &PitchedRef<T>,
    to: &mut PitchedRef<T>,
) -> Result<()> {
    let (kernel, words) = kernels::transpose::transpose.with_words(size_of::<T>());
    let side = patch_width(from.rows(), from.width());
    let down = Axis::new(from.rows(), from.pitch_bytes(), TILE / side)?;
    let across = Axis::new(from.width(), to.pitch_bytes(), side)?;
    let grid = Grid::of(down.patches as usize * across.patches as usize);
    let arguments = (from.as_device_ptr(), to.as_device_ptr(), down, across, words);
    // SAFETY: the kernel takes these arguments and stays within both axes. Rows are aligned to the
    // word, and `to` is borrowed exclusively.
    unsafe { gpu.launch(kernel, grid, arguments) }
}
