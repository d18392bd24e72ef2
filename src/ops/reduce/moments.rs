//! Reductions whose results are floats. The twins of `kernels/moments.cu`.

use super::lanes::{fold_in_lanes, sum_of};
use super::{Launch, Reduction};
use crate::device::kernels;
use crate::ops::number::cast;
use crate::{ArrayRef, DeviceVector, Float, Layout, Number, Result};

/// Integers are taken as `f64`, so these cannot overflow for them.
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// The mean of each row. An empty row gives NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1u8, 2], vec![250, 250]])?;
    /// assert_eq!(rows.row_mean()?.to_vec()?, [1.5, 250.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_mean(&self) -> Result<DeviceVector<T::Real>> {
        self.reduce(Norm::Mean)
    }

    /// The variance of each row: the squared deviations from its mean, over its length less `ddof`.
    /// That is 0 for a population and 1 for a sample. A row no longer than `ddof` gives NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[1e9, 1e9 + 2.0]])?;
    /// assert_eq!(rows.row_var(1)?.to_vec()?, [2.0f64]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_var(&self, ddof: u32) -> Result<DeviceVector<T::Real>> {
        self.reduce(Variance { ddof, root: false })
    }

    /// The standard deviation of each row: the square root of [`row_var`](Self::row_var).
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[1u8, 7]])?;
    /// assert_eq!(rows.row_std(0)?.to_vec()?, [3.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_std(&self, ddof: u32) -> Result<DeviceVector<T::Real>> {
        self.reduce(Variance { ddof, root: true })
    }

    /// The sum of each row's magnitudes. An empty row gives zero.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[3i32, -4]])?;
    /// assert_eq!(rows.row_norm_l1()?.to_vec()?, [7.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_norm_l1(&self) -> Result<DeviceVector<T::Real>> {
        self.reduce(Norm::L1)
    }

    /// The Euclidean length of each row. An empty row gives zero. Squares are taken in `f64`.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[3i32, -4]])?;
    /// assert_eq!(rows.row_norm_l2()?.to_vec()?, [5.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_norm_l2(&self) -> Result<DeviceVector<T::Real>> {
        self.reduce(Norm::L2)
    }
}

impl<T: Float, L: Layout> ArrayRef<T, L> {
    /// The logarithm of the sum of each row's exponentials, without overflow. An empty row gives
    /// minus infinity.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1000f32, -1000.0], vec![]])?;
    /// assert_eq!(rows.row_log_sum_exp()?.to_vec()?, [1000.0, f32::NEG_INFINITY]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_log_sum_exp(&self) -> Result<DeviceVector<T::Real>> {
        self.reduce(LogSumExp)
    }
}

/// The twin of `Norm::Option` in `kernels/common/reductions.cuh`.
#[derive(Clone, Copy)]
pub enum Norm {
    Mean,
    L1,
    L2,
}

impl Norm {
    pub fn of(self, sum: f64, length: usize) -> f64 {
        match self {
            Self::Mean => sum / length as f64,
            Self::L1 => sum,
            Self::L2 => sum.sqrt(),
        }
    }
}

impl<T: Number> Reduction<T> for Norm {
    type State = f64;
    type Output = T::Real;

    fn kernel(&self) -> Launch {
        match self {
            Self::Mean if T::DTYPE.is_float() => (kernels::reduce::row_sum, 1),
            _ => (kernels::moments::row_norm, *self as u64),
        }
    }

    fn fold(&self, values: &[T]) -> f64 {
        match self {
            Self::Mean => sum_of(values, cast),
            Self::L1 => sum_of(values, |value| cast::<T, f64>(value).abs()),
            Self::L2 => sum_of(values, |value| cast::<T, f64>(value).powi(2)),
        }
    }

    fn merge(&self, earlier: f64, later: f64) -> f64 {
        earlier + later
    }

    fn finish(&self, sum: f64, row: &[T]) -> T::Real {
        cast(self.of(sum, row.len()))
    }
}

pub struct Variance {
    pub ddof: u32,
    pub root: bool,
}

/// Deviations are taken from one of the values, so that a large mean costs no precision.
#[derive(Clone, Copy)]
pub struct Deviations {
    pub count: f64,
    pub pivot: f64,
    /// Less the pivot.
    pub mean: f64,
    /// Of the deviations from the mean.
    pub squares: f64,
}

impl<T: Number> Reduction<T> for Variance {
    type State = Deviations;
    type Output = T::Real;

    fn kernel(&self) -> Launch {
        (kernels::moments::row_variance, 2 * u64::from(self.ddof) + u64::from(self.root))
    }

    fn fold(&self, values: &[T]) -> Deviations {
        let (count, pivot) =
            (values.len() as f64, values.first().map_or(0.0, |&first| cast(first)));
        let mean = sum_of(values, |value| cast::<T, f64>(value) - pivot) / count;
        let squares = sum_of(values, |value| (cast::<T, f64>(value) - pivot - mean).powi(2));
        Deviations { count, pivot, mean, squares }
    }

    fn merge(&self, a: Deviations, b: Deviations) -> Deviations {
        let (count, gap) = (a.count + b.count, (b.pivot - a.pivot) + (b.mean - a.mean));
        let shift = gap * b.count / count;
        let squares = a.squares + b.squares + shift * gap * a.count;
        Deviations { count, pivot: a.pivot, mean: a.mean + shift, squares }
    }

    fn finish(&self, state: Deviations, _: &[T]) -> T::Real {
        let freedom = state.count - f64::from(self.ddof);
        let variance = if freedom > 0.0 { state.squares / freedom } else { f64::NAN };
        cast(if self.root { variance.sqrt() } else { variance })
    }
}

pub struct LogSumExp;

/// A sum of exponentials, as a multiple of the greatest. That is kept finite, so that infinities
/// need no cases of their own.
#[derive(Clone, Copy)]
pub struct Exponentials {
    pub greatest: f64,
    pub sum: f64,
}

impl<T: Number> Reduction<T> for LogSumExp {
    type State = Exponentials;
    type Output = T::Real;

    fn kernel(&self) -> Launch {
        (kernels::normalize::row_log_sum_exp, 0)
    }

    fn fold(&self, values: &[T]) -> Exponentials {
        let greatest = fold_in_lanes(values, f64::MIN, cast, f64::max).min(f64::MAX);
        Exponentials {
            greatest,
            sum: sum_of(values, |value| (cast::<T, f64>(value) - greatest).exp()),
        }
    }

    fn merge(&self, a: Exponentials, b: Exponentials) -> Exponentials {
        let greatest = a.greatest.max(b.greatest);
        let rescaled = |part: Exponentials| part.sum * (part.greatest - greatest).exp();
        Exponentials { greatest, sum: rescaled(a) + rescaled(b) }
    }

    fn finish(&self, state: Exponentials, _: &[T]) -> T::Real {
        cast(state.greatest + state.sum.ln())
    }
}
