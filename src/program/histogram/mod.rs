//! Histograms, of a program's values or of an array's.

mod any;
mod bins;
mod filling;
mod plain;
mod weights;

use std::marker::PhantomData;

pub use self::any::AnyHistogram;
pub use self::bins::Bins;
use self::bins::EXTRA_SLOTS;
pub(super) use self::filling::Entries;
pub use self::filling::{Axes, Filling, HistogramEntry, Weighted};
use crate::device::host_collect;
use crate::{Device, Number, Result, VectorRef, VectorViewMut};

/// What fell in each bin along one or two axes: counts as `u64`, or sums of weights as `f32` or `f64`.
/// It stays on its device until [`totals`](Self::totals).
///
/// Weights are added exactly and rounded once, so sums have the same bits on every run and device,
/// however the entries were cut into batches. That holds for up to 2^39 entries in a bin.
///
/// ```
/// # use serrate::*;
/// let (device, bins) = (Device::best()?, Bins::uniform(2, 0.0..10.0)?);
/// let mut all = Histogram::<u64>::new(&device, &bins)?;
/// for batch in [[1.0, 5.0, 7.5], [10.0, -0.5, f32::NAN]] {
///     all.add_in_place(&DeviceVector::from_slice(&device, &batch)?.histogram(&bins)?)?;
/// }
/// assert_eq!(all.totals()?, Binned { bins: vec![1, 2], underflow: 1, overflow: 1, nan: 1 });
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Histogram<T, const AXES: usize = 1> {
    any: AnyHistogram,
    marker: PhantomData<T>,
}

/// Something for each bin of an axis, and for the entries that fell in none.
#[derive(Clone, Debug, PartialEq)]
pub struct Binned<T> {
    /// In the order of their edges.
    pub bins: Vec<T>,
    /// Below the first edge.
    pub underflow: T,
    /// On the last edge or above it.
    pub overflow: T,
    /// Not a number.
    pub nan: T,
}

impl<T> Binned<T> {
    fn from_slots(mut bins: Vec<T>) -> Self {
        let [nan, overflow] = [(); 2].map(|()| bins.pop().expect("these have slots"));
        Self { underflow: bins.remove(0), bins, overflow, nan }
    }
}

impl<T: Number, const AXES: usize> Histogram<T, AXES> {
    /// One with no entries.
    pub fn new(device: &Device, axes: impl Axes<AXES>) -> Result<Self> {
        const {
            assert!(
                size_of::<T>() >= 4
                    && (T::DTYPE.is_float() || matches!(T::DTYPE, crate::DType::U64)),
                "a histogram holds `u64`, `f32` or `f64`"
            )
        };
        Ok(Self {
            any: AnyHistogram::new(device, axes.to_bins().into(), T::DTYPE)?,
            marker: PhantomData,
        })
    }

    /// The bins along each axis.
    pub fn axes(&self) -> &[Bins; AXES] {
        self.any.axes().try_into().expect("it has that many")
    }

    /// Adds the entries of another. One from another device comes through the host, which waits.
    ///
    /// # Errors
    /// [`BadBins`](crate::Error::BadBins) unless the two have the same bins.
    pub fn add_in_place(&mut self, other: &Self) -> Result<()> {
        self.any.add_in_place(&other.any)
    }

    /// Its state, for a [`Graph`](crate::Graph) or a [`Pipeline`](crate::Pipeline) to pass on. Adding
    /// that to the [`tallies_mut`](Self::tallies_mut) of one with the same bins adds the histograms.
    /// The words' meaning may change between releases, so do not store them.
    pub fn tallies(&self) -> &VectorRef<u64> {
        &self.any.tallies
    }

    /// The same, to write.
    pub fn tallies_mut(&mut self) -> VectorViewMut<'_, u64> {
        self.any.tallies.view_mut()
    }
}

impl<T: Number> Histogram<T> {
    /// Downloads what each bin has. Waits.
    pub fn totals(&self) -> Result<Binned<T>> {
        self.any.cell_totals().map(Binned::from_slots)
    }
}

impl<T: Number> Histogram<T, 2> {
    /// Downloads what each bin has, as `totals.bins[x].bins[y]`. Waits.
    pub fn totals(&self) -> Result<Binned<Binned<T>>> {
        let totals = self.any.cell_totals()?;
        let line =
            |slots: &[T]| host_collect(slots.iter().copied().map(Ok)).map(Binned::from_slots);
        host_collect(totals.chunks(self.axes()[1].count() + EXTRA_SLOTS).map(line))
            .map(Binned::from_slots)
    }
}
