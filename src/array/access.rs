//! Single rows and elements, from the host.

use std::ops::RangeBounds;

use super::{ArrayRef, TwoDimensional, VectorView, VectorViewMut};
use crate::device::{host_collect, host_extend};
use crate::rows::{Rows, Shape, Starts};
use crate::{DevicePtr, Element, Error, Result};

/// Each of these waits for the device, and fails with [`Error::RowOutOfRange`] if there is no such
/// row. To visit many rows, download them together.
impl<T: Element, L: TwoDimensional> ArrayRef<T, L> {
    /// One row, still on the device.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rain = RaggedDeviceArray::from_rows(&Device::best()?, [vec![2, 5], vec![4]])?;
    /// rain.upload_row(0, &[7, 8])?;
    /// assert_eq!(rain.row(0)?.to_vec()?, [7, 8]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row(&self, row: usize) -> Result<VectorView<'_, T>> {
        self.part_of_row(row, ..)
    }

    /// One row that may be written.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.row_mut(0)?.fill(7)?;
    /// assert_eq!(rows.to_vec()?, [7, 7, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_mut(&mut self, row: usize) -> Result<VectorViewMut<'_, T>> {
        self.part_of_row_mut(row, ..)
    }

    /// Overwrites one row.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.upload_row(0, &[8, 9])?;
    /// assert_eq!(rows.to_vec()?, [8, 9, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowLength`] unless `values` is as long as the row.
    pub fn upload_row(&mut self, row: usize, values: &[T]) -> Result<()> {
        let mut target = self.row_mut(row)?;
        if target.len() != values.len() {
            return Err(Error::RowLength { row, expected: target.len(), found: values.len() });
        }
        target.upload(values)
    }

    /// Downloads one element.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// assert_eq!(rows.get(0, 1)?, 2);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::PositionOutOfRange`].
    pub fn get(&self, row: usize, position: usize) -> Result<T> {
        self.read_element(row, position)
    }

    /// Overwrites one element.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// rows.set(1, 0, 9)?;
    /// assert_eq!(rows.to_vec()?, [1, 2, 9]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::PositionOutOfRange`].
    pub fn set(&mut self, row: usize, position: usize, value: T) -> Result<()> {
        self.write_element(row, position, value)
    }
}

impl<T: Element, L: TwoDimensional> ArrayRef<T, L> {
    /// Downloads every row. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// assert_eq!(grid.to_rows()?, [[1, 2], [3, 4]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_rows(&self) -> Result<Vec<Vec<T>>> {
        let (values, offsets) = self.to_values_and_offsets()?;
        host_collect(offsets.array_windows().map(|&[start, end]| {
            let mut row = Vec::new();
            host_extend(&mut row, values[start..end].iter().copied()).map(|()| row)
        }))
    }

    /// Downloads all values, and the offsets that cut them into rows. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// assert_eq!(rows.to_values_and_offsets()?, (vec![1, 2, 3], vec![0, 2, 3]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_values_and_offsets(&self) -> Result<(Vec<T>, Vec<usize>)> {
        let offsets = match *self.shape() {
            Shape::Ragged(ref offsets) => offsets.to_vec()?,
            Shape::Uniform { rows, width } => {
                let mut offsets = crate::device::host_vec(rows.saturating_add(1))?;
                offsets.iter_mut().enumerate().for_each(|(row, offset)| *offset = row * width);
                offsets
            }
        };
        Ok((self.to_vec()?, offsets))
    }

    /// The row-pointer table: the `T**` that a kernel indexes as `data[i][j]`. A trivial kernel fills
    /// it on first use.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::<f32>::zeros(&Device::best()?, &[3, 1])?;
    /// let table = rows.row_table()?.to_vec()?;
    /// assert_eq!(table[1].address() - table[0].address(), 3 * 4);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_table(&self) -> Result<VectorView<'_, DevicePtr<T>>> {
        let starts = Starts::Packed { base: self.placement().table()? };
        // SAFETY: the table has a pointer for each row, never changes, and lives as long as `self`.
        Ok(unsafe {
            self.lend(Rows::new(
                self.device(),
                Shape::flat(self.rows()),
                starts,
                size_of::<DevicePtr<T>>(),
            ))
        })
    }
}

impl<T: Element, L> ArrayRef<T, L> {
    pub(crate) fn read_element(&self, row: usize, position: usize) -> Result<T> {
        // SAFETY: it is one checked element.
        let element: VectorView<T> = unsafe { self.lend(self.element(row, position)?) };
        Ok(element.to_vec()?[0])
    }

    pub(super) fn write_element(&mut self, row: usize, position: usize, value: T) -> Result<()> {
        // SAFETY: it is one checked element.
        let mut element: VectorViewMut<T> = unsafe { self.lend_mut(self.element(row, position)?) };
        element.upload(&[value])
    }

    pub(super) fn part_of_row(
        &self,
        row: usize,
        positions: impl RangeBounds<usize>,
    ) -> Result<VectorView<'_, T>> {
        // SAFETY: it is a checked part of one row.
        Ok(unsafe { self.lend(self.placement().part_of_row(row, positions)?) })
    }

    pub(super) fn part_of_row_mut(
        &mut self,
        row: usize,
        positions: impl RangeBounds<usize>,
    ) -> Result<VectorViewMut<'_, T>> {
        // SAFETY: it is a checked part of one row.
        Ok(unsafe { self.lend_mut(self.placement().part_of_row(row, positions)?) })
    }

    fn element(&self, row: usize, position: usize) -> Result<Rows> {
        self.placement().part_of_row(row, position..=position).map_err(|error| match error {
            Error::RangeOutOfBounds { len, .. } => {
                Error::PositionOutOfRange { row, position: position as i128, length: len }
            }
            other => other,
        })
    }
}
