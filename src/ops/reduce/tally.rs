//! Positions and counts. The twins of `kernels/reduce/tally.cu`.

use super::lanes::{position_of, sum_of};
use super::{Extreme, Launch, Reduction};
use crate::device::kernels;
use crate::ops::number::{is_nan, reversal};
use crate::{ArrayRef, DeviceVector, Layout, Number, Position, Result};

impl<T: Number, L: Layout> ArrayRef<T, L> {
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
