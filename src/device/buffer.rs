//! Owned bytes on a device.

use super::cpu::HostMemory;
use super::{Device, Element, Rectangle, host_slice, host_slice_mut, host_vec};
use crate::Result;
use crate::error::checked_size;

/// A location in some device's memory.
pub type Address = u64;

/// An allocation that keeps its device alive, and is freed after the work already queued there.
///
/// New memory holds arbitrary bytes on a GPU, and zeros on the CPU.
pub struct Buffer {
    device: Device,
    address: Address,
    bytes: usize,
    origin: Origin,
}

enum Origin {
    Host(#[allow(dead_code, reason = "held until dropped")] HostMemory),
    Pool,
    Driver,
    /// A GPU cannot allocate zero bytes.
    Nothing,
}

impl Buffer {
    /// Room for `len` values, from the pool.
    pub fn new<T: Element>(device: &Device, len: usize) -> Result<Self> {
        const { assert!(size_of::<T>() > 0, "elements must have a size") };
        let bytes = checked_size(len, size_of::<T>())?;
        let (address, origin) = match device.gpu() {
            Some(_) if bytes == 0 => (0, Origin::Nothing),
            Some(gpu) => (gpu.allocate(bytes)?, Origin::Pool),
            None => {
                let memory = HostMemory::new(bytes, align_of::<T>())?;
                (memory.address(), Origin::Host(memory))
            }
        };
        Ok(Self { device: device.clone(), address, bytes, origin })
    }

    /// Room for `len` values, straight from the driver. This is slow, and may wait.
    pub fn unpooled<T: Element>(device: &Device, len: usize) -> Result<Self> {
        let Some(gpu) = device.gpu().filter(|_| len > 0) else {
            return Self::new::<T>(device, len);
        };
        let bytes = checked_size(len, size_of::<T>())?;
        let address = gpu.allocate_unpooled(bytes)?;
        Ok(Self { device: device.clone(), address, bytes, origin: Origin::Driver })
    }

    /// Room for `rows` rows of `width` values, and the pitch in bytes that the driver chose.
    pub fn pitched<T: Element>(
        device: &Device,
        rows: usize,
        width: usize,
    ) -> Result<(Self, usize)> {
        let width_bytes = checked_size(width, size_of::<T>())?;
        let len = checked_size(rows, width_bytes)? / size_of::<T>();
        let Some(gpu) = device.gpu().filter(|_| len > 0) else {
            return Ok((Self::new::<T>(device, len)?, width_bytes));
        };
        let (address, pitch_bytes) = gpu.allocate_pitched(width_bytes, rows)?;
        let bytes = rows * pitch_bytes;
        Ok((Self { device: device.clone(), address, bytes, origin: Origin::Driver }, pitch_bytes))
    }

    /// Uploads `values`, and waits.
    pub fn from_slice<T: Element>(device: &Device, values: &[T]) -> Result<Self> {
        let buffer = Self::new::<T>(device, values.len())?;
        let all = Rectangle::line(buffer.bytes);
        // SAFETY: both hold exactly these bytes, and the buffer is not yet shared.
        unsafe { device.upload(values.as_ptr().cast(), buffer.address, all)? };
        Ok(buffer)
    }

    /// Sets every byte to zero. For a new buffer only.
    pub fn zeroed(self) -> Result<Self> {
        if let Some(gpu) = self.device.gpu().filter(|_| self.bytes > 0) {
            // SAFETY: these are the buffer's own bytes.
            unsafe { gpu.zero(self.address, self.bytes)? };
        }
        Ok(self)
    }

    /// Downloads `len` values from number `first` on, and waits.
    pub fn read<T: Element>(&self, first: usize, len: usize) -> Result<Vec<T>> {
        assert!(first + len <= self.bytes / size_of::<T>());
        let mut values = host_vec::<T>(len)?;
        let from = self.address + (first * size_of::<T>()) as Address;
        let all = Rectangle::line(size_of_val(&values[..]));
        // SAFETY: both hold these bytes, as just checked.
        unsafe { self.device.download(from, values.as_mut_ptr().cast(), all)? };
        Ok(values)
    }

    /// The values of a buffer on the CPU that was made for `T`.
    pub fn on_host<T: Element>(&self) -> &[T] {
        assert!(!self.device.is_cuda() && self.address.is_multiple_of(align_of::<T>() as u64));
        // SAFETY: it is host memory, and writing it takes `&mut self` or `&mut` of its array.
        unsafe { host_slice(self.address, self.bytes / size_of::<T>()) }
    }

    /// As [`on_host`](Self::on_host), for writing.
    pub fn on_host_mut<T: Element>(&mut self) -> &mut [T] {
        let len = self.on_host::<T>().len();
        // SAFETY: it is host memory, and borrowed exclusively.
        unsafe { host_slice_mut(self.address, len) }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn address(&self) -> Address {
        self.address
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // Freeing fails only once the context is lost, which the next call reports.
        let _ = match (self.device.gpu(), &self.origin) {
            // SAFETY: the pool gave this address, and all work on it is already queued.
            (Some(gpu), Origin::Pool) => unsafe { gpu.free(self.address) },
            // SAFETY: likewise for the driver.
            (Some(gpu), Origin::Driver) => unsafe { gpu.free_unpooled(self.address) },
            _ => Ok(()),
        };
    }
}
