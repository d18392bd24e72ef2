//! Sums and means. The twins of `kernels/arithmetic/sums.cuh`.

use super::cpu::fold_rescaled;
use super::lanes::{self, sum_of};
use super::{Launch, Reduction};
use crate::device::kernels;
use crate::ops::number::{cast, is_double, whole};
use crate::ops::scaled::{Scaled, kept_finite};
use crate::ops::totals::{OnOverflow, Total, checked, fits};
use crate::{ArrayRef, DeviceVector, Layout, Number, Result};

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Adds up each row. An empty row gives zero. Integers widen to 64 bits, and it waits if a row
    /// of this type and length could pass those.
    ///
    /// An `f32` sum is within 1e-6 of the row's sum of magnitudes, at any length.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2u8, 255], vec![], vec![4]])?;
    /// assert_eq!(rows.row_sum()?.to_vec()?, [257, 0, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Overflow`](crate::Error::Overflow), unless through [`wrapping`](Self::wrapping).
    pub fn row_sum(&self) -> Result<DeviceVector<T::Total>> {
        self.sums(checked!("row_sum"))
    }

    /// The mean of each row. An empty row gives NaN. Integers are added up exactly.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1u8, 2], vec![250, 250]])?;
    /// assert_eq!(rows.row_mean()?.to_vec()?, [1.5, 250.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_mean(&self) -> Result<DeviceVector<T::Real>> {
        if const { T::DTYPE.is_float() } {
            self.reduce(Mean(Sum))
        } else {
            self.reduce(Mean(ExactSum))
        }
    }

    pub(in crate::ops) fn sums(&self, on_overflow: OnOverflow) -> Result<DeviceVector<T::Total>> {
        if on_overflow.must_check(self, Total::Sum, self.shape().longest())? {
            return self.reduce_checked(ExactSum);
        }
        self.reduce(Sum)
    }
}

/// Integers wrap.
pub struct Sum;

impl Sum {
    /// A row's sum, given what adding it up plainly came to.
    #[inline(always)]
    fn in_range<T: Number>(sum: T::Carry, row: &[T]) -> Scaled {
        let (plain, exponent) = (cast::<_, f64>(sum), Scaled::SUM_EXPONENT);
        if !is_double::<T>() || plain.is_finite() {
            return Scaled::new(plain);
        }
        Scaled { value: cast(fold_rescaled(&Self, row, exponent)), exponent }
    }
}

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

    #[inline(always)]
    fn finish(&self, sum: T::Carry, row: &[T]) -> T::Total {
        if is_double::<T>() { cast(Self::in_range(sum, row).to_f64()) } else { cast(sum) }
    }

    fn padding(&self) -> Option<T> {
        Some(T::zero())
    }
}

/// Of integers.
pub struct ExactSum;

impl<T: Number> Reduction<T> for ExactSum {
    type State = i128;
    type Output = T::Total;

    fn kernel(&self) -> Launch {
        (kernels::exact::exact_sum, 0)
    }

    #[inline(always)]
    fn fold(&self, values: &[T]) -> i128 {
        if size_of::<T>() < size_of::<i64>() {
            return sum_of(values, cast::<T, i64>).into();
        }
        values.iter().map(|&value| whole(value)).sum()
    }

    fn merge(&self, earlier: i128, later: i128) -> i128 {
        earlier + later
    }

    fn finish(&self, sum: i128, _: &[T]) -> T::Total {
        cast(sum as u64)
    }

    fn fits(&self, sum: i128) -> bool {
        fits::<T>(sum)
    }
}

/// Of values that are all finite, if their sum is.
#[inline]
pub fn mean_of(sum: Scaled, length: usize) -> f64 {
    let mean = Scaled { value: sum.value / length as f64, ..sum };
    if sum.exponent != 0 && mean.value.is_finite() {
        kept_finite(mean.to_f64())
    } else {
        mean.value
    }
}

/// Quickly, where 64 bits hold it.
#[inline]
pub fn rounded(sum: i128) -> f64 {
    i64::try_from(sum).map_or_else(|_| sum as f64, |sum| sum as f64)
}

struct Mean<S>(S);

impl<T: Number> Reduction<T> for Mean<Sum> {
    type State = T::Carry;
    type Output = T::Real;

    fn kernel(&self) -> Launch {
        (kernels::reduce::row_mean, 0)
    }

    fn fold(&self, values: &[T]) -> T::Carry {
        sum_of(values, cast)
    }

    fn merge(&self, earlier: T::Carry, later: T::Carry) -> T::Carry {
        earlier + later
    }

    fn finish(&self, sum: T::Carry, row: &[T]) -> T::Real {
        cast(mean_of(Sum::in_range(sum, row), row.len()))
    }
}

impl<T: Number> Reduction<T> for Mean<ExactSum> {
    type State = i128;
    type Output = T::Real;

    fn kernel(&self) -> Launch {
        (kernels::reduce::row_mean, 0)
    }

    fn fold(&self, values: &[T]) -> i128 {
        ExactSum.fold(values)
    }

    fn merge(&self, earlier: i128, later: i128) -> i128 {
        earlier + later
    }

    fn finish(&self, sum: i128, row: &[T]) -> T::Real {
        cast(rounded(sum) / row.len() as f64)
    }
}
