//! Copies to, from and within a GPU.

use std::ptr;

use cust::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE as DEVICE, CU_MEMORYTYPE_HOST as HOST};
use cust::sys::{self, CUmemorytype};

use super::Gpu;
use super::status::Check;
use crate::Result;
use crate::device::{Address, Rectangle};

impl Gpu {
    /// # Safety
    /// The bytes are ours to write.
    pub unsafe fn zero(&self, address: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { sys::cuMemsetD8Async(address, 0, bytes, self.enter()?) }.check("cuMemsetD8Async")
    }

    /// # Safety
    /// Both hold `bytes` on this GPU, they do not overlap, and `to` is ours to write.
    pub unsafe fn copy(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, self.enter()?) }
            .check("cuMemcpyDtoDAsync")
    }

    /// # Safety
    /// As for `Device::upload`.
    pub unsafe fn upload(&self, from: *const u8, to: Address, part: Rectangle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer((HOST, from.expose_provenance() as Address), (DEVICE, to), part) }
    }

    /// # Safety
    /// As for `Device::download`.
    pub unsafe fn download(&self, from: Address, to: *mut u8, part: Rectangle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer((DEVICE, from), (HOST, to.expose_provenance() as Address), part) }
    }

    /// Waits even after a failure: the host's memory is only borrowed, and may be pinned.
    unsafe fn transfer(&self, from: Side, to: Side, part: Rectangle) -> Result<()> {
        let stream = self.enter()?;
        let widest_pitch = part.from_pitch_bytes.max(part.to_pitch_bytes);
        let queued = if part.rows > 1 && widest_pitch <= self.max_pitch_bytes {
            // SAFETY: the caller's promise.
            unsafe { sys::cuMemcpy2DAsync_v2(&describe(from, to, part), stream) }
                .check("cuMemcpy2DAsync")
        } else {
            part.row_offsets().try_for_each(|(from_offset, to_offset)| {
                let (source, target) =
                    (from.1 + from_offset as Address, to.1 + to_offset as Address);
                let bytes = part.width_bytes;
                // SAFETY: the caller's promise.
                unsafe {
                    if from.0 == HOST {
                        sys::cuMemcpyHtoDAsync_v2(target, source as _, bytes, stream)
                            .check("cuMemcpyHtoDAsync")
                    } else {
                        sys::cuMemcpyDtoHAsync_v2(target as _, source, bytes, stream)
                            .check("cuMemcpyDtoHAsync")
                    }
                }
            })
        };
        queued.and(self.synchronize())
    }
}

type Side = (CUmemorytype, Address);

/// The driver reads whichever of a side's two addresses its memory type names.
fn describe(from: Side, to: Side, part: Rectangle) -> sys::CUDA_MEMCPY2D {
    sys::CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: from.0,
        srcHost: from.1 as _,
        srcDevice: from.1,
        srcArray: ptr::null_mut(),
        srcPitch: part.from_pitch_bytes,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: to.0,
        dstHost: to.1 as _,
        dstDevice: to.1,
        dstArray: ptr::null_mut(),
        dstPitch: part.to_pitch_bytes,
        WidthInBytes: part.width_bytes,
        Height: part.rows,
    }
}
