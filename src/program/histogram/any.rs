//! A histogram whose type and number of axes are known at run time.

use super::weights::Format;
use super::{Bins, EXTRA_SLOTS};
use crate::device::host_collect;
use crate::error::checked_size;
use crate::ops::cast;
use crate::{DType, Device, DeviceVector, Error, Number, Result};

/// A [`Histogram`](crate::Histogram) whose type and number of axes are known at run time.
#[derive(Debug)]
pub struct AnyHistogram {
    axes: Vec<Bins>,
    dtype: DType,
    /// The first word of every cell, then the second of every cell, and so on.
    pub(super) tallies: DeviceVector<u64>,
}

impl AnyHistogram {
    /// The type is `u64`, `f32` or `f64`.
    pub(super) fn new(device: &Device, axes: Vec<Bins>, dtype: DType) -> Result<Self> {
        let words = checked_size(cells(&axes), Format::of(dtype).map_or(1, Format::words))?;
        Ok(Self { axes, dtype, tallies: DeviceVector::zeros(device, words)? })
    }

    /// The bins along each axis.
    pub fn axes(&self) -> &[Bins] {
        &self.axes
    }

    /// `u64` for counts, and `f32` or `f64` for sums of weights.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.tallies.device()
    }

    /// A copy on any device.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        Ok(Self {
            axes: self.axes.clone(),
            dtype: self.dtype,
            tallies: self.tallies.to_device(device)?,
        })
    }

    /// As [`Histogram::add_in_place`](crate::Histogram::add_in_place).
    ///
    /// # Errors
    /// [`Error::BadBins`] or [`Error::ItemType`], unless the two have the same bins and type.
    pub fn add_in_place(&mut self, other: &Self) -> Result<()> {
        if self.axes != other.axes {
            return Err(Error::BadBins {
                reason: "two histograms that are added must have the same ones",
            });
        }
        if self.dtype != other.dtype {
            return Err(Error::ItemType {
                expected: self.dtype.to_string(),
                found: other.dtype.to_string(),
            });
        }
        let more = other.tallies.to_device(self.tallies.device())?;
        self.tallies.add_in_place(&more)
    }

    /// Downloads every cell, cast to `T`. Along each axis come the underflow, the bins, the overflow and
    /// NaN, and the last axis changes fastest. Waits.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn cell_totals<T: Number>(&self) -> Result<Vec<T>> {
        let (tallies, cells) = (self.tallies.to_vec()?, cells(&self.axes));
        let total = |cell: usize| match Format::of(self.dtype) {
            Some(format) => cast(
                format
                    .sum(&tallies[cell..].iter().step_by(cells).copied().collect::<Vec<_>>())
                    .to_f64(),
            ),
            None => cast(tallies[cell]),
        };
        host_collect((0..cells).map(|cell| Ok(total(cell))))
    }
}

pub fn cells(axes: &[Bins]) -> usize {
    axes.iter().map(|bins| bins.count() + EXTRA_SLOTS).product()
}
