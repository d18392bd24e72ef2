//! Reductions: one value for each row.
//!
//! Each has its method and its CPU arithmetic side by side, in the twin of its kernel's file.

mod basic;
pub(super) mod cpu;
pub(super) mod cuda;
pub(super) mod moments;
mod tally;

pub(super) use basic::{Extreme, Sum};
pub(super) use tally::Product;

use super::any_rows::AnyRows;
use crate::device::{Buffer, Kernel};
use crate::{ArrayRef, DeviceVector, Element, Layout, Number, Result};

/// One reduction of rows of `T`.
pub(super) trait Reduction<T>: Sync {
    type State: Copy + Send + Sync;
    type Output: Element;

    /// The kernel that reads `T` and writes `Output`.
    fn kernel(&self) -> Launch;

    /// The state of a few neighbouring values, or of none.
    fn fold(&self, values: &[T]) -> Self::State;
    fn merge(&self, earlier: Self::State, later: Self::State) -> Self::State;
    fn finish(&self, state: Self::State, length: usize) -> Self::Output;
}

/// A kernel, and the option that tells apart the reductions that share it.
pub(super) enum Launch {
    /// Compiled for the element type itself.
    Native(Kernel, u64),
    /// Compiled for a type that the elements widen to.
    Widening(Kernel, u64),
}

impl<T: Number, L: Layout> ArrayRef<T, L> {
    fn reduce<R: Reduction<T>>(&self, reduction: R) -> Result<DeviceVector<R::Output>> {
        let mut out = Buffer::new::<R::Output>(self.device(), self.rows())?;
        if let Some(gpu) = self.device().gpu() {
            let (shape, results) = (self.shape(), out.address());
            // SAFETY: the kernel reduces rows of `T` to `R::Output`, of which `out` has one per row.
            unsafe {
                match reduction.kernel() {
                    Launch::Native(kernel, option) => cuda::reduce(
                        self.device(),
                        gpu,
                        kernel,
                        shape,
                        self.placement().raw(),
                        option,
                        results,
                    )?,
                    Launch::Widening(kernel, option) => cuda::reduce(
                        self.device(),
                        gpu,
                        kernel,
                        shape,
                        AnyRows::of(self),
                        option,
                        results,
                    )?,
                }
            }
        } else {
            let rows = self.on_host();
            rows.shape().map_rows(out.on_host_mut(), |row| {
                let values = rows.row(row);
                reduction.finish(cpu::fold_row(&reduction, values), values.len())
            });
        }
        Ok(DeviceVector::from_buffer(out))
    }
}
