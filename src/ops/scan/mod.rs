//! Scans: for each element, the reduction of its row so far.

mod cpu;
mod cuda;

use super::number::{cast, reversal};
use super::reduce::{Extreme, Product, Reduction, Sum};
use crate::device::{ByType, Kernel, kernels};
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

/// A reduction that can also run along a row.
trait Scan<T>: Reduction<T, Output: Number> {
    /// Its kernel in `kernels/scan.cu`, and that kernel's option.
    fn running_kernel(&self) -> (ByType<Kernel>, u64);
    fn lift(value: T) -> Self::State;
}

/// A scan reads every value once, and gives the same bits on every run. A NaN spreads to the rest of
/// its row, and no further.
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// The running sum along each row. Integers widen to 64 bits, and wrap there.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1i32, 2, 3], vec![4]])?;
    /// assert_eq!(rows.row_cumsum()?.to_rows()?, [vec![1, 3, 6], vec![4]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cumsum(&self) -> Result<DeviceArray<T::Total, L>> {
        self.scan(Sum, false)
    }

    /// As [`row_cumsum`](Self::row_cumsum), but each sum stops short of its own element.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1i32, 2, 3], vec![4]])?;
    /// assert_eq!(rows.row_cumsum_exclusive()?.to_rows()?, [vec![0, 1, 3], vec![0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cumsum_exclusive(&self) -> Result<DeviceArray<T::Total, L>> {
        self.scan(Sum, true)
    }

    /// The running product along each row. Integers widen to 64 bits, and wrap there.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[2u8, 30, 40]])?;
    /// assert_eq!(rows.row_cumprod()?.to_vec()?, [2, 60, 2400]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cumprod(&self) -> Result<DeviceArray<T::Total, L>> {
        self.scan(Product, false)
    }

    /// The least value so far along each row.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[3, 4, 1, 2]])?;
    /// assert_eq!(rows.row_cummin()?.to_vec()?, [3, 3, 1, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cummin(&self) -> Result<DeviceArray<T, L>> {
        self.scan(Extreme::<false>, false)
    }

    /// The greatest value so far along each row.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[3, 1, 4, 2]])?;
    /// assert_eq!(rows.row_cummax()?.to_vec()?, [3, 3, 4, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cummax(&self) -> Result<DeviceArray<T, L>> {
        self.scan(Extreme::<true>, false)
    }

    fn scan<S: Scan<T>>(&self, scan: S, exclusive: bool) -> Result<DeviceArray<S::Output, L>> {
        let mut out = self.allocate_like()?;
        match self.device().gpu() {
            Some(gpu) => cuda::scan(gpu, scan.running_kernel(), exclusive, self, &mut out)?,
            None => cpu::scan(&scan, exclusive, self.on_host(), out.on_host_mut()),
        }
        Ok(out)
    }
}

impl<T: Number> Scan<T> for Sum {
    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::scan::running_sum, 0)
    }

    fn lift(value: T) -> T::Carry {
        cast(value)
    }
}

impl<T: Number> Scan<T> for Product {
    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::scan::running_product, 0)
    }

    fn lift(value: T) -> T::Carry {
        cast(value)
    }
}

impl<T: Number, const GREATEST: bool> Scan<T> for Extreme<GREATEST> {
    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::scan::running_extreme, reversal(GREATEST))
    }

    fn lift(value: T) -> T {
        value
    }
}
