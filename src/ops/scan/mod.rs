//! Scans: for each element, the reduction of its row so far.

mod cpu;
mod cuda;
mod scans;

use super::locate::locate;
use super::reduce::products::{ExactProduct, FloatProduct, WrappingProduct};
use super::reduce::sums::{ExactSum, Sum};
use super::reduce::{Extreme, Reduction};
use super::totals::{OnOverflow, Total, checked, overflow};
use crate::device::{ByType, Kernel};
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

/// A reduction that can also run along a row.
trait Scan<T>: Reduction<T, Output: Number> {
    /// Whether its kernel reports an overflow.
    const CHECKED: bool = false;

    /// Its kernel, and that kernel's option.
    fn running_kernel(&self) -> (ByType<Kernel>, u64);
    fn lift(value: T) -> Self::State;

    fn lower(&self, state: Self::State) -> Self::Output {
        self.finish(state, &[])
    }

    /// Whether a result can be left as it is.
    fn is_right(&self, state: Self::State) -> bool {
        self.fits(state)
    }

    /// Puts right a row with results that cannot, and says whether it could.
    fn mend(&self, _exclusive: bool, _values: &[T], _out: &mut [Self::Output]) -> bool {
        false
    }
}

/// A scan reads every value once, and gives the same bits on every run. A NaN spreads to the rest of
/// its row, and no further.
///
/// A running total of integers waits if a row of that type and length could pass 64 bits. If one does,
/// at any place, it gives [`Overflow`](crate::Error::Overflow), unless through [`wrapping`](Self::wrapping).
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// The running sum along each row. Integers widen to 64 bits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1i32, 2, 3], vec![4]])?;
    /// assert_eq!(rows.row_cumsum()?.to_rows()?, [vec![1, 3, 6], vec![4]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cumsum(&self) -> Result<DeviceArray<T::Total, L>> {
        self.running_sums(false, checked!("row_cumsum"))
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
        self.running_sums(true, checked!("row_cumsum_exclusive"))
    }

    /// The running product along each row. Integers widen to 64 bits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[2u8, 30, 40]])?;
    /// assert_eq!(rows.row_cumprod()?.to_vec()?, [2, 60, 2400]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cumprod(&self) -> Result<DeviceArray<T::Total, L>> {
        self.running_products(checked!("row_cumprod"))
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

    pub(super) fn running_sums(
        &self,
        exclusive: bool,
        on_overflow: OnOverflow,
    ) -> Result<DeviceArray<T::Total, L>> {
        let longest = self.shape().longest().saturating_sub(exclusive.into());
        if on_overflow.must_check(self, Total::Sum, longest)? {
            return self.scan(ExactSum, exclusive);
        }
        self.scan(Sum, exclusive)
    }

    pub(super) fn running_products(
        &self,
        on_overflow: OnOverflow,
    ) -> Result<DeviceArray<T::Total, L>> {
        if const { T::DTYPE.is_float() } {
            self.scan(FloatProduct, false)
        } else if on_overflow.must_check(self, Total::Product, self.shape().longest())? {
            self.scan(ExactProduct, false)
        } else {
            self.scan(WrappingProduct, false)
        }
    }

    fn scan<S: Scan<T>>(&self, scan: S, exclusive: bool) -> Result<DeviceArray<S::Output, L>> {
        let mut out = self.allocate_like()?;
        let first_bad_row = match self.device().gpu() {
            Some(gpu) => {
                cuda::scan(gpu, scan.running_kernel(), S::CHECKED, exclusive, self, &mut out)?
                    .map(|element| locate(self.shape(), element).map(|(row, _)| row))
                    .transpose()?
            }
            None => cpu::scan(&scan, exclusive, self.on_host(), out.on_host_mut()),
        };
        first_bad_row.map_or(Ok(out), |row| Err(overflow::<T>(row, None)))
    }
}
