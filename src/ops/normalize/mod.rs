//! Operations that rescale each row by its own totals. The twins of `kernels/normalize/normalize.cu`.

mod cuda;

use std::iter::zip;

use super::number::{cast, is_double};
use super::reduce::Reduction;
use super::reduce::cpu::fold_row;
use super::reduce::moments::{Exponentials, LogSumExp, Norm, Variance};
use super::scaled::{Scaled, power_of_two};
use crate::device::kernels;
use crate::rows::for_each_chunk;
use crate::{ArrayRef, DeviceArray, Float, Layout, Result};

/// A row that holds a NaN or plus infinity comes out all NaN. Halves are computed in `f32`.
impl<T: Float, L: Layout> ArrayRef<T, L> {
    /// The exponentials of each row, scaled to add up to one. Large values do not overflow. Minus
    /// infinity gives zero, unless the row has nothing else: that gives NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![800f32, 800.0], vec![-3.0]])?;
    /// approx::assert_abs_diff_eq!(rows.row_softmax()?.to_vec()?[..], [0.5, 0.5, 1.0], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_softmax(&self) -> Result<DeviceArray<T, L>> {
        self.normalize((kernels::normalize::softmax, 0), LogSumExp, |row, _| {
            let scale = 1.0 / finite_sum(row);
            move |value| (value - row.greatest).exp() * scale
        })
    }

    /// The logarithm of [`row_softmax`](Self::row_softmax), which stays finite where that is zero.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[0f32, -500.0]])?;
    /// approx::assert_abs_diff_eq!(rows.row_log_softmax()?.to_vec()?[..], [0.0, -500.0], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_log_softmax(&self) -> Result<DeviceArray<T, L>> {
        self.normalize((kernels::normalize::softmax, 1), LogSumExp, |row, _| {
            let shift = finite_sum(row).ln();
            move |value| value - row.greatest - shift
        })
    }

    /// Each row over the sum of its magnitudes. A row of zeros stays so.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[1f32, -3.0], [0.0, 0.0]])?;
    /// approx::assert_abs_diff_eq!(rows.row_normalize_l1()?.to_vec()?[..], [0.25, -0.75, 0.0, 0.0], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_normalize_l1(&self) -> Result<DeviceArray<T, L>> {
        self.unit_norm(Norm::L1)
    }

    /// Each row over its Euclidean length. A row of zeros stays so.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[3f32, -4.0]])?;
    /// approx::assert_abs_diff_eq!(rows.row_normalize_l2()?.to_vec()?[..], [0.6, -0.8], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_normalize_l2(&self) -> Result<DeviceArray<T, L>> {
        self.unit_norm(Norm::L2)
    }

    /// Each row less its mean, over its standard deviation as a population. A row of equal values
    /// gives zeros.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [[1f32, 5.0], [7.0, 7.0]])?;
    /// approx::assert_abs_diff_eq!(rows.row_standardize()?.to_vec()?[..], [-1.0, 1.0, 0.0, 0.0], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_standardize(&self) -> Result<DeviceArray<T, L>> {
        let population = Variance { ddof: 0, root: true };
        self.normalize((kernels::normalize::standardize, 0), population, |plain, values| {
            let (row, exponent) = population.deviations(plain, values);
            let (scale, pivot) = (scale_for::<T>(exponent), cast::<T, f64>(row.pivot));
            let deviation = divisor((row.squares / row.count).sqrt());
            move |value| (scale(value) - pivot - row.mean) / deviation
        })
    }

    fn unit_norm(&self, norm: Norm) -> Result<DeviceArray<T, L>> {
        self.normalize((kernels::normalize::unit_norm, norm as u64), norm, |sum, values| {
            // At the norm's own scale, no value vanishes unless its result does.
            let norm = norm.of(sum, values);
            let own = if norm.exponent == 0 { 0 } else { norm.normalized().exponent };
            let exponent = own.clamp(-1022, 1022);
            let size = Scaled { exponent: norm.exponent - exponent, ..norm }.to_f64();
            let (scale, size) = (scale_for::<T>(exponent), divisor(size));
            move |value| scale(value) / size
        })
    }

    /// On the CPU, `rescale` makes of a row and its state the function to apply to its values.
    fn normalize<R: Reduction<T>, F: Fn(f64) -> f64 + Sync>(
        &self,
        kernel: cuda::Launch,
        reduction: R,
        rescale: impl Fn(R::State, &[T]) -> F + Sync,
    ) -> Result<DeviceArray<T, L>> {
        const PIECE: usize = 1 << 15;
        let mut out = self.allocate_like()?;
        if let Some(gpu) = self.device().gpu() {
            return cuda::normalize(gpu, kernel, self, &mut out).map(|()| out);
        }
        let rows = self.on_host();
        out.on_host_mut().for_each_row(|row, out| {
            let values = rows.row(row);
            let apply = rescale(fold_row(&reduction, values), values);
            for_each_chunk(out, PIECE, &|first, out| {
                zip(out, &values[first..])
                    .for_each(|(slot, &value)| *slot = cast(apply(cast(value))));
            });
        });
        Ok(out)
    }
}

/// Takes values to the scale of a state with this exponent.
fn scale_for<T: Float>(exponent: i64) -> impl Fn(f64) -> f64 + Sync {
    let scale = power_of_two(-exponent);
    move |value| if is_double::<T>() { value * scale } else { value }
}

fn finite_sum(row: Exponentials) -> f64 {
    if row.sum.is_finite() { row.sum } else { f64::NAN }
}

/// What to divide by, so that a row with no spread stays zeros and one with an infinity is all NaN.
fn divisor(size: f64) -> f64 {
    match size {
        0.0 => 1.0,
        f64::INFINITY => f64::NAN,
        _ => size,
    }
}
