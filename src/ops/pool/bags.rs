//! Pooling the rows that lists name.

use super::Runs;
use super::pools::{Extreme, Mean};
use crate::ops::listed::Listed;
use crate::ops::totals::checked;
use crate::{Index, Number, PitchedDeviceArray, PitchedRef, RaggedRef, Result};

/// Embedding bags: pooling in which each row of `bags` holds the numbers of the rows to take, in any
/// order and with repeats. Each waits once to check them, unless they are
/// [`CheckedIndices`](crate::CheckedIndices), and fails with
/// [`BagOutOfRange`](crate::Error::BagOutOfRange) or
/// [`DeviceMismatch`](crate::Error::DeviceMismatch). [`bags`](Self::bags) adds weights and padding.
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
        self.pooled_sums(&self.members(bags, "`bag_sum`")?, checked!("bag_sum"))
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
        self.pool(Mean, &self.members(bags, "`bag_mean`")?)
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
        self.pool(Extreme::<false>, &self.members(bags, "`bag_min`")?)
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
        self.pool(Extreme::<true>, &self.members(bags, "`bag_max`")?)
    }

    pub(in crate::ops) fn members<'a>(
        &self,
        bags: &'a RaggedRef<impl Index>,
        call: &'static str,
    ) -> Result<Runs<'a>> {
        self.device().expect_same(bags.device())?;
        Listed::new(bags).expect_bags_of(self.rows(), None, call)?;
        Ok(Runs { shape: bags.shape().clone(), members: Some(Listed::new(bags)) })
    }
}
