//! Owned bytes on a device.

use std::mem;
use std::sync::{Arc, OnceLock};

use super::budget::Charge;
use super::cpu::HostMemory;
use super::{Device, Element, Rectangle, Transfer, host_slice, host_slice_mut, host_vec};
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
    /// Set once other streams read the memory too. It then does the freeing.
    joint: OnceLock<Arc<Joint>>,
    charge: Charge,
}

enum Origin {
    Host(Arc<HostMemory>),
    Pool,
    Driver,
    /// Nothing to free: a GPU cannot allocate zero bytes, or the memory is another's.
    Nothing,
}

/// Memory from the pool that buffers of several streams hold, and that is freed after them all.
struct Joint {
    device: Device,
    address: Address,
}

impl Buffer {
    fn own(
        device: &Device,
        address: Address,
        bytes: usize,
        origin: Origin,
        charge: Charge,
    ) -> Self {
        Self { device: device.clone(), address, bytes, origin, joint: OnceLock::new(), charge }
    }

    /// Room for `len` values, from the pool.
    pub fn new<T: Element>(device: &Device, len: usize) -> Result<Self> {
        const { assert!(size_of::<T>() > 0, "elements must have a size") };
        device.admit_work()?;
        let bytes = checked_size(len, size_of::<T>())?;
        let charge = Charge::new(device, bytes)?;
        let (address, origin) = match device.gpu() {
            Some(_) if bytes == 0 => (0, Origin::Nothing),
            Some(gpu) => (gpu.allocate(bytes)?, Origin::Pool),
            None => {
                let memory = HostMemory::new(bytes, align_of::<T>())?;
                (memory.address(), Origin::Host(memory.into()))
            }
        };
        Ok(Self::own(device, address, bytes, origin, charge))
    }

    /// Room for `len` values, straight from the driver. This is slow, and may wait.
    pub fn unpooled<T: Element>(device: &Device, len: usize) -> Result<Self> {
        device.refuse_in_graph("memory from outside the pool")?;
        let Some(gpu) = device.gpu().filter(|_| len > 0) else {
            return Self::new::<T>(device, len);
        };
        let bytes = checked_size(len, size_of::<T>())?;
        let charge = Charge::new(device, bytes)?;
        Ok(Self::own(device, gpu.allocate_unpooled(bytes)?, bytes, Origin::Driver, charge))
    }

    /// Room for `rows` rows of `width` values, and the pitch in bytes that the driver chose.
    pub fn pitched<T: Element>(
        device: &Device,
        rows: usize,
        width: usize,
    ) -> Result<(Self, usize)> {
        let width_bytes = checked_size(width, size_of::<T>())?;
        let len = checked_size(rows, width_bytes)? / size_of::<T>();
        if len > 0 {
            device.refuse_in_graph("`Pitch::Driver`, which `to_pitched` and `zeros` take")?;
        }
        let Some(gpu) = device.gpu().filter(|_| len > 0) else {
            return Ok((Self::new::<T>(device, len)?, width_bytes));
        };
        // The driver's padding is known only afterwards.
        drop(Charge::new(device, rows * width_bytes)?);
        let (address, pitch_bytes) = gpu.allocate_pitched(width_bytes, rows)?;
        let bytes = rows * pitch_bytes;
        let mut buffer = Self::own(device, address, bytes, Origin::Driver, Charge::default());
        buffer.charge = Charge::new(device, bytes)?;
        Ok((buffer, pitch_bytes))
    }

    /// # Safety
    /// These bytes are a whole allocation on that GPU, for `cuMemFree` to free, and no one else's.
    #[cfg(feature = "cuda")]
    pub unsafe fn adopt(device: &Device, address: Address, bytes: usize) -> Self {
        let origin = if bytes == 0 { Origin::Nothing } else { Origin::Driver };
        Self::own(device, address, bytes, origin, Charge::forced(device, bytes))
    }

    /// Leaves a GPU's memory for the caller to free. It must never have been shared.
    #[cfg(feature = "cuda")]
    pub fn disown(mut self) -> Address {
        assert!(self.device.is_cuda() && self.joint.get().is_none());
        self.origin = Origin::Nothing;
        self.address
    }

    /// # Safety
    /// The sibling follows all the work that has been queued on this buffer.
    pub unsafe fn move_to(&mut self, sibling: &Device) {
        self.charge = Charge::forced(sibling, self.bytes);
        self.device = sibling.clone();
    }

    /// The same memory, from the host or a GPU's pool, for a sibling to read.
    ///
    /// # Safety
    /// No more writes will be queued, and the sibling follows the earlier ones before it reads.
    pub unsafe fn share_with(&self, sibling: &Device) -> Self {
        let origin = match &self.origin {
            Origin::Host(memory) => Origin::Host(memory.clone()),
            Origin::Pool | Origin::Nothing => Origin::Nothing,
            Origin::Driver => unreachable!("offsets and plans come from the pool"),
        };
        let mut share = Self::own(sibling, self.address, self.bytes, origin, Charge::default());
        if self.bytes > 0 && sibling.is_cuda() {
            let joint = || Arc::new(Joint { device: self.device.clone(), address: self.address });
            share.joint = self.joint.get_or_init(joint).clone().into();
        }
        share
    }

    /// Its first `bytes`, which are not zero. The rest stays allocated for as long as it lives.
    pub fn truncated(mut self, bytes: usize) -> Self {
        self.bytes = self.bytes.min(bytes);
        self
    }

    /// Uploads `values`, and waits.
    pub fn from_slice<T: Element>(device: &Device, values: &[T]) -> Result<Self> {
        let buffer = Self::new::<T>(device, values.len())?;
        let all = Rectangle::line(buffer.bytes);
        // SAFETY: both hold exactly these bytes, and the buffer is not yet shared.
        unsafe { device.transfer(Transfer::upload(values.as_ptr().cast(), buffer.address, all))? };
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
        let mut values = host_vec(len)?;
        self.read_into(first, &mut values).map(|()| values)
    }

    /// As [`read`](Self::read), into memory that the caller has.
    pub fn read_into<T: Element>(&self, first: usize, values: &mut [T]) -> Result<()> {
        assert!(first + values.len() <= self.bytes / size_of::<T>());
        let from = self.address + (first * size_of::<T>()) as Address;
        let all = Rectangle::line(size_of_val(values));
        // SAFETY: both hold these bytes, as just checked.
        unsafe { self.device.transfer(Transfer::download(from, values.as_mut_ptr().cast(), all)) }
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
        let Some(gpu) = self.device.gpu() else { return };
        if let Some(joint) = self.joint.take() {
            if !gpu.stop_sharing() {
                // Better never freed than freed under this stream's work.
                mem::forget(joint);
            }
            return;
        }
        match self.origin {
            // SAFETY: the pool gave this address, and all work on it is already queued.
            Origin::Pool => unsafe { gpu.free(self.address) },
            // SAFETY: likewise for the driver.
            Origin::Driver => unsafe { gpu.free_unpooled(self.address) },
            _ => {}
        }
    }
}

impl Drop for Joint {
    fn drop(&mut self) {
        let Some(gpu) = self.device.gpu() else { return };
        // SAFETY: the pool gave this address, and each buffer that held it has stopped sharing.
        unsafe { gpu.free_shared(self.address) };
    }
}
