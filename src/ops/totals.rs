//! Totals of integers are exact or an error, unless they are asked to wrap.

use super::number::whole;
use crate::{
    ArrayLike, ArrayRef, DeviceArray, DeviceVector, Error, Index, Layout, Lengths, Number, Pitched,
    PitchedDeviceArray, RaggedRef, Result,
};

/// What to do about a total that passes 64 bits.
#[derive(Clone, Copy)]
pub enum OnOverflow {
    /// With what a graph is to say of the call.
    Fail(&'static str),
    Wrap,
}

macro_rules! checked {
    ($call:literal) => {
        $crate::ops::totals::OnOverflow::Fail(concat!(
            "`",
            $call,
            "` that may overflow and is not `wrapping()`"
        ))
    };
}
pub(super) use checked;

/// What is made of a number of values.
#[derive(Clone, Copy)]
pub enum Total {
    Sum,
    Product,
    Dot,
}

impl OnOverflow {
    /// Whether a total of up to `longest` of an array's values has to be checked, which waits.
    pub fn must_check<T: Number>(
        self,
        array: &ArrayRef<T, impl Layout>,
        total: Total,
        longest: usize,
    ) -> Result<bool> {
        match self {
            Self::Fail(call) if !T::DTYPE.is_float() && total.can_overflow::<T>(longest) => {
                array.device().refuse_in_graph(call).map(|()| true)
            }
            _ => Ok(false),
        }
    }
}

impl Total {
    pub fn can_overflow<T: Number>(self, length: usize) -> bool {
        let times = |[a, b]: [i128; 2], [c, d]: [i128; 2]| {
            let corners = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.saturating_mul(y));
            [
                corners.into_iter().fold(i128::MAX, i128::min),
                corners.into_iter().fold(i128::MIN, i128::max),
            ]
        };
        let (values, count) = ([T::min_value(), T::max_value()].map(whole), [length as i128; 2]);
        let extremes = match self {
            Self::Sum => times(values, count),
            Self::Dot => times(times(values, values), count),
            Self::Product => (0..length.min(64)).fold([1, 1], |product, _| times(product, values)),
        };
        !extremes.into_iter().all(fits::<T>)
    }
}

/// Whether it is a `T::Total`.
#[inline]
pub fn fits<T: Number>(total: i128) -> bool {
    if T::DTYPE.is_signed() { i64::try_from(total).is_ok() } else { u64::try_from(total).is_ok() }
}

/// The sum of some values on the host, unless they are integers whose own type cannot hold it.
#[cfg(feature = "sprs")]
pub fn sum_in_own_type<T: Number>(values: impl Iterator<Item = T> + Clone) -> Option<T> {
    use super::{number::cast, scaled::Scaled};

    if T::DTYPE.is_float() {
        let scaled = |scale| values.clone().map(|value| cast::<T, f64>(value) * scale).sum();
        return Some(cast(Scaled::sum(scaled).to_f64()));
    }
    let sum: i128 = values.map(whole).sum();
    Some(cast(sum as u64)).filter(|&narrowed| whole::<T>(narrowed) == sum)
}

pub fn overflow<T: Number>(row: usize, column: Option<usize>) -> Error {
    Error::Overflow { row, column, dtype: T::Total::DTYPE.name() }
}

/// An array whose totals wrap at 64 bits, from [`ArrayRef::wrapping`]. Each method is the array's own,
/// but neither checks for an overflow nor waits to. Floats give what they always do.
#[derive(Debug)]
pub struct WrappingTotals<'a, T: Number, L: Layout>(&'a ArrayRef<T, L>);

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Gives sums, products and dots that wrap, as hashes need. They never wait to look for an
    /// [`Overflow`](Error::Overflow), so a [`Graph`](crate::Graph) can hold them.
    ///
    /// ```
    /// # use serrate::*;
    /// let hashes = RaggedDeviceArray::from_rows(&Device::best()?, [[u64::MAX, 3]])?;
    /// assert!(matches!(hashes.row_sum(), Err(Error::Overflow { row: 0, .. })));
    /// assert_eq!(hashes.wrapping().row_sum()?.to_vec()?, [2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn wrapping(&self) -> WrappingTotals<'_, T, L> {
        WrappingTotals(self)
    }
}

impl<T: Number, L: Layout> WrappingTotals<'_, T, L> {
    /// As [`ArrayRef::row_sum`].
    pub fn row_sum(&self) -> Result<DeviceVector<T::Total>> {
        self.0.sums(OnOverflow::Wrap)
    }

    /// As [`ArrayRef::row_product`].
    pub fn row_product(&self) -> Result<DeviceVector<T::Total>> {
        self.0.products(OnOverflow::Wrap)
    }

    /// As [`ArrayRef::row_dot`].
    pub fn row_dot<M: Layout>(
        &self,
        other: &(impl ArrayLike<T, M> + ?Sized),
    ) -> Result<DeviceVector<T::Total>> {
        self.0.dots(&*other.on(self.0.device())?, OnOverflow::Wrap)
    }

    /// As [`ArrayRef::row_cumsum`].
    pub fn row_cumsum(&self) -> Result<DeviceArray<T::Total, L>> {
        self.0.running_sums(false, OnOverflow::Wrap)
    }

    /// As [`ArrayRef::row_cumsum_exclusive`].
    pub fn row_cumsum_exclusive(&self) -> Result<DeviceArray<T::Total, L>> {
        self.0.running_sums(true, OnOverflow::Wrap)
    }

    /// As [`ArrayRef::row_cumprod`].
    pub fn row_cumprod(&self) -> Result<DeviceArray<T::Total, L>> {
        self.0.running_products(OnOverflow::Wrap)
    }
}

impl<T: Number> WrappingTotals<'_, T, Pitched> {
    /// As [`ArrayRef::pool_sum`].
    pub fn pool_sum(
        &self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<PitchedDeviceArray<T::Total>> {
        self.0.pooled_sums(&self.0.runs(lengths)?, OnOverflow::Wrap)
    }

    /// As [`ArrayRef::bag_sum`]. It still waits to check the bags.
    pub fn bag_sum(&self, bags: &RaggedRef<impl Index>) -> Result<PitchedDeviceArray<T::Total>> {
        self.0.pooled_sums(&self.0.members(bags, "`bag_sum`")?, OnOverflow::Wrap)
    }

    /// As [`ArrayRef::column_sum`].
    pub fn column_sum(&self) -> Result<DeviceVector<T::Total>> {
        self.0.pooled_sums(&self.0.one_run(), OnOverflow::Wrap)
    }
}
