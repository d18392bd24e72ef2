//! Allocating and freeing on a GPU.

use std::ptr;

use cust::sys::{self, CUmemPool_attribute as Attribute};

use super::Gpu;
use super::handle::Handle;
use super::status::{OUT_OF_MEMORY, clean_up, driver};
use crate::device::Address;
use crate::{Error, Result};

/// A stream-ordered pool of our own, so that its settings affect no other library.
pub struct Pool(Handle<sys::CUmemPoolHandle_st>);

impl Pool {
    pub fn new(device: sys::CUdevice) -> Result<Self> {
        let properties = sys::CUmemPoolProps {
            allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: sys::CUmemLocation {
                type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                id: device,
            },
            win32SecurityAttributes: ptr::null_mut(),
            reserved: [0; 64],
        };
        // SAFETY: it reads the properties and writes one handle.
        let create = |handle| unsafe { driver!(cuMemPoolCreate(handle, &raw const properties)) };
        let pool = Self(Handle::new(create)?);

        // By default a pool gives its memory back at every wait, and must then ask for it again.
        let (threshold, mut keep_bytes) = (Attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX);
        // SAFETY: this attribute is a `u64`.
        unsafe {
            driver!(cuMemPoolSetAttribute(pool.raw(), threshold, (&raw mut keep_bytes).cast()))?
        };
        Ok(pool)
    }

    fn raw(&self) -> sys::CUmemoryPool {
        self.0.0
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: a pool is dropped only if its GPU fails to start, and so has no buffers.
        clean_up(|| unsafe { driver!(cuMemPoolDestroy(self.raw())) });
    }
}

impl Gpu {
    pub fn allocate(&self, bytes: usize) -> Result<Address> {
        self.obtain(bytes, |address, stream| {
            // SAFETY: it writes one address. The pool and the stream are alive.
            unsafe {
                driver!(cuMemAllocFromPoolAsync(address, bytes, self.card.pool.raw(), stream))
            }
        })
    }

    pub fn allocate_unpooled(&self, bytes: usize) -> Result<Address> {
        // SAFETY: it writes one address.
        self.obtain(bytes, |address, _| unsafe { driver!(cuMemAlloc_v2(address, bytes)) })
    }

    /// Also returns the pitch in bytes.
    pub fn allocate_pitched(&self, width_bytes: usize, rows: usize) -> Result<(Address, usize)> {
        const WIDEST_ACCESS: u32 = 16;
        let mut pitch_bytes = 0;
        let address = self.obtain(width_bytes * rows, |address, _| {
            let pitch = &raw mut pitch_bytes;
            // SAFETY: it writes one address and one size.
            unsafe { driver!(cuMemAllocPitch_v2(address, pitch, width_bytes, rows, WIDEST_ACCESS)) }
        })?;
        Ok((address, pitch_bytes))
    }

    /// Allocates, emptying the pool and trying once more if memory is short.
    fn obtain(
        &self,
        bytes: usize,
        mut allocate: impl FnMut(*mut Address, sys::CUstream) -> Result<()>,
    ) -> Result<Address> {
        let _entered = self.enter()?;
        let mut address = 0;
        // Absurd sizes are refused here, since the driver calls some of them invalid instead.
        for _ in (0..2).filter(|_| bytes <= self.memory_bytes()) {
            match allocate(&raw mut address, self.stream.raw()) {
                Err(Error::Driver { code: OUT_OF_MEMORY, .. }) => self.release_unused()?,
                outcome => return outcome.map(|()| address),
            }
        }
        Err(Error::OutOfMemory { device: format!("cuda:{}", self.ordinal()), bytes })
    }

    pub fn release_unused(&self) -> Result<()> {
        // Any of the pool's streams may have frees queued.
        self.card.context.synchronize()?;
        // SAFETY: the pool is alive, and keeps whatever is in use.
        unsafe { driver!(cuMemPoolTrimTo(self.card.pool.raw(), 0)) }
    }

    /// What the pool has taken from the driver, in use or not.
    pub fn pool_bytes(&self) -> Result<usize> {
        let (reserved, mut bytes) = (Attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, 0u64);
        let _entered = self.enter()?;
        // SAFETY: this attribute is a `u64`.
        unsafe {
            driver!(cuMemPoolGetAttribute(self.card.pool.raw(), reserved, (&raw mut bytes).cast()))?
        };
        Ok(bytes as usize)
    }

    /// # Safety
    /// [`allocate`](Self::allocate) gave the address, and no more work on it will be queued.
    pub unsafe fn free(&self, address: Address) {
        if let Some(mut recording) = self.recording() {
            return recording.hold(address);
        }
        clean_up(|| {
            let _entered = self.enter()?;
            // SAFETY: the caller's promise. The stream frees it after the work already queued.
            unsafe { driver!(cuMemFreeAsync(address, self.stream.raw())) }
        });
    }

    /// Makes every later [`free_shared`](Self::free_shared) wait for the work queued here so far,
    /// and says whether it could.
    pub fn stop_sharing(&self) -> bool {
        let mut ordered = false;
        clean_up(|| {
            // SAFETY: both streams are alive.
            unsafe { self.order(self.raw_stream(), self.card.sweeper.raw().cast())? };
            ordered = true;
            Ok(())
        });
        ordered
    }

    /// # Safety
    /// As for [`free`](Self::free), and each stream that used the memory has since called
    /// [`stop_sharing`](Self::stop_sharing).
    pub unsafe fn free_shared(&self, address: Address) {
        clean_up(|| {
            let _entered = self.enter()?;
            // SAFETY: the caller's promise, by which the sweeper is behind all that work.
            unsafe { driver!(cuMemFreeAsync(address, self.card.sweeper.raw())) }
        });
    }

    /// # Safety
    /// As for [`free`](Self::free), for the other two ways to allocate.
    pub unsafe fn free_unpooled(&self, address: Address) {
        clean_up(|| {
            let _entered = self.enter()?;
            self.synchronize()?;
            // SAFETY: the caller's promise, and the queued work is done.
            unsafe { driver!(cuMemFree_v2(address)) }
        });
    }
}
