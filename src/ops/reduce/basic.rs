//! Sums and extremes. The twins of `kernels/reduce.cu`.

use super::{Launch, Reduction, lanes};
use crate::device::kernels;
use crate::ops::number::{cast, extreme, reversal};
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
        (kernels::reduce::row_sum, 0)
    }

    #[inline(always)]
    fn fold(&self, values: &[T]) -> T::Carry {
        lanes::sum(values)
    }

    fn merge(&self, earlier: T::Carry, later: T::Carry) -> T::Carry {
        earlier + later
    }

    fn finish(&self, sum: T::Carry, _: &[T]) -> T::Total {
        cast(sum)
    }

    fn padding(&self) -> Option<T> {
        Some(T::zero())
    }
}

pub struct Extreme<const GREATEST: bool>;

impl<const GREATEST: bool> Extreme<GREATEST> {
    fn identity<T: Number>() -> T {
        if GREATEST { T::LOWEST } else { T::HIGHEST }
    }
}

impl<T: Number, const GREATEST: bool> Reduction<T> for Extreme<GREATEST> {
    type State = T;
    type Output = T;

    fn kernel(&self) -> Launch {
        (kernels::reduce::row_extreme, reversal(GREATEST))
    }

    #[inline(always)]
    fn fold(&self, values: &[T]) -> T {
        lanes::extreme::<T, GREATEST>(values, Self::identity())
    }

    fn merge(&self, earlier: T, later: T) -> T {
        extreme::<T, GREATEST>(earlier, later)
    }

    fn finish(&self, state: T, _: &[T]) -> T {
        state
    }

    fn padding(&self) -> Option<T> {
        Some(Self::identity())
    }
}
