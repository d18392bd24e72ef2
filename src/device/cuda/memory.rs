//! Allocating and freeing on a GPU.

use std::ptr;

use cust::sys::{self, CUresult};

use super::Gpu;
use super::status::Check;
use crate::device::Address;
use crate::{Error, Result};

/// A stream-ordered pool of our own, so that its settings affect no other library.
pub struct Pool(sys::CUmemoryPool);

// SAFETY: the driver's pool calls may be made from any thread.
unsafe impl Send for Pool {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pool {}

impl Pool {
    pub fn new(device: cust::device::Device) -> Result<Self> {
        let properties = sys::CUmemPoolProps {
            allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: sys::CUmemLocation {
                type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                id: device.as_raw(),
            },
            win32SecurityAttributes: ptr::null_mut(),
            reserved: [0; 64],
        };
        let mut handle = ptr::null_mut();
        // SAFETY: it reads the properties and writes one handle.
        unsafe { sys::cuMemPoolCreate(&raw mut handle, &raw const properties) }
            .check("cuMemPoolCreate")?;
        let pool = Self(handle);

        // By default a pool gives its memory back at every wait, and must then ask for it again.
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        let mut keep_bytes = u64::MAX;
        // SAFETY: this attribute is a `u64`.
        unsafe { sys::cuMemPoolSetAttribute(pool.0, threshold, (&raw mut keep_bytes).cast()) }
            .check("cuMemPoolSetAttribute")?;
        Ok(pool)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: a pool is dropped only if its GPU fails to start, and so has no buffers.
        unsafe { sys::cuMemPoolDestroy(self.0) };
    }
}

impl Gpu {
    pub fn allocate(&self, bytes: usize) -> Result<Address> {
        self.obtain("cuMemAllocFromPoolAsync", bytes, |address, stream| {
            // SAFETY: it writes one address. The pool and the stream are alive.
            unsafe { sys::cuMemAllocFromPoolAsync(address, bytes, self.card.pool.0, stream) }
        })
    }

    pub fn allocate_unpooled(&self, bytes: usize) -> Result<Address> {
        // SAFETY: it writes one address.
        self.obtain("cuMemAlloc", bytes, |address, _| unsafe { sys::cuMemAlloc_v2(address, bytes) })
    }

    /// Also returns the pitch in bytes.
    pub fn allocate_pitched(&self, width_bytes: usize, rows: usize) -> Result<(Address, usize)> {
        const WIDEST_ACCESS: u32 = 16;
        let mut pitch_bytes = 0;
        let address = self.obtain("cuMemAllocPitch", width_bytes * rows, |address, _| {
            // SAFETY: it writes one address and one size.
            unsafe {
                sys::cuMemAllocPitch_v2(
                    address,
                    &raw mut pitch_bytes,
                    width_bytes,
                    rows,
                    WIDEST_ACCESS,
                )
            }
        })?;
        Ok((address, pitch_bytes))
    }

    /// Allocates, emptying the pool and trying once more if memory is short.
    fn obtain(
        &self,
        call: &'static str,
        bytes: usize,
        mut allocate: impl FnMut(&mut Address, sys::CUstream) -> CUresult,
    ) -> Result<Address> {
        let stream = self.enter()?;
        let mut address = 0;
        // Absurd sizes are refused here, since the driver calls some of them invalid instead.
        for _ in (0..2).filter(|_| bytes <= self.memory_bytes()) {
            match allocate(&mut address, stream) {
                CUresult::CUDA_ERROR_OUT_OF_MEMORY => self.release_unused()?,
                status => return status.check(call).map(|()| address),
            }
        }
        Err(Error::OutOfMemory { device: format!("cuda:{}", self.ordinal()), bytes })
    }

    fn release_unused(&self) -> Result<()> {
        // SAFETY: it takes no pointers. Any of the pool's streams may have frees queued.
        unsafe { sys::cuCtxSynchronize() }.check("cuCtxSynchronize")?;
        // SAFETY: the pool is alive, and keeps whatever is in use.
        unsafe { sys::cuMemPoolTrimTo(self.card.pool.0, 0) }.check("cuMemPoolTrimTo")
    }

    /// # Safety
    /// [`allocate`](Self::allocate) gave the address, and no more work on it will be queued.
    pub unsafe fn free(&self, address: Address) -> Result<()> {
        // SAFETY: the caller's promise. The stream frees it after the work already queued.
        unsafe { sys::cuMemFreeAsync(address, self.enter()?) }.check("cuMemFreeAsync")
    }

    /// Makes every later [`free_shared`](Self::free_shared) wait for the work queued here so far.
    pub fn stop_sharing(&self) -> Result<()> {
        // SAFETY: both streams are alive.
        unsafe { self.order(self.raw_stream(), self.card.sweeper.as_inner().cast()) }
    }

    /// # Safety
    /// As for [`free`](Self::free), and each stream that used the memory has since called
    /// [`stop_sharing`](Self::stop_sharing).
    pub unsafe fn free_shared(&self, address: Address) -> Result<()> {
        self.enter()?;
        // SAFETY: the caller's promise, by which the sweeper is behind all that work.
        unsafe { sys::cuMemFreeAsync(address, self.card.sweeper.as_inner()) }
            .check("cuMemFreeAsync")
    }

    /// # Safety
    /// As for [`free`](Self::free), for the other two ways to allocate.
    pub unsafe fn free_unpooled(&self, address: Address) -> Result<()> {
        self.synchronize()?;
        // SAFETY: the caller's promise, and the queued work is done.
        unsafe { sys::cuMemFree_v2(address) }.check("cuMemFree")
    }
}
