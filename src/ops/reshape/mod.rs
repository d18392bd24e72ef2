//! Rearranging elements, and numbering them, in ways that depend only on shapes.

mod concat;
mod measure;
mod pairs;
mod picks;
mod row_ids;
mod rule;

pub(crate) use self::picks::Picks;
use std::ops::Range;

use measure::Measure;
use rule::Rule;

use crate::device::tuning::{THREADS, TILE};
use crate::device::{Grid, kernels};
use crate::rows::{IndexType, Integers, Rows, Shape};
use crate::{ArrayRef, Device, DeviceArray, DeviceVector, Element, Index, Layout, Result};

impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// Each row from its last element to its first.
    ///
    /// ```
    /// # use serrate::*;
    /// let paths = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2, 3], vec![], vec![4]])?;
    /// assert_eq!(paths.row_reverse()?.to_rows()?, [vec![3, 2, 1], vec![], vec![4]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_reverse(&self) -> Result<DeviceArray<T, L>> {
        // SAFETY: a reversed position lies within its row.
        unsafe { Rule::Reversed.take(self.shape(), self.shape(), self) }
    }

    /// The number of each element's row. [`Offsets::from_row_ids`](crate::Offsets::from_row_ids)
    /// turns them back into rows.
    ///
    /// ```
    /// # use serrate::*;
    /// let hits = RaggedDeviceArray::from_rows(&Device::best()?, [vec![7, 8], vec![], vec![9]])?;
    /// assert_eq!(hits.row_ids()?.to_vec()?, [0, 0, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_ids(&self) -> Result<DeviceArray<u64, L>> {
        Rule::Row.number(self.device(), self.shape(), self.shape())
    }

    /// Each element's position within its row.
    ///
    /// ```
    /// # use serrate::*;
    /// let hits = RaggedDeviceArray::from_rows(&Device::best()?, [vec![7, 8], vec![], vec![9]])?;
    /// assert_eq!(hits.row_positions()?.to_vec()?, [0, 1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_positions(&self) -> Result<DeviceArray<u64, L>> {
        Rule::Position.number(self.device(), self.shape(), self.shape())
    }

    /// The length of each row, on the device.
    ///
    /// ```
    /// # use serrate::*;
    /// let hits = RaggedDeviceArray::from_rows(&Device::best()?, [vec![7, 8], vec![], vec![9]])?;
    /// assert_eq!(hits.row_lengths()?.to_vec()?, [2, 0, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_lengths(&self) -> Result<DeviceVector<u64>> {
        lengths_of(self.device(), self.shape())
    }
}

pub(super) fn lengths_of(device: &Device, shape: &Shape) -> Result<DeviceVector<u64>> {
    let zeros = Integers::repeating(device, 0, shape.rows());
    Ok(DeviceVector::from_buffer(Measure::Length.added_to(&zeros, shape, 1)?))
}

impl<I: Index> DeviceVector<I> {
    /// The whole numbers of `range`, in order. An empty or backward range gives none.
    ///
    /// ```
    /// # use serrate::*;
    /// assert_eq!(DeviceVector::arange(&Device::best()?, -1..3)?.to_vec()?, [-1, 0, 1, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn arange(device: &Device, range: Range<I>) -> Result<Self> {
        let first = range.start.widen();
        let len = (range.end.widen() - first).max(0) as usize;
        let mut numbers = Self::allocate(device, Shape::flat(len))?;
        if let Some(gpu) = device.gpu() {
            let arguments = (first as u64, len, IndexType::of::<I>(), numbers.address());
            // SAFETY: the kernel takes `(u64, u64, IndexType, void*)`, and writes `len` such numbers.
            unsafe {
                gpu.launch(kernels::numbering::count_up, Grid::striding(len, THREADS), arguments)?
            };
        } else {
            numbers.on_host_mut().for_each_piece(|_, positions, piece| {
                positions.zip(piece).for_each(|(i, slot)| *slot = I::wrap(first + i as i128));
            });
        }
        Ok(numbers)
    }
}

/// Whether to fill these rows by `kernels/reshape/segments.cu`, which takes a step for each row in a pack.
fn suits_segments(Rows { shape, element_bytes, .. }: &Rows) -> bool {
    /// With a mean of 4 it takes half as long again, and with one of 32 half the time.
    const LEAST_MEAN_LENGTH: usize = 12;
    // Four bytes are as quick one at a time, unless rows are too long to be fetched ahead.
    let is_narrow = *element_bytes < 4 || (*element_bytes == 4 && shape.longest() > TILE);
    is_narrow && shape.elements() / LEAST_MEAN_LENGTH >= shape.rows()
}
