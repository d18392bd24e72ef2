//! Sharing an array's memory with other libraries.

use std::any::Any;

use super::any::{AnyArray, Values};
use super::memory::Memory;
use crate::ops::with_word;
use crate::{
    DType, Device, DevicePtr, DeviceVector, Flat, Pitched, PitchedView, Result, VectorView,
};

/// Where another library keeps a vector or a rectangle, for [`AnyArray::from_raw_parts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawParts {
    /// The type of the values.
    pub dtype: DType,
    /// That of the first value.
    pub address: u64,
    /// The number of a vector's values, or of a rectangle's rows.
    pub rows: usize,
    /// Only a rectangle has one.
    pub width: Option<usize>,
    /// From the start of one of a rectangle's rows to the next.
    pub pitch_bytes: usize,
}

impl AnyArray {
    /// Shares memory that `owner` keeps alive. Nothing is copied, and nothing waits until the last
    /// array that shares it is dropped. That waits for the device's stream, and then drops `owner`.
    ///
    /// On [another library's stream](Device::on_stream) it does not wait, since that library frees
    /// in the order of its stream.
    ///
    /// ```
    /// # use serrate::*;
    /// let theirs = vec![2u32, 3, 5];
    /// let address = theirs.as_ptr() as u64;
    /// let parts = RawParts { dtype: DType::U32, address, rows: 3, width: None, pitch_bytes: 0 };
    /// // SAFETY: the `Vec` holds three values, and nothing else can reach it any more.
    /// let primes = unsafe { AnyArray::from_raw_parts(&Device::cpu(), parts, theirs)? };
    /// assert_eq!((primes.to_string(), primes.raw_parts().address), ("[2, 3, 5]".into(), address));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// The values are initialised memory of `device` until `owner` is dropped. Any work that writes
    /// them is done, or ordered before or after all of ours.
    ///
    /// # Errors
    /// Those of [`PitchedView::from_raw_parts`], or [`ItemType`](crate::Error::ItemType) for a half
    /// without that feature.
    pub unsafe fn from_raw_parts(
        device: &Device,
        RawParts { dtype, address, rows, width, pitch_bytes }: RawParts,
        owner: impl Any + Send + Sync,
    ) -> Result<Self> {
        super::any::expect_supported(dtype)?;
        // SAFETY: the caller's promise, and the rows are kept beside their owner.
        let rows = with_word!(dtype, W => unsafe {
            let start = DevicePtr::<W>::new(address);
            match width {
                None => VectorView::from_raw_parts(device, start, rows)?.placement().clone(),
                Some(width) => PitchedView::from_raw_parts(device, start, rows, width, pitch_bytes)?.placement().clone(),
            }
        });
        let (is_pitched, memory) = (width.is_some(), Memory::new(device, owner, true));
        Ok(Values { dtype, is_mask: false, is_pitched, rows, memory }.into())
    }

    /// Where its values lie, without its ragged levels.
    pub fn raw_parts(&self) -> RawParts {
        let (values, dtype) = (&self.values, self.dtype());
        let (address, pitch_bytes) = with_word!(dtype, W => match values.is_pitched {
            true => {
                let rows = values.view::<W, Pitched>();
                (rows.as_device_ptr().address(), rows.pitch_bytes())
            }
            false => (values.view::<W, Flat>().as_device_ptr().address(), dtype.bytes()),
        });
        RawParts { dtype, address, rows: values.items(), width: values.width(), pitch_bytes }
    }

    /// As [`raw_parts`](Self::raw_parts), for a library that keeps a clone of the array while it
    /// queues work on any streams. Freeing the memory then waits for the whole GPU, as `cudaFree`
    /// does, since nothing else would keep the pool from reusing it under that work.
    pub fn lend(&self) -> RawParts {
        self.values.memory.mark_as_lent();
        self.raw_parts()
    }
}

impl crate::Offsets {
    /// A copy as signed numbers, which is how other libraries take them. A borrower may write to it.
    /// Does not wait.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    pub fn to_vector(&self) -> Result<DeviceVector<i64>> {
        let start = DevicePtr::<i64>::new(self.as_device_ptr().address());
        // SAFETY: they hold that many, which are below 2^63, never change, and are freed on this stream.
        unsafe { VectorView::from_raw_parts(self.device(), start, self.rows() + 1)? }.to_array()
    }
}
