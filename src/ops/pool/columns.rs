//! Reductions down whole columns.

use super::Runs;
use super::pools::{Extreme, Mean};
use crate::ops::reduce::moments::Variance;
use crate::ops::totals::checked;
use crate::rows::Shape;
use crate::{DeviceVector, Number, PitchedRef, Result};

/// Column reductions pool all the rows as one run. Only a sum of integers that could overflow waits.
impl<T: Number> PitchedRef<T> {
    /// Adds up each column. With no rows that gives zeros.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1u8, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_sum()?.to_vec()?, [4, 12]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_sum(&self) -> Result<DeviceVector<T::Total>> {
        self.pooled_sums(&self.one_run(), checked!("column_sum"))
    }

    /// The mean of each column. With no rows that is NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_mean()?.to_vec()?, [2.0, 6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_mean(&self) -> Result<DeviceVector<T::Real>> {
        self.pool(Mean, &self.one_run())
    }

    /// The variance of each column: its squared distances from its mean, over `rows - ddof`. It is
    /// NaN unless that is positive. It works in `f64`.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_var(0)?.to_vec()?, [1.0, 4.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_var(&self, ddof: u32) -> Result<DeviceVector<T::Real>> {
        self.pool(Variance { ddof, root: false }, &self.one_run())
    }

    /// The standard deviation of each column: the square root of [`column_var`](Self::column_var).
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_std(0)?.to_vec()?, [1.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_std(&self, ddof: u32) -> Result<DeviceVector<T::Real>> {
        self.pool(Variance { ddof, root: true }, &self.one_run())
    }

    /// The least of each column. With no rows that is the type's greatest value.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_min()?.to_vec()?, [1, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_min(&self) -> Result<DeviceVector<T>> {
        self.pool(Extreme::<false>, &self.one_run())
    }

    /// The greatest of each column. With no rows that is the type's least value.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_max()?.to_vec()?, [3, 8]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_max(&self) -> Result<DeviceVector<T>> {
        self.pool(Extreme::<true>, &self.one_run())
    }

    pub(in crate::ops) fn one_run(&self) -> Runs<'static> {
        Runs { shape: Shape::flat(self.rows()), members: None }
    }
}
