//! `extra_bytes` gives the most that some work held at once, on the device that the build tests.

#[cfg(not(feature = "cuda"))]
mod host;
#[cfg(feature = "cuda")]
mod pool;

#[cfg(not(feature = "cuda"))]
pub use host::extra_bytes;

#[cfg(feature = "cuda")]
pub fn extra_bytes(device: &serrate::Device, work: impl FnOnce()) -> usize {
    use serrate::cust::sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_HIGH as USED;
    let probe = || drop(serrate::DeviceVector::<u8>::zeros(device, 1));
    let before = pool::measure(device, USED, probe);
    pool::measure(device, USED, work).saturating_sub(before)
}
