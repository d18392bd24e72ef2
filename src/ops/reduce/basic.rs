//! Sums and extremes. The twins of `kernels/reduce.cu`.

use super::cpu::{fold_in_lanes, sum_of};
use super::{Launch, Reduction};
use crate::device::Kernel;
use crate::ops::number::{cast, extreme};
use crate::{ArrayRef, DeviceVector, Layout, Number, Result};

/// A reduction reads every value once, at a speed that does not depend on the rows' lengths, and
/// gives the same bits on every run. A NaN spreads to its own row's result.
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Adds up each row. An empty row gives zero. Integers widen to 64 bits, and wrap there.
    ///
    /// An `f32` sum is within 1e-6 of the row's sum of magnitudes, at any length.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2u8, 255], vec![], vec![4]])?;
    /// assert_eq!(rows.row_sum()?.to_vec()?, [257, 0, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_sum(&self) -> Result<DeviceVector<T::Total>> {
        self.reduce(Sum)
    }

    /// The least of each row. An empty row gives the type's greatest value: infinity for floats.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2.5, 1.0], vec![]])?;
    /// assert_eq!(rows.row_min()?.to_vec()?, [1.0, f64::INFINITY]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_min(&self) -> Result<DeviceVector<T>> {
        self.reduce(Extreme::<false>)
    }

    /// The greatest of each row. An empty row gives the type's least value: minus infinity for floats.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 9, 4], vec![]])?;
    /// assert_eq!(rows.row_max()?.to_vec()?, [9, i32::MIN]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_max(&self) -> Result<DeviceVector<T>> {
        self.reduce(Extreme::<true>)
    }
}

pub struct Sum;

impl<T: Number> Reduction<T> for Sum {
    type State = T::Carry;
    type Output = T::Total;

    fn kernel(&self) -> Launch {
        Launch::Native(Kernel::new("reduce", "row_sum").of(T::NAME), 0)
    }

    fn fold(&self, values: &[T]) -> T::Carry {
        sum_of(values, cast)
    }

    fn merge(&self, earlier: T::Carry, later: T::Carry) -> T::Carry {
        earlier + later
    }

    fn finish(&self, sum: T::Carry, _: usize) -> T::Total {
        cast(sum)
    }
}

pub struct Extreme<const GREATEST: bool>;

impl<T: Number, const GREATEST: bool> Reduction<T> for Extreme<GREATEST> {
    type State = T;
    type Output = T;

    fn kernel(&self) -> Launch {
        Launch::Native(
            Kernel::new("reduce", "row_extreme").of(T::NAME),
            T::KIND.order_flip(8 * size_of::<T>(), GREATEST),
        )
    }

    fn fold(&self, values: &[T]) -> T {
        let identity = if GREATEST { T::LOWEST } else { T::HIGHEST };
        fold_in_lanes(values, identity, |value| value, extreme::<T, GREATEST>)
    }

    fn merge(&self, earlier: T, later: T) -> T {
        extreme::<T, GREATEST>(earlier, later)
    }

    fn finish(&self, state: T, _: usize) -> T {
        state
    }
}
