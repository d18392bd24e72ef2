//! The most memory that the library's pool on a GPU has held, as the driver counts it.

use std::ptr;

use serrate::cust::sys::{self, CUmemPool_attribute as Attribute, CUresult::CUDA_SUCCESS};
use serrate::{Device, DeviceVector};

/// The high-water mark of the memory in use.
pub const USED: Attribute = Attribute::CU_MEMPOOL_ATTR_USED_MEM_HIGH;

/// Runs `work`, and gives the pool's high-water marks during it, in bytes.
pub fn measure<const N: usize>(
    device: &Device,
    marks: [Attribute; N],
    work: impl FnOnce(),
) -> [usize; N] {
    let pool = pool_of(device);
    // SAFETY: the pool lives for ever, and each mark is a `u64`.
    unsafe {
        assert_eq!(sys::cuCtxSynchronize(), CUDA_SUCCESS);
        assert_eq!(sys::cuMemPoolTrimTo(pool, 0), CUDA_SUCCESS);
        for mark in marks {
            let zero = &mut 0u64;
            assert_eq!(
                sys::cuMemPoolSetAttribute(pool, mark, ptr::from_mut(zero).cast()),
                CUDA_SUCCESS
            );
        }
    }
    work();
    marks.map(|mark| {
        let mut bytes = 0u64;
        // SAFETY: as above.
        let status = unsafe { sys::cuMemPoolGetAttribute(pool, mark, (&raw mut bytes).cast()) };
        assert_eq!(status, CUDA_SUCCESS);
        bytes as usize
    })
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
