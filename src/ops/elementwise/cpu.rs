//! The elementwise traversal on the CPU. It brings each input that has gaps into a block of its own,
//! so that a function is one plain loop however short the rows are.

use std::ops::Range;

use bytemuck::{Pod, cast_slice_mut, pod_read_unaligned};

use super::{Input, Job};
use crate::device::{Address, host_slice, host_slice_mut};
use crate::rows::{HostShape, Rows, Shape, join};

/// Applies a function to the bytes of some values of each input. All have as many values as the
/// output, and are aligned for them.
pub type Apply = dyn Fn([&[u8]; 3], &mut [u8]) + Sync;

/// Elements in a block. The four blocks fit the first-level cache.
const BLOCK: usize = 1024;
/// The most elements in one task.
const GRAIN: usize = 64 * BLOCK;

/// # Safety
/// As for [`Job::run`], and the inputs fit `shape`.
pub unsafe fn map(job: &Job, shape: &Shape, out: &Rows) {
    Traversal { job, shape: shape.on_host(), out }.share(0..shape.elements());
}

struct Traversal<'a> {
    job: &'a Job,
    shape: HostShape<'a>,
    out: &'a Rows,
}

/// The part of one row that lies in a block.
struct Piece {
    row: usize,
    position: usize,
    slots: Range<usize>,
}

impl Traversal<'_> {
    fn share(&self, elements: Range<usize>) {
        if elements.len() <= GRAIN {
            return self.work(elements);
        }
        let middle = elements.start + (elements.len() / 2).next_multiple_of(BLOCK);
        join(|| self.share(elements.start..middle), || self.share(middle..elements.end));
    }

    fn work(&self, elements: Range<usize>) {
        let mut blocks = [[0u64; BLOCK]; 4];
        let [a, b, c, results] = blocks.each_mut().map(|block| cast_slice_mut::<_, u8>(block));
        let mut inputs = [a, b, c];
        for (input, block) in self.job.inputs.iter().zip(&mut inputs) {
            if let Input::Scalar { bytes, size } = input {
                repeat(&bytes[..*size], &mut block[..elements.len().min(BLOCK) * size]);
            }
        }

        for first in elements.clone().step_by(BLOCK) {
            let block = first..elements.end.min(first + BLOCK);
            let mut filled = self.job.inputs.iter().zip(&mut inputs).map(|(input, values)| {
                self.borrowed(input, &block).unwrap_or_else(|| {
                    let bytes = self.gather(input, &block, values);
                    &values[..bytes]
                })
            });
            let values = std::array::from_fn(|_| filled.next().expect("there are three"));
            let bytes = block.len() * self.out.element_bytes;
            if let Some(base) = self.out.contiguous() {
                // SAFETY: `out` may be written, no other task has these elements, and no input borrows them.
                (self.job.on_cpu)(values, unsafe {
                    host_slice_mut(self.out.advance(base, first), bytes)
                });
                continue;
            }
            (self.job.on_cpu)(values, &mut results[..bytes]);
            self.runs_of(self.out, &block, |address, bytes| {
                // SAFETY: `out` may be written, and no other task has these elements.
                unsafe { host_slice_mut(address, bytes.len()) }.copy_from_slice(&results[bytes]);
            });
        }
    }

    /// An input's values for a block, if they lie together and are not the output's.
    fn borrowed(&self, input: &Input, block: &Range<usize>) -> Option<&[u8]> {
        let array = input.array()?;
        let base = array.contiguous().filter(|&base| self.out.contiguous() != Some(base))?;
        // SAFETY: these are the array's own values, and an input that shares any with `out` is `out`.
        Some(unsafe {
            host_slice(array.advance(base, block.start), block.len() * array.element_bytes)
        })
    }

    /// Copies an input's values for a block, and says how many bytes they take.
    fn gather(&self, input: &Input, block: &Range<usize>, to: &mut [u8]) -> usize {
        let size = match input {
            Input::Scalar { size, .. } => *size,
            Input::PerRow(vector) => {
                let (size, base) = (vector.element_bytes, vector.host_starts().start_of(0));
                // SAFETY: these are the vector's own values, and it is not the output.
                let values = unsafe { host_slice::<u8>(base, vector.shape.elements() * size) };
                for Piece { row, slots, .. } in self.pieces(block) {
                    repeat(
                        &values[row * size..][..size],
                        &mut to[slots.start * size..slots.end * size],
                    );
                }
                size
            }
            Input::Array(array) => {
                self.runs_of(array, block, |address, bytes| {
                    // SAFETY: these are the array's own values. Only this task writes them, later.
                    to[bytes.clone()].copy_from_slice(unsafe { host_slice(address, bytes.len()) });
                });
                array.element_bytes
            }
        };
        block.len() * size
    }

    /// Calls `each(address, bytes of the block)` for each run of an array's memory in a block.
    fn runs_of(
        &self,
        array: &Rows,
        block: &Range<usize>,
        mut each: impl FnMut(Address, Range<usize>),
    ) {
        let (size, starts) = (array.element_bytes, array.host_starts());
        if let Some(base) = array.contiguous() {
            return each(array.advance(base, block.start), 0..block.len() * size);
        }
        for Piece { row, position, slots } in self.pieces(block) {
            each(
                array.advance(starts.start_of(row), position),
                slots.start * size..slots.end * size,
            );
        }
    }

    fn pieces(&self, block: &Range<usize>) -> impl Iterator<Item = Piece> {
        let (shape, Range { start, end }) = (self.shape, block.clone());
        let rows = shape.row_holding(start)..=shape.row_holding(end - 1);
        rows.filter(move |&row| shape.length_of(row) > 0).map(move |row| {
            let (from, to) = (shape.begin_of(row).max(start), shape.begin_of(row + 1).min(end));
            Piece { row, position: from - shape.begin_of(row), slots: from - start..to - start }
        })
    }
}

fn repeat(value: &[u8], to: &mut [u8]) {
    fn words<W: Pod>(value: &[u8], to: &mut [u8]) {
        cast_slice_mut::<_, W>(to).fill(pod_read_unaligned(value));
    }
    match value.len() {
        1 => words::<u8>(value, to),
        2 => words::<u16>(value, to),
        4 => words::<u32>(value, to),
        _ => words::<u64>(value, to),
    }
}
