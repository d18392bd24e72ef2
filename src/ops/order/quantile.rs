//! Medians and quantiles. The twin of `kernels/order/quantile.cu`.

use super::{Codec, Order, cuda};
use crate::device::tuning::THREADS;
use crate::device::{Buffer, Grid, kernels};
use crate::ops::number::{cast, in_two_parts, is_nan, whole};
use crate::rows::Shape;
use crate::{
    ArrayRef, DeviceVector, Error, Layout, Number, PitchedDeviceArray, PitchedRef, Result,
};

/// Each interpolates in `f64`. A GPU selects from long rows, and otherwise a copy is sorted. A row that is empty or holds a NaN
/// gives NaN.
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// The middle value of each row, or the mean of the middle two.
    ///
    /// ```
    /// # use serrate::*;
    /// let ages = RaggedDeviceArray::from_rows(&Device::best()?, [vec![9, 1, 4], vec![2, 3]])?;
    /// assert_eq!(ages.row_median()?.to_vec()?, [4.0, 2.5]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_median(&self) -> Result<DeviceVector<T::Real>> {
        self.row_quantile(0.5)
    }

    /// The value at position `quantile * (length - 1)` of each sorted row, interpolated linearly.
    ///
    /// ```
    /// # use serrate::*;
    /// let delays = DeviceVector::from_slice(&Device::best()?, &[30.0, 10.0, 20.0])?;
    /// assert_eq!(delays.row_quantile(0.75)?.to_vec()?, [25.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadQuantile`] unless it is from 0 to 1.
    pub fn row_quantile(&self, quantile: f64) -> Result<DeviceVector<T::Real>> {
        let mut out = DeviceVector::allocate(self.device(), Shape::flat(self.rows()))?;
        self.write_quantiles(&[quantile], &mut *out.as_pitched_mut(self.rows(), 1, 1)?)?;
        Ok(out)
    }

    /// As [`row_quantile`](Self::row_quantile), with a column for each quantile and only one sort.
    ///
    /// ```
    /// # use serrate::*;
    /// let delays = DeviceVector::from_slice(&Device::best()?, &[30.0, 10.0, 20.0])?;
    /// assert_eq!(delays.row_quantiles(&[0.0, 0.25, 1.0])?.to_rows()?, [[10.0, 15.0, 30.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadQuantile`] unless each is from 0 to 1.
    pub fn row_quantiles(&self, quantiles: &[f64]) -> Result<PitchedDeviceArray<T::Real>> {
        let shape = Shape::Uniform { rows: self.rows(), width: quantiles.len() };
        let mut out = PitchedDeviceArray::allocate(self.device(), shape)?;
        self.write_quantiles(quantiles, &mut out)?;
        Ok(out)
    }

    /// `out` has as many rows on the same device, and a column for each quantile.
    fn write_quantiles(&self, quantiles: &[f64], out: &mut PitchedRef<T::Real>) -> Result<()> {
        if let Some(bad) = quantiles.iter().find(|quantile| !(0.0..=1.0).contains(*quantile)) {
            return Err(Error::BadQuantile { quantile: bad.to_string() });
        }
        let Some(gpu) = self.device().gpu() else {
            let sorted = self.row_sort(Order::Ascending)?;
            let sorted = sorted.on_host();
            out.on_host_mut().for_each_row(|row, results| {
                for (result, &quantile) in results.iter_mut().zip(quantiles) {
                    *result = cast(quantile_of(sorted.row(row), quantile));
                }
            });
            return Ok(());
        };
        let (rows, codec) = (self.placement(), Codec::new::<T>(Order::Ascending));
        let is_sorted = !cuda::suits_picking(self.shape(), quantiles.len());
        let sorted = is_sorted.then(|| cuda::sorted_copy(gpu, rows, codec)).transpose()?;
        let kernel = kernels::quantile::quantile.of(T::DTYPE);
        let (sorted, out) = (
            sorted.as_ref().map(|sorted| sorted.rows.raw()).unwrap_or_default(),
            out.placement().raw(),
        );
        for (column, &quantile) in quantiles.iter().enumerate() {
            let picked =
                (!is_sorted).then(|| cuda::pick(gpu, rows, codec, quantile)).transpose()?;
            let picked = picked.as_ref().map_or(0, Buffer::address);
            let arguments =
                (self.shape().raw(), sorted, picked, quantile, out, quantiles.len(), column);
            // SAFETY: the kernel takes these arguments, and writes one of the columns of `out`.
            unsafe { gpu.launch(kernel, Grid::striding(self.rows(), THREADS), arguments)? };
        }
        Ok(())
    }
}

fn quantile_of<T: Number>(sorted: &[T], quantile: f64) -> f64 {
    if sorted.last().is_none_or(|&greatest| is_nan(greatest)) {
        return f64::NAN;
    }
    let last = sorted.len() - 1;
    let place = quantile * last as f64;
    let [low, high] = [0, 1].map(|next| sorted[last.min(place as usize + next)]);
    if place.fract() == 0.0 || low == high { cast(low) } else { between(low, high, place.fract()) }
}

fn between<T: Number>(low: T, high: T, fraction: f64) -> f64 {
    if !T::DTYPE.is_float() {
        // Nothing rounds before it can cancel.
        let (gap, low) = (in_two_parts(whole(high) - whole(low)), in_two_parts(whole(low)));
        return gap.0.mul_add(fraction, low.0) + gap.1.mul_add(fraction, low.1);
    }
    let (low, high): (f64, f64) = (cast(low), cast(high));
    let gap = high - low;
    if gap.is_finite() { low + gap * fraction } else { low * (1.0 - fraction) + high * fraction }
}
