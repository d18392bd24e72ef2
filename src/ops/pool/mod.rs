//! Reductions down the columns of a pitched array: over runs of its rows, over bags of them, or over
//! them all.

mod cpu;
mod cuda;
mod pools;
mod variance;

use cuda::Kernels;
use pools::{ExactSum, Extreme, Mean, Sum};

use super::listed::{Listed, first_not_below};
use super::locate::locate;
use super::reduce::moments::Variance;
use super::totals::{OnOverflow, Total, checked, overflow};
use crate::error::expect_count;
use crate::rows::Shape;
use crate::{
    ArrayRef, DeviceArray, DeviceVector, Element, Error, Index, Layout, Lengths, Number, Offsets,
    PitchedDeviceArray, PitchedRef, RaggedRef, Result,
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
    shape: Shape,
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

    pub(super) fn runs(&self, lengths: &(impl Lengths + ?Sized)) -> Result<Runs<'static>> {
        let offsets = Offsets::from_lengths(self.device(), lengths)?;
        expect_count!(RowCount, offsets.elements(), self.rows())?;
        Ok(Runs { shape: Shape::Ragged(offsets), members: None })
    }
}

/// Embedding bags: pooling in which each row of `bags` holds the numbers of the rows to take, in any
/// order and with repeats. Each waits once, to check them, and fails with
/// [`BagOutOfRange`](crate::Error::BagOutOfRange) or
/// [`DeviceMismatch`](crate::Error::DeviceMismatch).
impl<T: Number> PitchedRef<T> {
    /// Adds up the rows that each bag names. An empty bag gives zeros.
    ///
    /// ```
    /// # use serrate::*;
    /// let words = PitchedDeviceArray::from_slice(&Device::best()?, &[1u8, 2, 30, 40], 2, 2)?;
    /// let bags = RaggedDeviceArray::from_rows(words.device(), [vec![1, 0, 1], vec![]])?;
    /// assert_eq!(words.bag_sum(&bags)?.to_rows()?, [[61, 82], [0, 0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn bag_sum(&self, bags: &RaggedRef<impl Index>) -> Result<PitchedDeviceArray<T::Total>> {
        self.pooled_sums(&self.bags(bags, "`bag_sum`")?, checked!("bag_sum"))
    }

    /// The mean of the rows that each bag names. An empty bag gives NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let words = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 30, 40], 2, 2)?;
    /// let bags = RaggedDeviceArray::from_rows(words.device(), [vec![1, 0]])?;
    /// assert_eq!(words.bag_mean(&bags)?.to_rows()?, [[15.5, 21.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn bag_mean(&self, bags: &RaggedRef<impl Index>) -> Result<PitchedDeviceArray<T::Real>> {
        self.pool(Mean, &self.bags(bags, "`bag_mean`")?)
    }

    /// As [`pool_min`](Self::pool_min), over the rows that each bag names.
    ///
    /// ```
    /// # use serrate::*;
    /// let words = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 40, 30, 2], 2, 2)?;
    /// let bags = RaggedDeviceArray::from_rows(words.device(), [vec![1, 0]])?;
    /// assert_eq!(words.bag_min(&bags)?.to_rows()?, [[1, 2]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn bag_min(&self, bags: &RaggedRef<impl Index>) -> Result<PitchedDeviceArray<T>> {
        self.pool(Extreme::<false>, &self.bags(bags, "`bag_min`")?)
    }

    /// As [`pool_max`](Self::pool_max), over the rows that each bag names.
    ///
    /// ```
    /// # use serrate::*;
    /// let words = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 40, 30, 2], 2, 2)?;
    /// let bags = RaggedDeviceArray::from_rows(words.device(), [vec![1, 0]])?;
    /// assert_eq!(words.bag_max(&bags)?.to_rows()?, [[30, 40]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn bag_max(&self, bags: &RaggedRef<impl Index>) -> Result<PitchedDeviceArray<T>> {
        self.pool(Extreme::<true>, &self.bags(bags, "`bag_max`")?)
    }

    pub(super) fn bags<'a>(
        &self,
        bags: &'a RaggedRef<impl Index>,
        call: &'static str,
    ) -> Result<Runs<'a>> {
        self.device().refuse_in_graph(call)?;
        self.device().expect_same(bags.device())?;
        if let Some(entry) = first_not_below(bags, self.rows())? {
            let (bag, position) = locate(bags.shape(), entry)?;
            let row = bags.read_element(bag, position)?.widen();
            return Err(Error::BagOutOfRange { bag, row, rows: self.rows() });
        }
        Ok(Runs { shape: bags.shape().clone(), members: Some(Listed::new(bags)) })
    }
}

/// Column reductions pool all the rows as one run. Only a sum of integers that could overflow waits.
impl<T: Number> PitchedRef<T> {
    /// Adds up each column. With no rows that gives zeros.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1u8, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_sum()?.to_vec()?, [4, 12]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_sum(&self) -> Result<DeviceVector<T::Total>> {
        self.pooled_sums(&self.one_run(), checked!("column_sum"))
    }

    /// The mean of each column. With no rows that is NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_mean()?.to_vec()?, [2.0, 6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_mean(&self) -> Result<DeviceVector<T::Real>> {
        self.pool(Mean, &self.one_run())
    }

    /// The variance of each column: its squared distances from its mean, over `rows - ddof`. It is
    /// NaN unless that is positive. It works in `f64`.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_var(0)?.to_vec()?, [1.0, 4.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_var(&self, ddof: u32) -> Result<DeviceVector<T::Real>> {
        self.pool(Variance { ddof, root: false }, &self.one_run())
    }

    /// The standard deviation of each column: the square root of [`column_var`](Self::column_var).
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_std(0)?.to_vec()?, [1.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_std(&self, ddof: u32) -> Result<DeviceVector<T::Real>> {
        self.pool(Variance { ddof, root: true }, &self.one_run())
    }

    /// The least of each column. With no rows that is the type's greatest value.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_min()?.to_vec()?, [1, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_min(&self) -> Result<DeviceVector<T>> {
        self.pool(Extreme::<false>, &self.one_run())
    }

    /// The greatest of each column. With no rows that is the type's least value.
    ///
    /// ```
    /// # use serrate::*;
    /// let table = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 8, 3, 4], 2, 2)?;
    /// assert_eq!(table.column_max()?.to_vec()?, [3, 8]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn column_max(&self) -> Result<DeviceVector<T>> {
        self.pool(Extreme::<true>, &self.one_run())
    }

    pub(super) fn one_run(&self) -> Runs<'static> {
        Runs { shape: Shape::flat(self.rows()), members: None }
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
