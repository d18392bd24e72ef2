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
    /// An empty histogram of `u64`, `f32` or `f64`.
    pub(super) fn new(device: &Device, axes: Vec<Bins>, dtype: DType) -> Result<Self> {
        let words = checked_size(cells(&axes), Format::of(dtype).map_or(1, Format::words))?;
        Ok(Self { axes, dtype, tallies: DeviceVector::zeros(device, words)? })
    }

    /// One with what [`to_stored`](Self::to_stored) gave, in this release or an earlier one. Waits.
    ///
    /// # Errors
    /// [`Error::BadBins`] or [`Error::ItemType`], unless the words could be those of such a histogram.
    pub fn from_stored(
        device: &Device,
        axes: &[Bins],
        dtype: DType,
        words: &[u64],
    ) -> Result<Self> {
        let bad = |reason| Err(Error::BadBins { reason });
        let words_per_cell = match (Format::of(dtype), dtype) {
            (Some(format), _) => format.words(),
            (None, DType::U64) => 1,
            _ => {
                let (expected, found) = ("u64, f32 or f64".into(), dtype.to_string());
                return Err(Error::ItemType { expected, found });
            }
        };
        if !(1..=2).contains(&axes.len()) {
            return bad("a histogram has them along one axis or two");
        }
        if words.len() != checked_size(cells(axes), words_per_cell)? {
            return bad("a stored histogram has another number of them than its contents");
        }
        Ok(Self { axes: axes.to_vec(), dtype, tallies: DeviceVector::from_slice(device, words)? })
    }

    /// Downloads its exact state, in a form that every later release reads. Waits.
    ///
    /// First comes one word for each of the [cells](Self::cell_totals), then a second for each, and so
    /// on. A count has one word. A sum has signed digits, 12 for `f32` and 89 for `f64`, of which the
    /// first counts the type's least value and each next one 2^24 times more. Three more words count
    /// its plus infinities, minus infinities and NaNs.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn to_stored(&self) -> Result<Vec<u64>> {
        // Should the tallies change their meaning, this and `from_stored` must convert.
        self.tallies.to_vec()
    }

    /// The memory that it takes on its device.
    pub fn memory_bytes(&self) -> usize {
        self.tallies.len() * size_of::<u64>()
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
