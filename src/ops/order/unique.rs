//! The different values of each row.

use super::{Codec, Order, cpu, cuda};
use crate::device::Buffer;
use crate::rows::{Integers, Shape};
use crate::{
    ArrayRef, DeviceArray, DeviceVector, Layout, Number, Offsets, Ragged, RaggedDeviceArray, Result,
};

/// Values, and how often each occurs.
type Counted<T, L> = (DeviceArray<T, L>, DeviceArray<u64, L>);

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// The different values of each row in ascending order, and how often each occurs. The two zeros
    /// are one value, and so are all NaNs; the first that [`row_sort`](Self::row_sort) gives stands
    /// for the rest. A vector gives vectors, and anything else ragged arrays. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = RaggedDeviceArray::from_rows(&Device::best()?, [vec![7, 2, 7, 7], vec![2]])?;
    /// let (words, counts) = tokens.row_unique()?;
    /// assert_eq!(words.to_rows()?, [vec![2, 7], vec![2]]);
    /// assert_eq!(counts.to_rows()?, [vec![1, 3], vec![1]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_unique(&self) -> Result<Counted<T, L::Resized>> {
        self.device().refuse_in_graph("`row_unique`")?;
        let (values, counts) = self.unique_rows()?;
        Ok((values.into_resized(), counts.into_resized()))
    }

    fn unique_rows(&self) -> Result<Counted<T, Ragged>> {
        let (device, codec) = (self.device(), Codec::new::<T>(Order::Ascending));
        Offsets::check_rows(self.rows())?;
        if let Some(gpu) = device.gpu() {
            let sorted = cuda::sorted_copy(gpu, self.placement(), codec)?;
            let heads = cuda::Heads::find(gpu, &sorted.rows, codec)?;
            let values = DeviceVector::allocate(device, Shape::flat(heads.count()))?;
            let counts = values.allocate_like()?;
            // SAFETY: both are new, with room for every head.
            let offsets = unsafe { heads.collect(gpu, values.address(), counts.address())? };
            let values = RaggedDeviceArray::from_parts(values, offsets.clone())?;
            return Ok((values, RaggedDeviceArray::from_parts(counts, offsets)?));
        }

        let sorted = self.row_sort(Order::Ascending)?;
        let sorted = sorted.on_host();
        let repeats = |row| cpu::repeats(sorted.row(row), codec);
        let mut lengths = Buffer::new::<u64>(device, self.rows())?;
        sorted.shape().map_rows(lengths.on_host_mut(), |row| repeats(row).count() as u64);
        let offsets = Offsets::scan(&Integers::of_buffer(&lengths, 0, self.rows()))?;
        let mut values = RaggedDeviceArray::allocate(device, Shape::Ragged(offsets))?;
        let mut counts = values.allocate_like()?;
        values.on_host_mut().for_each_row(|row, values| {
            values.iter_mut().zip(repeats(row)).for_each(|(value, equal)| *value = equal[0]);
        });
        counts.on_host_mut().for_each_row(|row, counts| {
            counts
                .iter_mut()
                .zip(repeats(row))
                .for_each(|(count, equal)| *count = equal.len() as u64);
        });
        Ok((values, counts))
    }
}
