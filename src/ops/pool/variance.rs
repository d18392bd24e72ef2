//! The variances of columns. A GPU merges the deviations of a few rows at a time, and the CPU reads
//! the values twice: for their means, and for the squares about those.

use std::iter::zip;

use super::cpu::{self, Cell};
use super::{Kernels, Pool, Runs};
use crate::device::{kernels, tuning};
use crate::ops::number::{cast, difference, is_double};
use crate::ops::reduce::moments::{Variance, exponent_for};
use crate::ops::scaled::power_of_two;
use crate::{ArrayRef, DeviceVector, Layout, Number, PitchedRef, Result};

/// For runs of the array's own rows, in order.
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
        let (rows, shape, width) = (array.on_host(), runs.shape.on_host(), array.width());
        let plain = squares(array, runs, 0)?;
        let plain = plain.on_host().row(0);
        let exponent_of =
            |run: usize, column: usize| match is_double::<T>() && shape.length_of(run) > 0 {
                true => exponent_for(
                    plain[run * width + column],
                    cast(rows.row(shape.begin_of(run))[column]),
                ),
                false => 0,
            };
        let mut exponents = Vec::new();
        for exponent in (0..plain.len()).map(|at| exponent_of(at / width, at % width)) {
            if exponents.contains(&exponent) {
                continue;
            }
            exponents.push(exponent);
            let again = (exponent != 0).then(|| squares(array, runs, exponent)).transpose()?;
            let squares = again.as_ref().map_or(plain, |again| again.on_host().row(0));
            out.on_host_mut().for_each_piece(|run, columns, piece| {
                let count = shape.length_of(run) as f64;
                for (column, slot) in zip(columns, piece) {
                    if exponent_of(run, column) == exponent {
                        *slot = cast(self.of(squares[run * width + column], count, exponent));
                    }
                }
            });
        }
        Ok(None)
    }
}

/// For each column of each run, the squared deviations from its mean, with the values over two to
/// the power of `exponent`. They are taken from its first row, so that a large mean costs no precision.
fn squares<T: Number>(
    array: &PitchedRef<T>,
    runs: &Runs,
    exponent: i64,
) -> Result<DeviceVector<f64>> {
    let (rows, shape, scale) = (array.on_host(), runs.shape.on_host(), power_of_two(-exponent));
    let gap = |value: T, cell: Cell| {
        let pivot = rows.row(shape.begin_of(cell.run))[cell.column];
        match is_double::<T>() {
            true => cast::<T, f64>(value) * scale - cast::<T, f64>(pivot) * scale,
            false => difference(value, pivot),
        }
    };
    let (count, width) = (shape.rows(), array.width());
    let zeros = || DeviceVector::<f64>::zeros(array.device(), count * width);
    let (mut means, mut squares) = (zeros()?, zeros()?);
    cpu::pool(
        array,
        runs,
        cpu::sum(gap),
        &mut means.as_pitched_mut(count, width, width)?,
        |sum, place, mean| *mean = sum / place.length as f64,
    );
    let means = means.on_host().row(0);
    let square =
        |value, cell: Cell| (gap(value, cell) - means[cell.run * width + cell.column]).powi(2);
    cpu::pool(
        array,
        runs,
        cpu::sum(square),
        &mut squares.as_pitched_mut(count, width, width)?,
        |sum, _, slot| *slot = sum,
    );
    Ok(squares)
}
