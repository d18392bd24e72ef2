//! Runs of vectors: the operations of a pitched array that take lengths, given a level's own.

use std::ops::Deref;

use super::{Inner, Nested};
use crate::{Element, Float, Number, PitchedDeviceArray, PitchedRef, Position, Result};

macro_rules! pooling {
    ($($name:ident($($ddof:ident)?) -> $result:ty;)*) => {$(
        #[doc = concat!("[`", stringify!($name), "`](PitchedRef::", stringify!($name), ") of each run.")]
        pub fn $name(&self $(, $ddof: u32)?) -> Result<PitchedDeviceArray<$result>> {
            self.inner.$name(&self.offsets $(, $ddof)?)
        }
    )*};
}

/// Runs of vectors. Only a sum of integers that could overflow waits.
///
/// ```
/// # use serrate::*;
/// let tokens = PitchedDeviceArray::from_slice(&Device::best()?, &[1f32, 4.0, 3.0, 2.0, 5.0, 6.0], 3, 2)?;
/// let sentences = Nested::from_lengths(tokens, &[2, 1])?;
/// let means = sentences.spread_rows(&sentences.pool_mean()?)?;
/// assert_eq!(sentences.inner().sub(means.inner())?.to_vec()?, [-1.0, 1.0, 1.0, -1.0, 0.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
impl<T: Number, A: Inner + Deref<Target = PitchedRef<T>>> Nested<A> {
    pooling! {
        pool_sum() -> T::Total;
        pool_mean() -> T::Real;
        pool_min() -> T;
        pool_max() -> T;
        pool_argmin() -> Position;
        pool_argmax() -> Position;
        pool_var(ddof) -> T::Real;
        pool_std(ddof) -> T::Real;
    }

    /// Runs like these, in which every vector is its run's row of `per_run`.
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount) or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn spread_rows<U: Element>(
        &self,
        per_run: &PitchedRef<U>,
    ) -> Result<Nested<PitchedDeviceArray<U>>> {
        Nested::from_lengths(per_run.repeat_rows(&self.offsets)?, &self.offsets)
    }
}

impl<T: Float, A: Inner + Deref<Target = PitchedRef<T>>> Nested<A> {
    /// [`run_softmax`](PitchedRef::run_softmax) down each run.
    pub fn run_softmax(&self) -> Result<Nested<PitchedDeviceArray<T>>> {
        Nested::from_lengths(self.inner.run_softmax(&self.offsets)?, &self.offsets)
    }

    /// [`run_log_softmax`](PitchedRef::run_log_softmax) down each run.
    pub fn run_log_softmax(&self) -> Result<Nested<PitchedDeviceArray<T>>> {
        Nested::from_lengths(self.inner.run_log_softmax(&self.offsets)?, &self.offsets)
    }
}
