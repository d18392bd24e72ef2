//! A number for each row of a shape.

use crate::Result;
use crate::device::tuning::THREADS;
use crate::device::{Buffer, Grid, kernels};
use crate::rows::{Integers, Shape};

/// What to count. Products saturate. The twin of `Measure` in `kernels/reshape/numbering.cu`.
#[derive(Clone, Copy)]
pub enum Measure<'a> {
    /// The elements before a row, or before the end.
    Begin,
    Length,
    Pairs,
    /// With the same row of another shape, which has as many.
    CrossPairs(&'a Shape),
}

impl Measure<'_> {
    /// `start[row] + scale * measure(row)`, for each entry of `start`.
    pub fn added_to(self, start: &Integers, shape: &Shape, scale: usize) -> Result<Buffer> {
        let mut out = Buffer::new::<u64>(start.device(), start.len())?;
        self.write(start, shape, scale, &mut out, 0)?;
        Ok(out)
    }

    /// As [`added_to`](Self::added_to), into `out` from number `first` on.
    pub fn write(
        self,
        start: &Integers,
        shape: &Shape,
        scale: usize,
        out: &mut Buffer,
        first: usize,
    ) -> Result<()> {
        let count = start.len();
        let (kind, other) = match self {
            Self::Begin => (0u64, shape),
            Self::Length => (1, shape),
            Self::Pairs => (2, shape),
            Self::CrossPairs(other) => (3, other),
        };
        assert!(count <= shape.rows().min(other.rows()) + usize::from(matches!(self, Self::Begin)));
        assert!(first + count <= out.bytes() / size_of::<u64>());
        if let Some(gpu) = start.device().gpu() {
            let to = out.address() + (first * size_of::<u64>()) as u64;
            let arguments = (kind, shape.raw(), other.raw(), scale, start.raw(), count, to);
            let grid = Grid::striding(count, THREADS);
            // SAFETY: the kernel takes these arguments, and the sizes were just checked.
            return unsafe { gpu.launch(kernels::numbering::measure_rows, grid, arguments) };
        }

        let (shape, other) = (shape.on_host(), other.on_host());
        for (row, slot) in out.on_host_mut::<u64>()[first..][..count].iter_mut().enumerate() {
            let length = || shape.length_of(row);
            let size = match self {
                Self::Begin => shape.begin_of(row),
                Self::Length => length(),
                // Whichever of n and n - 1 is even is halved first.
                Self::Pairs => (length() / 2).saturating_mul(length().wrapping_sub(1) | 1),
                Self::CrossPairs(_) => length().saturating_mul(other.length_of(row)),
            };
            *slot = start.on_host(row) + (size * scale) as u64;
        }
        Ok(())
    }
}
