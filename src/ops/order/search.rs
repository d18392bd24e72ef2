//! Binary search in sorted rows.

use super::{Codec, Order, cpu, cuda};
use crate::error::expect_count;
use crate::{ArrayLike, ArrayRef, DeviceArray, DeviceVector, Flat, Layout, Number, Result};

/// Where a search stops among values equal to its needle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// Before them: it counts the lesser values.
    #[default]
    Left,
    /// After them: it counts the values that are not greater.
    Right,
}

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Where each needle would go in its row, to keep that in ascending order. Row `r` of `needles`,
    /// of any length, is looked for in row `r`. The two zeros are equal, and NaNs are greatest.
    ///
    /// A row that is not sorted gives some position from zero to its length.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let edges = RaggedDeviceArray::from_rows(&device, [vec![10, 20, 30], vec![5]])?;
    /// let samples = RaggedDeviceArray::from_rows(&device, [vec![20, 99], vec![1]])?;
    /// assert_eq!(edges.row_search_sorted(&samples, Side::Left)?.to_rows()?, [vec![1, 3], vec![0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount) or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn row_search_sorted<M: Layout>(
        &self,
        needles: &(impl ArrayLike<T, M> + ?Sized),
        side: Side,
    ) -> Result<DeviceArray<u64, M>> {
        let needles = &*needles.on(self.device())?;
        expect_count!(RowCount, self.rows(), needles.rows())?;
        let mut places = needles.allocate_like()?;
        self.search(needles, side, &mut places)?;
        Ok(places)
    }

    /// As [`row_search_sorted`](Self::row_search_sorted), with one needle for each row.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let times = RaggedDeviceArray::from_rows(&device, [vec![10, 20, 30], vec![5]])?;
    /// let deadlines = DeviceVector::from_slice(&device, &[20, 4])?;
    /// assert_eq!(times.row_search_sorted_one(&deadlines, Side::Right)?.to_vec()?, [2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount) or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn row_search_sorted_one(
        &self,
        needles: &(impl ArrayLike<T, Flat> + ?Sized),
        side: Side,
    ) -> Result<DeviceVector<u64>> {
        let needles = &*needles.on(self.device())?;
        expect_count!(RowCount, self.rows(), needles.len())?;
        let (rows, mut places) = (self.rows(), needles.allocate_like()?);
        self.search(
            &needles.as_pitched(rows, 1, 1)?,
            side,
            &mut *places.as_pitched_mut(rows, 1, 1)?,
        )?;
        Ok(places)
    }

    fn search<M: Layout>(
        &self,
        needles: &ArrayRef<T, M>,
        side: Side,
        places: &mut ArrayRef<u64, M>,
    ) -> Result<()> {
        let (codec, after_equals) = (Codec::new::<T>(Order::Ascending), side == Side::Right);
        if let Some(gpu) = self.device().gpu() {
            let (sorted, needles) = (self.placement(), needles.placement());
            // SAFETY: both callers check the rows and the device, and make `places` to fit.
            return unsafe {
                cuda::search(gpu, sorted, needles, codec, after_equals, places.placement())
            };
        }
        let sorted = self.on_host();
        cpu::map(needles.on_host(), places.on_host_mut(), |row, needle| {
            let needle = codec.rank(needle);
            let before = |key| if after_equals { key <= needle } else { key < needle };
            sorted.row(row).partition_point(|&value| before(codec.rank(value))) as u64
        });
        Ok(())
    }
}
