//! Reductions: one value for each row.

mod basic;
mod cpu;
mod cuda;

use basic::{Extreme, Sum};

use crate::device::{Buffer, Kernel};
use crate::{ArrayRef, DeviceVector, Element, Layout, Number, Result};

/// One reduction: its kernel, and its arithmetic for the CPU.
trait Reduction<T>: Sync {
    const KERNEL: Kernel;
    type State: Send;
    type Output: Element;

    /// The state of a few neighbouring values, or of none.
    fn fold(values: &[T]) -> Self::State;
    fn merge(earlier: Self::State, later: Self::State) -> Self::State;
    fn finish(&self, state: Self::State, length: usize) -> Self::Output;

    /// Tells it apart from the others that share its kernel.
    fn option(&self) -> u64 {
        0
    }
}

/// Each reads every value once, at a speed that does not depend on the rows' lengths, and gives the
/// same bits on every run. A NaN spreads to its own row's result.
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Adds up each row. An empty row gives zero. Integers widen to 64 bits, and wrap there.
    ///
    /// An `f32` sum is within 1e-6 of the row's sum of magnitudes, at any length.
    ///
    /// ```
    /// # use serrate::*;
    /// let rain = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2u8, 255], vec![], vec![4]])?;
    /// assert_eq!(rain.row_sum()?.to_vec()?, [257, 0, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_sum(&self) -> Result<DeviceVector<T::Total>> {
        self.reduce(Sum)
    }

    /// The least of each row. An empty row gives the type's greatest value: infinity for floats.
    ///
    /// ```
    /// # use serrate::*;
    /// let prices = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2.5, 1.0], vec![]])?;
    /// assert_eq!(prices.row_min()?.to_vec()?, [1.0, f64::INFINITY]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_min(&self) -> Result<DeviceVector<T>> {
        self.reduce(Extreme::<false>)
    }

    /// The greatest of each row. An empty row gives the type's least value: minus infinity for floats.
    ///
    /// ```
    /// # use serrate::*;
    /// let scores = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 9, 4], vec![]])?;
    /// assert_eq!(scores.row_max()?.to_vec()?, [9, i32::MIN]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_max(&self) -> Result<DeviceVector<T>> {
        self.reduce(Extreme::<true>)
    }

    fn reduce<R: Reduction<T>>(&self, reduction: R) -> Result<DeviceVector<R::Output>> {
        let mut out = Buffer::new::<R::Output>(self.device(), self.rows())?;
        match self.device().gpu() {
            // SAFETY: the kernel reduces rows of `T` to `R::Output`, of which `out` has one per row.
            Some(gpu) => unsafe {
                cuda::reduce(
                    gpu,
                    R::KERNEL.of(T::NAME),
                    self.shape(),
                    self.placement().raw(),
                    reduction.option(),
                    &out,
                )?
            },
            None => cpu::reduce(&reduction, self.on_host(), out.on_host_mut()),
        }
        Ok(DeviceVector::from_buffer(out))
    }
}
