//! The variances of columns. A GPU merges the deviations of a few rows at a time, and the CPU reads
//! the values twice: for their means, and for the squares about those.

use std::iter::zip;

use super::{Kernels, Pool, Runs, cpu};
use crate::device::{kernels, tuning};
use crate::ops::number::{cast, difference, is_double};
use crate::ops::reduce::moments::{Variance, exponent_for};
use crate::ops::scaled::power_of_two;
use crate::{ArrayRef, DeviceVector, Layout, Number, PitchedRef, Result};

/// For one run of all the rows.
impl<T: Number> Pool<T> for Variance {
    type Output = T::Real;

    fn kernels(&self) -> Kernels {
        Kernels::new::<T>(kernels::pool::pool_variance, tuning::STATE_BYTES, self.option())
    }

    fn on_cpu(
        &self,
        array: &PitchedRef<T>,
        runs: &Runs,
        out: &mut ArrayRef<T::Real, impl Layout>,
    ) -> Result<Option<usize>> {
        if array.rows() == 0 {
            return out.fill(cast(f64::NAN)).map(|()| None);
        }
        let (plain, pivots) = (squares(array, runs, 0)?, array.on_host().row(0));
        let plain = plain.on_host().row(0);
        let exponent_of = |column: usize| match is_double::<T>() {
            true => exponent_for(plain[column], cast(pivots[column])),
            false => 0,
        };
        let mut exponents = Vec::new();
        for exponent in (0..array.width()).map(exponent_of) {
            if exponents.contains(&exponent) {
                continue;
            }
            exponents.push(exponent);
            let again = (exponent != 0).then(|| squares(array, runs, exponent)).transpose()?;
            let squares = again.as_ref().map_or(plain, |again| again.on_host().row(0));
            out.on_host_mut().for_each_piece(|_, columns, piece| {
                for (column, slot) in
                    zip(columns, piece).filter(|(column, _)| exponent_of(*column) == exponent)
                {
                    *slot = cast(self.of(squares[column], array.rows() as f64, exponent));
                }
            });
        }
        Ok(None)
    }
}

/// Each column's squared deviations from its mean, with the values over two to the power of
/// `exponent`. They are taken from the first row, so that a large mean costs no precision.
fn squares<T: Number>(
    array: &PitchedRef<T>,
    runs: &Runs,
    exponent: i64,
) -> Result<DeviceVector<f64>> {
    let (pivots, scale) = (array.on_host().row(0), power_of_two(-exponent));
    let gap = |value: T, column: usize| match is_double::<T>() {
        true => cast::<T, f64>(value) * scale - cast::<T, f64>(pivots[column]) * scale,
        false => difference(value, pivots[column]),
    };
    let zeros = || DeviceVector::<f64>::zeros(array.device(), array.width());
    let (mut means, mut squares) = (zeros()?, zeros()?);
    cpu::pool(array, runs, cpu::sum(gap), &mut means, |sum, place, mean| {
        *mean = sum / place.length as f64
    });
    let means = means.on_host().row(0);
    let square = |value, column: usize| (gap(value, column) - means[column]).powi(2);
    cpu::pool(array, runs, cpu::sum(square), &mut squares, |sum, _, slot| *slot = sum);
    Ok(squares)
}
