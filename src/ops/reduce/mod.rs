//! Reductions: one value for each row.
//!
//! Each has its method and its CPU arithmetic side by side. The CPU's states are plain, and a row that
//! leaves their range is folded again at another scale.

pub(super) mod cpu;
pub(super) mod cuda;
mod dot;
mod extremes;
mod lanes;
pub(super) mod moments;
pub(super) mod products;
pub(super) mod sums;
mod tally;

pub(super) use extremes::Extreme;

use super::totals::overflow;
use crate::device::{Buffer, ByType, Kernel};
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
    /// The result for a row, whose state this is.
    fn finish(&self, state: Self::State, row: &[T]) -> Self::Output;

    /// Whether a checked total is what it finishes as.
    fn fits(&self, _: Self::State) -> bool {
        true
    }

    /// A value that may follow a row that is not empty, any number of times, and change nothing.
    fn padding(&self) -> Option<T> {
        None
    }
}

/// A kernel and its join, and the option that tells apart the reductions that share them.
pub(super) type Launch = (ByType<[Kernel; 2]>, u64);

impl<T: Number, L: Layout> ArrayRef<T, L> {
    fn reduce<R: Reduction<T>>(&self, reduction: R) -> Result<DeviceVector<R::Output>> {
        let (device, shape) = (self.device(), self.shape());
        if device.is_cuda() {
            let (kernels, option) = reduction.kernel();
            let rows = self.placement().raw();
            // SAFETY: the kernel reduces rows of `T` to `R::Output`.
            return unsafe { cuda::reduce(device, kernels.of(T::DTYPE), shape, rows, option) };
        }
        let mut out = Buffer::new::<R::Output>(device, self.rows())?;
        cpu::reduce(&reduction, self.on_host(), out.on_host_mut());
        Ok(DeviceVector::from_buffer(out))
    }

    /// For a reduction of `kernels/reduce/exact.cu`. Waits.
    fn reduce_checked<R: Reduction<T>>(&self, reduction: R) -> Result<DeviceVector<R::Output>> {
        let (device, shape) = (self.device(), self.shape());
        if device.is_cuda() {
            let (kernels, rows) = (reduction.kernel().0.of(T::DTYPE), self.placement().raw());
            // SAFETY: the kernel reduces rows of `T` to `R::Output`, and checks them.
            return unsafe { cuda::reduce_checked::<T, _>(device, kernels, shape, rows) };
        }
        let mut out = Buffer::new::<R::Output>(device, self.rows())?;
        let first_bad = cpu::reduce_checked(&reduction, self.on_host(), out.on_host_mut());
        first_bad.map_or(Ok(DeviceVector::from_buffer(out)), |row| Err(overflow::<T>(row, None)))
    }
}
