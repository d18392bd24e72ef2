//! Grouping values by unsorted keys, of which transposing a sparse pattern is a case.

mod cpu;
mod cuda;

use std::fmt;

use super::listed::{Gapless, Listed};
use super::locate::locate;
use super::order::take;
use crate::error::expect_count;
use crate::rows::sealed::Indices as _;
use crate::rows::{IndexType, Shape};
use crate::{
    ArrayLike, ArrayRef, Device, DeviceVector, Element, Error, Index, Layout, Offsets,
    RaggedDeviceArray, Result, VectorRef, VectorView,
};

/// Which entries have each key. Made once, it groups any number of arrays alike.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let by_shop = Grouping::new(&device, &[2, 0, 2], 3)?;
/// let sales = DeviceVector::from_slice(&device, &[1.5, 4.0, 2.5])?;
/// assert_eq!(by_shop.apply(&sales)?.to_rows()?, [vec![4.0], vec![], vec![1.5, 2.5]]);
/// assert_eq!(by_shop.entries().to_rows()?, [vec![1], vec![], vec![0, 2]]);
/// # Ok::<(), Error>(())
/// ```
pub struct Grouping {
    /// Every number below the count of keys, once.
    entries: RaggedDeviceArray<u64>,
    /// The rows that the keys came in.
    source: Shape,
}

impl Grouping {
    /// A group for each key below `groups`, which lists its entries in their order. Waits.
    ///
    /// # Errors
    /// [`Error::IndexOutOfRange`] for the first key that names no group, [`Error::TooManyRows`] or
    /// [`Error::DeviceMismatch`].
    pub fn new<I: Index, M: Layout>(
        device: &Device,
        keys: &(impl ArrayLike<I, M> + ?Sized),
        groups: usize,
    ) -> Result<Self> {
        device.refuse_in_graph("`Grouping::new`")?;
        Self::of(&*keys.on(device)?, groups)
    }

    fn of(keys: &ArrayRef<impl Index, impl Layout>, groups: usize) -> Result<Self> {
        Offsets::check_rows(groups)?;
        let entries = flattened(keys, |keys| {
            let Some(gpu) = keys.device().gpu() else {
                Listed::new(&keys).expect_below(groups, "`Grouping::new`")?;
                return cpu::group(&keys, groups);
            };
            // Narrow numbers are less to move at each pass.
            let are_narrow = u32::try_from(keys.len()).is_ok();
            let bytes = if are_narrow { size_of::<u32>() } else { size_of::<u64>() };
            // SAFETY: there are no values.
            let (numbers, offsets) =
                unsafe { cuda::group(gpu, &keys.list().on(keys.device())?, groups, None, bytes)? };
            let numbers = match are_narrow {
                true => DeviceVector::<u32>::from_buffer(numbers).cast()?,
                false => DeviceVector::from_buffer(numbers),
            };
            RaggedDeviceArray::from_parts(numbers, offsets)
        })?;
        Ok(Self { entries, source: keys.shape().clone() })
    }

    /// For each group, the numbers of its entries, in ascending order.
    pub fn entries(&self) -> &RaggedDeviceArray<u64> {
        &self.entries
    }

    pub(super) fn into_entries(self) -> RaggedDeviceArray<u64> {
        self.entries
    }

    /// The boundaries of the groups, which every result of [`apply`](Self::apply) shares.
    pub fn offsets(&self) -> &Offsets {
        self.entries.offsets()
    }

    /// A row for each group, with the values of its entries. Values are numbered row after row.
    ///
    /// If both the keys and the values came in several rows, those must have the same lengths.
    /// Waits if they must be compared: see [`Offsets::same_as`].
    ///
    /// ```
    /// # use serrate::*;
    /// let by_parity = Grouping::new(&Device::best()?, &[1, 0, 1], 2)?;
    /// assert_eq!(by_parity.apply(&[7, 8, 9])?.to_rows()?, [vec![8], vec![7, 9]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ValueCount`], [`Error::RowCount`], [`Error::RowLength`] or [`Error::DeviceMismatch`].
    pub fn apply<T: Element, M: Layout>(
        &self,
        values: &(impl ArrayLike<T, M> + ?Sized),
    ) -> Result<RaggedDeviceArray<T>> {
        let entries = self.entries.values();
        let values = &*values.on(entries.device())?;
        expect_value_for_each(&self.source, values)?;
        let mut grouped = entries.allocate_like()?;
        // SAFETY: each is one row of as many elements, and the entries are numbers below that.
        flattened(values, |values| unsafe { take(values.placement(), &entries, &mut grouped) })?;
        RaggedDeviceArray::from_parts(grouped, self.offsets().clone())
    }
}

impl fmt::Debug for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grouping").field("offsets", self.offsets()).finish_non_exhaustive()
    }
}

impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// Puts each value in the row that its key names, of `groups` rows. Values are taken row after
    /// row, and those with one key keep their order. Waits.
    ///
    /// To group several arrays by the same keys, make a [`Grouping`].
    ///
    /// ```
    /// # use serrate::*;
    /// let targets = DeviceVector::from_slice(&Device::best()?, &[7, 8, 9])?;
    /// let neighbours = targets.group_by(&[2, 0, 2], 3)?;
    /// assert_eq!(neighbours.to_rows()?, [vec![8], vec![], vec![7, 9]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Grouping::new`], or [`Error::ValueCount`] unless there is a value for each key.
    pub fn group_by<I: Index, M: Layout>(
        &self,
        keys: &(impl ArrayLike<I, M> + ?Sized),
        groups: usize,
    ) -> Result<RaggedDeviceArray<T>> {
        self.device().refuse_in_graph("`group_by`")?;
        let keys = &*keys.on(self.device())?;
        let Some(gpu) =
            self.device().gpu().filter(|_| size_of::<u64>().is_multiple_of(size_of::<T>()))
        else {
            return Grouping::of(keys, groups)?.apply(self);
        };
        Offsets::check_rows(groups)?;
        expect_value_for_each(keys.shape(), self)?;
        let (keys, values) = (Gapless::new(keys.placement())?, Gapless::new(self.placement())?);
        let keys = keys.integers(IndexType::of::<I>());
        // SAFETY: there is a value for each key, on the same device.
        let (grouped, offsets) =
            unsafe { cuda::group(gpu, &keys, groups, Some(values.address()), size_of::<T>())? };
        RaggedDeviceArray::from_parts(DeviceVector::from_buffer(grouped), offsets)
    }
}

impl<I: Index, L: Layout> ArrayRef<I, L> {
    /// How often each number below `groups` occurs, in all rows together. It costs and waits as
    /// [`group_by`](Self::group_by) does.
    ///
    /// ```
    /// # use serrate::*;
    /// let links = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2u32, 0], vec![2]])?;
    /// assert_eq!(links.bincount(4)?.to_vec()?, [1, 0, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::IndexOutOfRange`] for the first that is not below `groups`, or [`Error::TooManyRows`].
    pub fn bincount(&self, groups: usize) -> Result<DeviceVector<u64>> {
        self.device().refuse_in_graph("`bincount`")?;
        self.group_by(self, groups)?.row_lengths()
    }

    /// Takes each row as a list of columns, and gives for each column below `width` the rows that
    /// name it, in ascending order and as often as they do. The [`Grouping`] moves a matrix's values
    /// to match. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let pattern = RaggedDeviceArray::from_rows(&device, [vec![2u32, 0], vec![2]])?;
    /// let weights = RaggedDeviceArray::from_rows(&device, [vec![0.5, 1.5], vec![2.5]])?;
    /// let (transposed, by_column) = pattern.transpose_pattern(3)?;
    /// assert_eq!(transposed.to_rows()?, [vec![0], vec![], vec![0, 1]]);
    /// assert_eq!(by_column.apply(&weights)?.to_rows()?, [vec![1.5], vec![], vec![0.5, 2.5]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ColumnOutOfRange`] for the first that is, or [`Error::TooManyRows`].
    pub fn transpose_pattern(&self, width: usize) -> Result<(RaggedDeviceArray<u64>, Grouping)> {
        self.device().refuse_in_graph("`transpose_pattern`")?;
        let grouping = match Grouping::of(self, width) {
            Err(Error::IndexOutOfRange { entry, index: column, .. }) => {
                let (row, _) = locate(self.shape(), entry)?;
                return Err(Error::ColumnOutOfRange { row, column, columns: width });
            }
            grouping => grouping?,
        };
        let rows = rows_holding(self.shape(), &grouping.entries.values())?;
        Ok((RaggedDeviceArray::from_parts(rows, grouping.offsets().clone())?, grouping))
    }
}

fn expect_value_for_each(keys: &Shape, values: &ArrayRef<impl Element, impl Layout>) -> Result<()> {
    if keys.rows() > 1 && values.rows() > 1 {
        keys.expect_same(values.shape(), values.device())?;
    }
    expect_count!(ValueCount, keys.elements(), values.elements())
}

/// The row of each of some elements of `shape`.
fn rows_holding(shape: &Shape, elements: &VectorRef<u64>) -> Result<DeviceVector<u64>> {
    let mut rows = elements.allocate_like()?;
    match elements.device().gpu() {
        // SAFETY: the caller passes the numbers of elements of `shape`, on its device.
        Some(gpu) => unsafe { cuda::find_rows(gpu, shape, elements, &mut rows)? },
        None => cpu::find_rows(shape, elements, &mut rows),
    }
    Ok(rows)
}

/// Calls `then` with the values as a single row: a copy, if there are gaps between them.
pub(super) fn flattened<T: Element, L: Layout, R>(
    array: &ArrayRef<T, L>,
    then: impl FnOnce(VectorView<T>) -> Result<R>,
) -> Result<R> {
    let rows = array.placement();
    if let Some(base) = rows.contiguous() {
        // SAFETY: they are the array's own values, which have no gaps.
        return then(unsafe { array.lend(rows.flat(base, array.elements())) });
    }
    then(array.flatten()?.view())
}
