//! Sums, means, extremes and moments. The twins of `kernels/pool.cu`.

use std::marker::PhantomData;

use num_traits::Zero;

use super::{Kernels, Pool};
use crate::device::kernels;
use crate::ops::number::{cast, extreme};
use crate::{Float, Number, VectorRef};

pub struct Sum;

impl<T: Number> Pool<T> for Sum {
    type State = T::Carry;
    type Output = T::Total;

    fn identity() -> T::Carry {
        T::Carry::zero()
    }

    fn lift(&self, value: T, _: usize) -> T::Carry {
        cast(value)
    }

    fn merge(earlier: T::Carry, later: T::Carry) -> T::Carry {
        earlier + later
    }

    fn finish(&self, sum: T::Carry, _: usize) -> T::Total {
        cast(sum)
    }

    fn kernels(&self) -> Kernels {
        Kernels::of::<T>(kernels::pool::pool_sum, 0)
    }
}

/// For floats only, whose totals and means have one type.
pub struct Mean;

impl<T: Number> Pool<T> for Mean {
    type State = f64;
    type Output = T::Real;

    fn identity() -> f64 {
        0.0
    }

    fn lift(&self, value: T, _: usize) -> f64 {
        cast(value)
    }

    fn merge(earlier: f64, later: f64) -> f64 {
        earlier + later
    }

    fn finish(&self, sum: f64, length: usize) -> T::Real {
        cast(sum / length as f64)
    }

    fn kernels(&self) -> Kernels {
        Kernels::of::<T>(kernels::pool::pool_sum, 1)
    }
}

pub struct Extreme<const GREATEST: bool>;

impl<T: Number, const GREATEST: bool> Pool<T> for Extreme<GREATEST> {
    type State = T;
    type Output = T;

    fn identity() -> T {
        if GREATEST { T::LOWEST } else { T::HIGHEST }
    }

    fn lift(&self, value: T, _: usize) -> T {
        value
    }

    fn merge(earlier: T, later: T) -> T {
        extreme::<T, GREATEST>(earlier, later)
    }

    fn finish(&self, state: T, _: usize) -> T {
        state
    }

    fn kernels(&self) -> Kernels {
        Kernels::of::<T>(kernels::pool::pool_extreme, (!GREATEST).into())
    }
}

/// The mean of the values, or of their squared distances from a centre for each column. `R` must be
/// `f64`, which generic code can know only as the `Real` of an integer.
pub struct Moment<'a, R> {
    centres: Option<&'a VectorRef<f64>>,
    /// The same, on the CPU.
    on_host: &'a [f64],
    ddof: usize,
    output: PhantomData<R>,
}

impl<R> Moment<'_, R> {
    pub const MEAN: Self = Self { centres: None, on_host: &[], ddof: 0, output: PhantomData };
}

impl<'a> Moment<'a, f64> {
    pub fn about(centres: &'a VectorRef<f64>, ddof: usize) -> Self {
        let on_host = if centres.device().is_cuda() { &[] } else { centres.on_host().row(0) };
        Self { centres: Some(centres), on_host, ddof, output: PhantomData }
    }
}

impl<T: Number, R: Float> Pool<T> for Moment<'_, R> {
    type State = f64;
    type Output = R;

    fn identity() -> f64 {
        0.0
    }

    fn lift(&self, value: T, column: usize) -> f64 {
        let value: f64 = cast(value);
        self.on_host.get(column).map_or(value, |centre| (value - centre).powi(2))
    }

    fn merge(earlier: f64, later: f64) -> f64 {
        earlier + later
    }

    fn finish(&self, sum: f64, length: usize) -> R {
        cast(if length > self.ddof { sum / (length - self.ddof) as f64 } else { f64::NAN })
    }

    fn kernels(&self) -> Kernels {
        assert_eq!(size_of::<R>(), size_of::<f64>());
        Kernels {
            stacks: kernels::pool::pool_moment.of(T::DTYPE),
            columns: 1,
            centres: self.centres.map_or(0, VectorRef::address),
            ..Kernels::of::<f64>(kernels::pool::pool_sum, (self.ddof as u64).saturating_add(1))
        }
    }
}
