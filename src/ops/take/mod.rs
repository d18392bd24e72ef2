//! Reading and writing elements at given positions.

mod cpu;
mod cuda;
mod scatter;

use super::listed::{Listed, refuse_unchecked};
use crate::device::twin;
use crate::error::expect_count;
use crate::rows::sealed::Indices as _;
use crate::rows::{Integers, Shape, Window};
use crate::{
    ArrayLike, ArrayRef, DeviceArray, DeviceVector, Element, Error, Flat, Index, Layout, Position,
    RaggedDeviceArray, Result, VectorRef,
};

twin! {
    "take/take.cu", "Scope";
    /// Where a position points.
    #[derive(Clone, Copy, PartialEq)]
    enum Scope {
        /// Into the row with the same number as its own.
        OwnRow,
        /// Likewise, but [`Position::NONE`] leaves the result as it is.
        OwnRowOrNone,
        /// Into a vector.
        OnlyRow,
    }
}

/// Each of these checks its positions, and so waits, unless they are
/// [`CheckedIndices`](crate::CheckedIndices).
impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// From each row, the elements at that row of `positions`, which may repeat. The result has the
    /// shape and the layout of `positions`.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let words = RaggedDeviceArray::from_rows(&device, [b"tea".to_vec(), b"no".to_vec()])?;
    /// let order = RaggedDeviceArray::from_rows(&device, [vec![1, 2, 0], vec![1]])?;
    /// assert_eq!(words.row_take(&order)?.to_rows()?, [&b"eat"[..], b"o"]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::PositionOutOfRange`] for the first such position, [`Error::RowCount`] or
    /// [`Error::DeviceMismatch`].
    pub fn row_take<I: Index, M: Layout>(
        &self,
        positions: &(impl ArrayLike<I, M> + ?Sized),
    ) -> Result<DeviceArray<T, M>> {
        refuse_unchecked(
            self.device(),
            positions,
            |rows| rows.known_within(self.shape()),
            "`row_take`",
        )?;
        let positions = positions.on(self.device())?;
        expect_count!(RowCount, self.rows(), positions.rows())?;
        let mut taken = positions.allocate_like()?;
        self.take(&positions, Scope::OwnRow, &mut taken)?;
        Ok(taken)
    }

    /// From each row, the element at its one position, as a row of one. A missing position gives an
    /// empty row.
    ///
    /// ```
    /// # use serrate::*;
    /// let jets = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 5], vec![]])?;
    /// assert_eq!(jets.row_pick(&[Position::new(1), Position::NONE])?.to_rows()?, [vec![5], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`row_take`](Self::row_take).
    pub fn row_pick(
        &self,
        positions: &(impl ArrayLike<Position, Flat> + ?Sized),
    ) -> Result<RaggedDeviceArray<T>> {
        self.device().refuse_in_graph("`row_pick`")?;
        let (device, positions) = (self.device(), positions.on(self.device())?);
        // This checks the positions, so that only the missing ones are clipped.
        self.row_pick_or(&*positions, T::zeroed())?;
        let starts = positions.as_numbers();
        let first_of_each = Window::clipped(Integers::counting(device, self.rows()), 0, 0, 1);
        let window = Window { starts: starts.list().on(device)?, ..first_of_each };
        self.through(&window)?.to_array()
    }

    /// From each row, the element at its one position, or `fill` if that is missing.
    ///
    /// ```
    /// # use serrate::*;
    /// let jets = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 5], vec![]])?;
    /// assert_eq!(jets.row_pick_or(&[Position::new(1), Position::NONE], -1)?.to_vec()?, [5, -1]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`row_take`](Self::row_take).
    pub fn row_pick_or(
        &self,
        positions: &(impl ArrayLike<Position, Flat> + ?Sized),
        fill: T,
    ) -> Result<DeviceVector<T>> {
        self.device().refuse_in_graph("`row_pick_or`")?;
        let (rows, positions) = (self.rows(), positions.on(self.device())?);
        expect_count!(RowCount, rows, positions.len())?;
        let numbers = positions.as_numbers();
        let mut picked = DeviceVector::full(self.device(), rows, fill)?;
        let column = numbers.as_pitched(rows, 1, 1)?;
        self.take(&column, Scope::OwnRowOrNone, &mut picked.as_pitched_mut(rows, 1, 1)?)?;
        Ok(picked)
    }

    /// `out` has the shape of `positions`, which unless the scope is `OnlyRow` has as many rows as
    /// this array. All are on one device.
    fn take<I: Index, M: Layout>(
        &self,
        positions: &ArrayRef<I, M>,
        scope: Scope,
        out: &mut ArrayRef<T, M>,
    ) -> Result<()> {
        let listed = Listed::new(positions);
        let first_bad = match self.device().gpu() {
            // SAFETY: the shapes are as described above, and `out` is borrowed exclusively.
            Some(gpu) => unsafe {
                cuda::take(gpu, self.placement(), listed, scope, out.placement())?
            },
            None => cpu::take(self.on_host(), positions.on_host(), scope, out.on_host_mut()),
        };
        let Some(entry) = first_bad else { return Ok(()) };
        Err(match scope {
            Scope::OnlyRow => Error::IndexOutOfRange {
                entry,
                index: listed.fetch(entry)?.1,
                len: self.elements(),
            },
            _ => position_out_of_range(self.shape(), listed, entry)?,
        })
    }
}

impl<T: Element> VectorRef<T> {
    /// The elements at `indices`, which may repeat. The result has the shape and the layout of
    /// `indices`. Checks them, and so waits, unless they are [`CheckedIndices`](crate::CheckedIndices).
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let rank = DeviceVector::from_slice(&device, &[0.5, 0.25, 0.125])?;
    /// let neighbours = RaggedDeviceArray::from_rows(&device, [vec![1, 2], vec![], vec![0]])?;
    /// assert_eq!(rank.gather(&neighbours)?.row_sum()?.to_vec()?, [0.375, 0.0, 0.5]);
    /// assert_eq!(rank.gather(&[2, 2])?.to_vec()?, [0.125, 0.125]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::IndexOutOfRange`] for the first such entry, counted row after row, or
    /// [`Error::DeviceMismatch`].
    pub fn gather<I: Index, M: Layout>(
        &self,
        indices: &(impl ArrayLike<I, M> + ?Sized),
    ) -> Result<DeviceArray<T, M>> {
        refuse_unchecked(self.device(), indices, |rows| rows.known_below(self.len()), "`gather`")?;
        let indices = indices.on(self.device())?;
        let mut gathered = indices.allocate_like()?;
        self.take(&indices, Scope::OnlyRow, &mut gathered)?;
        Ok(gathered)
    }
}

/// The error for an entry that does not lie within its row of `source`. Waits many times.
pub(super) fn position_out_of_range(
    source: &Shape,
    positions: Listed,
    entry: usize,
) -> Result<Error> {
    let (row, position) = positions.fetch(entry)?;
    Ok(Error::PositionOutOfRange { row, position, length: source.span_of(row)?.len() })
}
