//! Reductions down the columns of a pitched array: over runs of its rows, over bags of them, or over
//! them all.

mod bags;
mod columns;
mod cpu;
mod cuda;
mod pools;
mod variance;

use cuda::Kernels;
pub(super) use pools::first_extreme;
use pools::{ArgExtreme, ExactSum, Extreme, Mean, Sum};

use super::listed::Listed;
use super::reduce::moments::Variance;
use super::totals::{OnOverflow, Total, checked, overflow};
use crate::error::expect_count;
use crate::rows::Shape;
use crate::{
    ArrayRef, DeviceArray, Element, Layout, Lengths, Number, Offsets, PitchedDeviceArray,
    PitchedRef, Position, Result,
};

/// One reduction: its kernels, and its arithmetic for the CPU.
trait Pool<T: Element> {
    type Output: Element;

    fn kernels(&self) -> Kernels;

    /// Gives the first result, counted row after row, that is a total and does not fit.
    fn on_cpu(
        &self,
        array: &PitchedRef<T>,
        runs: &Runs,
        out: &mut ArrayRef<Self::Output, impl Layout>,
    ) -> Result<Option<usize>>;
}

/// Which rows go into each result.
pub struct Runs<'a> {
    /// A row for each result, and an element for each row that goes into it.
    pub shape: Shape,
    /// The checked numbers of those rows, unless they are the array's own in order.
    members: Option<Listed<'a>>,
}

/// Pooling gives a row for each run of neighbouring rows, whose `lengths` must add up to the number
/// of rows or it fails with [`RowCount`](crate::Error::RowCount). It waits unless given [`Offsets`],
/// and may fail as [`Offsets::from_lengths`] does.
///
/// Types, accuracy, overflow, NaN and empty runs are as for [`row_sum`](Self::row_sum) and its kin.
impl<T: Number> PitchedRef<T> {
    /// Adds up each run of rows. An empty run gives zeros.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1u8, 2, 3, 4, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_sum(&[2, 0, 1])?.to_rows()?, [[4, 6], [0, 0], [5, 6]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_sum(
        &self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<PitchedDeviceArray<T::Total>> {
        self.pooled_sums(&self.runs(lengths)?, checked!("pool_sum"))
    }

    /// The mean of each run of rows. An empty run gives NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 4, 4, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_mean(&[2, 1])?.to_rows()?, [[2.5, 3.0], [5.0, 6.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_mean(
        &self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<PitchedDeviceArray<T::Real>> {
        self.pool(Mean, &self.runs(lengths)?)
    }

    /// The least of each column in each run of rows. An empty run gives the type's greatest value.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 4, 3, 2, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_min(&[2, 1])?.to_rows()?, [[1, 2], [5, 6]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_min(&self, lengths: &(impl Lengths + ?Sized)) -> Result<PitchedDeviceArray<T>> {
        self.pool(Extreme::<false>, &self.runs(lengths)?)
    }

    /// The greatest of each column in each run of rows. An empty run gives the type's least value.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 4, 3, 2, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_max(&[2, 1])?.to_rows()?, [[3, 4], [5, 6]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_max(&self, lengths: &(impl Lengths + ?Sized)) -> Result<PitchedDeviceArray<T>> {
        self.pool(Extreme::<true>, &self.runs(lengths)?)
    }

    /// Where in its run each column's least value is: the first NaN, or else the first of equals.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 4, 3, 2, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_argmin(&[3, 0])?.to_options()?, [Some(0), Some(1), None, None]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_argmin(
        &self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<PitchedDeviceArray<Position>> {
        self.pool(ArgExtreme::<false>, &self.runs(lengths)?)
    }

    /// The same for the greatest.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 4, 3, 2, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_argmax(&[2, 1])?.to_options()?, [Some(1), Some(0), Some(0), Some(0)]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_argmax(
        &self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<PitchedDeviceArray<Position>> {
        self.pool(ArgExtreme::<true>, &self.runs(lengths)?)
    }

    /// The variance of each column in each run, over its length less `ddof`. It is NaN unless that
    /// is positive.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 4, 3, 2, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_var(&[2, 1], 0)?.to_rows()?, [[1.0, 1.0], [0.0, 0.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_var(
        &self,
        lengths: &(impl Lengths + ?Sized),
        ddof: u32,
    ) -> Result<PitchedDeviceArray<T::Real>> {
        self.pool(Variance { ddof, root: false }, &self.runs(lengths)?)
    }

    /// The square root of [`pool_var`](Self::pool_var).
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 5, 2, 5, 6], 3, 2)?;
    /// assert_eq!(tokens.pool_std(&[2, 1], 0)?.to_rows()?, [[2.0, 3.0], [0.0, 0.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pool_std(
        &self,
        lengths: &(impl Lengths + ?Sized),
        ddof: u32,
    ) -> Result<PitchedDeviceArray<T::Real>> {
        self.pool(Variance { ddof, root: true }, &self.runs(lengths)?)
    }

    pub(super) fn runs(&self, lengths: &(impl Lengths + ?Sized)) -> Result<Runs<'static>> {
        let offsets = Offsets::from_lengths(self.device(), lengths)?;
        expect_count!(RowCount, offsets.elements(), self.rows())?;
        Ok(Runs { shape: Shape::Ragged(offsets), members: None })
    }

    pub(super) fn pooled_sums<L: Layout>(
        &self,
        runs: &Runs,
        on_overflow: OnOverflow,
    ) -> Result<DeviceArray<T::Total, L>> {
        if on_overflow.must_check(self, Total::Sum, runs.shape.longest())? {
            return self.pool(ExactSum, runs);
        }
        self.pool(Sum, runs)
    }

    /// The result is pitched, or a vector if there is one run.
    fn pool<P: Pool<T>, L: Layout>(
        &self,
        pool: P,
        runs: &Runs,
    ) -> Result<DeviceArray<P::Output, L>> {
        let shape = Shape::Uniform { rows: runs.shape.rows(), width: self.width() };
        let mut out = DeviceArray::allocate(self.device(), shape)?;
        if out.elements() == 0 {
            return Ok(out);
        }
        let first_bad = match self.device().gpu() {
            // SAFETY: its kernels pool `T`s into `P::Output`s, and `out` is new and has their shape.
            Some(gpu) => unsafe {
                cuda::pool(gpu, pool.kernels(), self.placement(), runs, out.placement())?
            },
            None => pool.on_cpu(self, runs, &mut out)?,
        };
        let width = self.width();
        first_bad.map_or(Ok(out), |at| Err(overflow::<T>(at / width, Some(at % width))))
    }
}
