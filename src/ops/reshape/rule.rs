//! Filling each cell of a result from a number that follows from its place.

use bytemuck::{Pod, Zeroable};

use super::suits_segments;
use crate::device::{Grid, kernels, twin};
use crate::rows::{RawShape, Shape};
use crate::{ArrayRef, Device, DeviceArray, Element, Layout, Result};

twin! {
    "common/positions.cuh", "Rule::Kind";
    /// A number for each cell, from its row, its position, and the length of that row in some shape.
    #[derive(Clone, Copy)]
    pub enum Rule {
        Row,
        Position,
        /// The position, counted back from the length.
        Reversed,
        /// The position divided by the length.
        Quotient,
        Remainder,
        /// The halves of the pair at this position, among all `i < j < length` in order.
        Earlier,
        Later,
    }
}

twin! {
    "common/positions.cuh", "Rule";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct RawRule {
        kind: u64,
        lengths: RawShape,
    }
}

impl Rule {
    /// The number of each cell of `shape`, which has as many rows as `lengths`.
    pub fn number<L: Layout>(
        self,
        device: &Device,
        shape: &Shape,
        lengths: &Shape,
    ) -> Result<DeviceArray<u64, L>> {
        let mut out = DeviceArray::allocate(device, shape.clone())?;
        match device.gpu() {
            _ if shape.elements() == 0 => {}
            Some(gpu) => {
                let arguments = (shape.planned(gpu)?, self.raw(lengths), out.placement().raw());
                // SAFETY: the kernel takes `(Shape, Rule, Rows)`, and `out` is new and has that shape.
                unsafe {
                    gpu.launch(
                        kernels::numbering::number_cells,
                        Grid::of(shape.tiles()),
                        arguments,
                    )?
                }
            }
            None => out.on_host_mut().for_each_piece(|row, positions, piece| {
                let length = lengths.on_host().length_of(row);
                positions.zip(piece).for_each(|(i, slot)| *slot = self.at(row, i, length) as u64);
            }),
        }
        Ok(out)
    }

    /// For each cell of `shape`, the element of its row of `from` that has its number as a position.
    ///
    /// # Safety
    /// All three have as many rows and one device, and every such element exists. For `Reversed`, they have one shape.
    pub unsafe fn take<T: Element, L: Layout>(
        self,
        shape: &Shape,
        lengths: &Shape,
        from: &ArrayRef<T, impl Layout>,
    ) -> Result<DeviceArray<T, L>> {
        let mut out = DeviceArray::allocate(from.device(), shape.clone())?;
        match from.device().gpu() {
            _ if shape.elements() == 0 => {}
            Some(gpu) => {
                let (from, to) = (from.placement(), out.placement());
                if let (Self::Reversed, Some(values), Some(to)) =
                    (self, from.contiguous_words(), to.contiguous())
                {
                    let kernel = if suits_segments(from) {
                        kernels::segments::reverse_segments
                    } else {
                        kernels::take::reverse_gapless
                    }
                    .of_size(from.element_bytes);
                    // SAFETY: the kernel takes these arguments. Only a row's own length reverses it, so the
                    // two have this shape, and `out` is new.
                    unsafe {
                        gpu.launch(
                            kernel,
                            Grid::of(shape.tiles()),
                            (shape.planned(gpu)?, values, to),
                        )?
                    };
                    return Ok(out);
                }
                let (kernel, words) = kernels::take::rearrange.with_words(from.element_bytes);
                let (planned, rule) = (shape.planned(gpu)?, self.raw(lengths));
                let arguments = (planned, rule, from.shape.raw(), from.raw(), to.raw(), words);
                // SAFETY: the kernel takes these arguments, and `out` is new. The rest is promised.
                unsafe { gpu.launch(kernel, Grid::of(shape.tiles()), arguments)? }
            }
            None => {
                let (from, lengths) = (from.on_host(), lengths.on_host());
                out.on_host_mut().for_each_piece(|row, positions, piece| {
                    let (values, length) = (from.row(row), lengths.length_of(row));
                    for (i, slot) in positions.zip(piece) {
                        *slot = values[self.at(row, i, length)];
                    }
                });
            }
        }
        Ok(out)
    }

    fn raw(self, lengths: &Shape) -> RawRule {
        RawRule { kind: self as u64, lengths: lengths.raw() }
    }

    #[inline]
    fn at(self, row: usize, position: usize, length: usize) -> usize {
        match self {
            Self::Row => row,
            Self::Position => position,
            Self::Reversed => length - 1 - position,
            Self::Quotient => position / length,
            Self::Remainder => position % length,
            Self::Earlier => nth_pair(position, length).0,
            Self::Later => nth_pair(position, length).1,
        }
    }
}

/// Counted from the last, pairs come in runs of 1, 2, 3 and so on that share their earlier half.
fn nth_pair(pair: usize, length: usize) -> (usize, usize) {
    let before_run = |run: usize| run * (run + 1) / 2;
    let from_last = before_run(length - 1) - 1 - pair;
    let root = (2.0 * from_last as f64).sqrt() as usize;
    let run = root - usize::from(before_run(root) > from_last);
    (length - 2 - run, length - 1 - (from_last - before_run(run)))
}
