//! Passing the ownership of memory to and from cust.

use std::mem;

use cust::memory::{DeviceBuffer, DeviceCopy, DevicePointer};

use crate::device::Buffer;
use crate::error::checked_size;
use crate::{Device, DeviceVector, Element, Result};

impl<T: Element + DeviceCopy> DeviceVector<T> {
    /// Takes over a cust buffer's memory, and leaves the buffer empty. Nothing is copied, and
    /// nothing waits until the vector is dropped.
    ///
    /// cust's safe calls use the default stream, which ours follows. If another stream has work
    /// queued on the buffer, call [`Device::order_after`] first.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::cuda(0)?;
    /// let _context = cust::context::Context::new(cust::device::Device::get_device(0)?)?;
    /// let mut theirs = cust::memory::DeviceBuffer::from_slice(&[1u32, 2, 3])?;
    /// let ours = DeviceVector::take_from_cust(&device, &mut theirs)?;
    /// assert_eq!(ours.add(10)?.give_to_cust()?.as_host_vec()?, [11, 12, 13]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`NeedsGpu`](crate::Error::NeedsGpu), or [`NotDeviceMemory`](crate::Error::NotDeviceMemory) if the buffer is of another GPU or
    /// context. It then keeps its memory.
    pub fn take_from_cust(device: &Device, buffer: &mut DeviceBuffer<T>) -> Result<Self> {
        device.expect_gpu()?;
        let bytes = checked_size(buffer.len(), size_of::<T>())?;
        let address = device.check_foreign::<T>(buffer.as_device_ptr().as_raw(), bytes)?;
        // SAFETY: this is how cust makes an empty buffer.
        let empty = unsafe { DeviceBuffer::from_raw_parts(DevicePointer::null(), 0) };
        mem::forget(mem::replace(buffer, empty));
        // SAFETY: cust owned these bytes and would have freed them with `cuMemFree`, but now cannot.
        Ok(Self::from_buffer(unsafe { Buffer::adopt(device, address, bytes) }))
    }

    /// Gives the memory to a cust buffer, and leaves the vector empty. Nothing is copied. Waits, so
    /// that any stream may use the buffer.
    ///
    /// The memory may be from a pool, like that of cust's `uninitialized_async`. So wait for your
    /// own streams before you drop the buffer: freeing it will not.
    ///
    /// # Errors
    /// [`NeedsGpu`](crate::Error::NeedsGpu) or [`Driver`](crate::Error::Driver). The vector then keeps its memory.
    pub fn give_to_cust(&mut self) -> Result<DeviceBuffer<T>> {
        self.device().expect_gpu()?;
        self.device().synchronize()?;
        let (len, empty) = (self.len(), Self::zeros(self.device(), 0)?);
        let address = mem::replace(self, empty).into_buffer().disown();
        // SAFETY: the address starts an idle allocation of `len` values that nothing else will
        // free, or is null if there are none. `cuMemFree` takes memory from a pool too.
        Ok(unsafe { DeviceBuffer::from_raw_parts(DevicePointer::from_raw(address), len) })
    }
}
