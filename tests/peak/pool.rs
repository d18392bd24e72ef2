//! The most memory that the library's pool on a GPU has held, as the driver counts it.

use std::ptr;

use serrate::cust::sys::{self, CUmemPool_attribute as Attribute, CUresult::CUDA_SUCCESS};
use serrate::{Device, DeviceVector};

/// Runs `work`, and gives one of the pool's high-water marks during it, in bytes.
pub fn measure(device: &Device, mark: Attribute, work: impl FnOnce()) -> usize {
    let (pool, mut bytes) = (pool_of(device), 0u64);
    // SAFETY: the pool lives for ever, and the mark is a `u64`.
    unsafe {
        assert_eq!(sys::cuCtxSynchronize(), CUDA_SUCCESS);
        assert_eq!(sys::cuMemPoolTrimTo(pool, 0), CUDA_SUCCESS);
        assert_eq!(sys::cuMemPoolSetAttribute(pool, mark, (&raw mut bytes).cast()), CUDA_SUCCESS);
        work();
        assert_eq!(sys::cuMemPoolGetAttribute(pool, mark, (&raw mut bytes).cast()), CUDA_SUCCESS);
    }
    bytes as usize
}

fn pool_of(device: &Device) -> sys::CUmemoryPool {
    let probe = DeviceVector::<u8>::zeros(device, 1).unwrap();
    device.synchronize().unwrap();
    let mut which = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
    let mut pool: sys::CUmemoryPool = ptr::null_mut();
    let (mut slot, address) = ((&raw mut pool).cast(), probe.as_device_ptr().address());
    // SAFETY: it writes one pool handle.
    let status = unsafe { sys::cuPointerGetAttributes(1, &raw mut which, &raw mut slot, address) };
    assert!(status == CUDA_SUCCESS && !pool.is_null());
    pool
}
