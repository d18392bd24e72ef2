//! The least and the greatest. The twins of `kernels/reduce/reduce.cu`.

use super::{Launch, Reduction, lanes};
use crate::device::kernels;
use crate::ops::number::{extreme, reversal};
use crate::{ArrayRef, DeviceVector, Layout, Number, Result};

/// A reduction reads every value once, at a speed that does not depend on the rows' lengths, and
/// gives the same bits on every run. A NaN spreads to its own row's result.
impl<T: Number, L: Layout> ArrayRef<T, L> {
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
