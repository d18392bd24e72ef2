//! Norms, variances and sums of exponentials. The twins of `kernels/arithmetic/moments.cuh`.

use super::cpu::fold_rescaled;
use super::lanes::{fold_in_lanes, sum_of};
use super::{Launch, Reduction};
use crate::device::kernels;
use crate::ops::number::{cast, difference, is_double};
use crate::ops::scaled::{Scaled, kept_finite, power_of_two};
use crate::{ArrayRef, DeviceVector, Float, Layout, Number, Result};

/// The results are floats, so these cannot overflow for integers.
impl<T: Number, L: Layout> ArrayRef<T, L> {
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

    /// The Euclidean length of each row. An empty row gives zero.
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

/// The exponent at which to take `f64`s again, given the sum of their squares or of their
/// deviations' squares, and one that they deviate from. Zero if they need not be.
#[inline]
pub fn exponent_for(squares: f64, origin: f64) -> i64 {
    const FAR: i64 = 700;
    if !squares.is_finite() {
        FAR
    } else if squares < power_of_two(-800) && origin.abs() < power_of_two(-300) {
        -FAR
    } else {
        0
    }
}

/// A row's state, over two to the power of the exponent that comes with it.
#[inline(always)]
fn settle<T: Number, R: Reduction<T>>(
    reduction: &R,
    plain: R::State,
    row: &[T],
    exponent: i64,
) -> (R::State, i64) {
    let is_zeros = || row.iter().fold(true, |all, value| all & value.is_zero());
    if !is_double::<T>() || exponent == 0 || (exponent < 0 && is_zeros()) {
        return (plain, 0);
    }
    (fold_rescaled(reduction, row, exponent), exponent)
}

/// The twin of `Norm::Option`.
#[derive(Clone, Copy)]
pub enum Norm {
    L1 = 1,
    L2,
}

impl Norm {
    /// The norm of a row whose plain state this is.
    #[inline]
    pub fn of<T: Number>(self, sum: f64, row: &[T]) -> Scaled {
        let (sum, exponent) = settle(&self, sum, row, exponent_for(sum, 0.0));
        Scaled { value: if let Self::L2 = self { sum.sqrt() } else { sum }, exponent }
    }
}

impl<T: Number> Reduction<T> for Norm {
    type State = f64;
    type Output = T::Real;

    fn kernel(&self) -> Launch {
        (kernels::moments::row_norm, *self as u64)
    }

    fn fold(&self, values: &[T]) -> f64 {
        match self {
            Self::L1 => sum_of(values, |value| cast::<T, f64>(value).abs()),
            Self::L2 => sum_of(values, |value| cast::<T, f64>(value).powi(2)),
        }
    }

    fn merge(&self, earlier: f64, later: f64) -> f64 {
        earlier + later
    }

    fn finish(&self, sum: f64, row: &[T]) -> T::Real {
        cast(self.of(sum, row).to_f64())
    }
}

#[derive(Clone, Copy)]
pub struct Variance {
    pub ddof: u32,
    pub root: bool,
}

/// Deviations are taken from one of the values, so that a large mean costs no precision.
#[derive(Clone, Copy)]
pub struct Deviations<T> {
    pub count: f64,
    pub pivot: T,
    /// Less the pivot.
    pub mean: f64,
    /// Of the deviations from the mean.
    pub squares: f64,
}

impl Variance {
    pub fn option(self) -> u64 {
        2 * u64::from(self.ddof) + u64::from(self.root)
    }

    /// The deviations of a row whose plain state this is, and their exponent.
    #[inline]
    pub fn deviations<T: Number>(self, plain: Deviations<T>, row: &[T]) -> (Deviations<T>, i64) {
        settle(&self, plain, row, exponent_for(plain.squares, cast(plain.pivot)))
    }

    /// The result for `count` values over two to the power of `exponent`.
    #[inline]
    pub fn of(self, squares: f64, count: f64, exponent: i64) -> f64 {
        let freedom = count - f64::from(self.ddof);
        let variance = if freedom > 0.0 { squares / freedom } else { f64::NAN };
        if !self.root {
            return Scaled { value: variance, exponent: 2 * exponent }.to_f64();
        }
        let deviation = Scaled { value: variance.sqrt(), exponent }.to_f64();
        // A population's deviation is no more than its greatest magnitude.
        if self.ddof == 0 { kept_finite(deviation) } else { deviation }
    }
}

impl<T: Number> Reduction<T> for Variance {
    type State = Deviations<T>;
    type Output = T::Real;

    fn kernel(&self) -> Launch {
        (kernels::moments::row_variance, self.option())
    }

    fn fold(&self, values: &[T]) -> Deviations<T> {
        let (count, pivot) = (values.len() as f64, values.first().copied().unwrap_or(T::zero()));
        let mean = sum_of(values, |value| difference(value, pivot)) / count;
        let squares = sum_of(values, |value| (difference(value, pivot) - mean).powi(2));
        Deviations { count, pivot, mean, squares }
    }

    fn merge(&self, a: Deviations<T>, b: Deviations<T>) -> Deviations<T> {
        let (count, gap) = (a.count + b.count, difference(b.pivot, a.pivot) + (b.mean - a.mean));
        let shift = gap * b.count / count;
        let squares = a.squares + b.squares + shift * gap * a.count;
        Deviations { count, pivot: a.pivot, mean: a.mean + shift, squares }
    }

    fn finish(&self, plain: Deviations<T>, row: &[T]) -> T::Real {
        let (Deviations { squares, count, .. }, exponent) = self.deviations(plain, row);
        cast(self.of(squares, count, exponent))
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
