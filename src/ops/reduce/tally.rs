//! Reductions that integers have exactly. The twins of `kernels/tally.cu`.

use std::iter::zip;

use num_traits::{One, Zero};

use super::cpu::fold_positions;
use super::lanes::{fold_in_lanes, position_of, sum_of};
use super::{Extreme, Launch, Reduction, cuda};
use crate::device::{Buffer, kernels};
use crate::ops::number::{cast, is_nan, reversal};
use crate::rows::Shape;
use crate::{ArrayLike, ArrayRef, DeviceVector, Layout, Number, Position, Result};

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Multiplies each row out. An empty row gives one. Integers widen to 64 bits, and wrap there.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![20u8, 30], vec![]])?;
    /// assert_eq!(rows.row_product()?.to_vec()?, [600, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_product(&self) -> Result<DeviceVector<T::Total>> {
        self.reduce(Product)
    }

    /// Where each row's first least value is, or its first NaN. An empty row has no position.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![4, 1, 1], vec![]])?;
    /// assert_eq!(rows.row_argmin()?.to_options()?, [Some(1), None]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_argmin(&self) -> Result<DeviceVector<Position>> {
        self.reduce(ArgExtreme::<false>)
    }

    /// Where each row's first greatest value is, or its first NaN. An empty row has no position.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![4, 9], vec![6], vec![]])?;
    /// assert_eq!(rows.row_argmax()?.to_options()?, [Some(1), Some(0), None]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_argmax(&self) -> Result<DeviceVector<Position>> {
        self.reduce(ArgExtreme::<true>)
    }

    /// How many of each row's values are not zero. A NaN counts.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![3, 0, -1], vec![0]])?;
    /// assert_eq!(rows.row_count_nonzero()?.to_vec()?, [2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_count_nonzero(&self) -> Result<DeviceVector<u64>> {
        self.reduce(Count)
    }

    /// A mask of the rows in which some value is not zero. An empty row gives 0.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![0, 7], vec![0], vec![]])?;
    /// assert_eq!(rows.row_any()?.to_vec()?, [1, 0, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_any(&self) -> Result<DeviceVector<u8>> {
        self.reduce(Quantifier { all: false })
    }

    /// A mask of the rows in which no value is zero. An empty row gives 1.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![0, 7], vec![3], vec![]])?;
    /// assert_eq!(rows.row_all()?.to_vec()?, [0, 1, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_all(&self) -> Result<DeviceVector<u8>> {
        self.reduce(Quantifier { all: true })
    }

    /// The dot product of each row with the same row of `other`. Integers widen to 64 bits first.
    /// Waits if the shapes must be compared: see [`Offsets::same_as`](crate::Offsets::same_as).
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![3u8, 40], vec![]])?;
    /// assert_eq!(rows.row_dot(&rows)?.to_vec()?, [1609, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn row_dot<M: Layout>(
        &self,
        other: &(impl ArrayLike<T, M> + ?Sized),
    ) -> Result<DeviceVector<T::Total>> {
        let other = &*other.on(self.device())?;
        self.expect_same_shape(other)?;
        if self.device().is_cuda() {
            let both = [self.placement().raw(), other.placement().raw()];
            let kernels = kernels::tally::row_dot.of(T::DTYPE);
            // Gaps between rows are skipped by the width, which only a uniform shape has.
            let shape =
                if let Shape::Ragged(_) = self.shape() { other.shape() } else { self.shape() };
            // SAFETY: the kernel reads two arrays of this shape, and gives totals.
            return unsafe { cuda::reduce(self.device(), kernels, shape, both, 0) };
        }
        let mut out = Buffer::new::<T::Total>(self.device(), self.rows())?;
        let (left, right) = (self.on_host(), other.on_host());
        left.shape().map_rows(out.on_host_mut::<T::Total>(), |row| {
            cast(dot(left.row(row), right.row(row)))
        });
        Ok(DeviceVector::from_buffer(out))
    }
}

fn dot<T: Number>(left: &[T], right: &[T]) -> T::Carry {
    let add = |sum: T::Carry, (&a, &b)| sum + cast::<T, T::Carry>(a) * cast(b);
    fold_positions(
        left.len(),
        |part| zip(&left[part.clone()], &right[part]).fold(Zero::zero(), add),
        |a, b| a + b,
    )
}

pub struct Product;

impl<T: Number> Reduction<T> for Product {
    type State = T::Carry;
    type Output = T::Total;

    fn kernel(&self) -> Launch {
        (kernels::tally::row_product, 0)
    }

    fn fold(&self, values: &[T]) -> T::Carry {
        fold_in_lanes(values, One::one(), cast, |a, b| a * b)
    }

    fn merge(&self, earlier: T::Carry, later: T::Carry) -> T::Carry {
        earlier * later
    }

    fn finish(&self, product: T::Carry, _: &[T]) -> T::Total {
        cast(product)
    }
}

struct ArgExtreme<const GREATEST: bool>;

/// The extreme of some values. Its exact position is sought only once, for the whole row.
#[derive(Clone, Copy)]
struct Found<T> {
    value: T,
    /// How many values come before the part that first has it.
    skipped: usize,
    among: usize,
}

impl<T: Number, const GREATEST: bool> Reduction<T> for ArgExtreme<GREATEST> {
    type State = Found<T>;
    type Output = Position;

    fn kernel(&self) -> Launch {
        (kernels::tally::row_arg_extreme, reversal(GREATEST))
    }

    #[inline(always)]
    fn fold(&self, values: &[T]) -> Found<T> {
        Found { value: Extreme::<GREATEST>.fold(values), skipped: 0, among: values.len() }
    }

    fn merge(&self, earlier: Found<T>, later: Found<T>) -> Found<T> {
        let value = Extreme::<GREATEST>.merge(earlier.value, later.value);
        let stays = value == earlier.value || is_nan(earlier.value);
        let skipped = if stays { earlier.skipped } else { earlier.among + later.skipped };
        Found { value, skipped, among: earlier.among + later.among }
    }

    #[inline(always)]
    fn finish(&self, Found { value, skipped, .. }: Found<T>, row: &[T]) -> Position {
        position_of::<T, GREATEST>(&row[skipped..], value).map(|at| skipped + at).into()
    }

    fn padding(&self) -> Option<T> {
        Extreme::<GREATEST>.padding()
    }
}

struct Count;

impl<T: Number> Reduction<T> for Count {
    type State = u64;
    type Output = u64;

    fn kernel(&self) -> Launch {
        (kernels::tally::row_count, 0)
    }

    fn fold(&self, values: &[T]) -> u64 {
        sum_of(values, |value| u64::from(value != T::zero()))
    }

    fn merge(&self, earlier: u64, later: u64) -> u64 {
        earlier + later
    }

    fn finish(&self, count: u64, _: &[T]) -> u64 {
        count
    }
}

struct Quantifier {
    all: bool,
}

impl<T: Number> Reduction<T> for Quantifier {
    type State = u64;
    type Output = u8;

    fn kernel(&self) -> Launch {
        (kernels::tally::row_any, self.all.into())
    }

    fn fold(&self, values: &[T]) -> u64 {
        Count.fold(values)
    }

    fn merge(&self, earlier: u64, later: u64) -> u64 {
        earlier + later
    }

    fn finish(&self, nonzero: u64, row: &[T]) -> u8 {
        if self.all { nonzero == row.len() as u64 } else { nonzero > 0 }.into()
    }
}
