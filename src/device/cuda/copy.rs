//! Copies to, from and within a GPU.

use std::ptr;
use std::sync::Arc;

use cust::sys;
use cust::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE as DEVICE, CU_MEMORYTYPE_HOST as HOST};

use super::Gpu;
use super::status::driver;
use crate::Result;
use crate::device::Address;
use crate::device::transfer::{Direction, Transfer};

impl Gpu {
    /// # Safety
    /// The bytes are ours to write.
    pub unsafe fn zero(&self, address: Address, bytes: usize) -> Result<()> {
        let _entered = self.enter_to_queue()?;
        // SAFETY: the caller's promise.
        unsafe {
            driver!(cuMemsetD8Async(address, 0, bytes, self.stream.raw()))?;
            self.recording().map_or(Ok(()), |mut graph| graph.add_zeroing(address, bytes))
        }
    }

    /// # Safety
    /// Both hold `bytes` on this GPU, they do not overlap, and `to` is ours to write.
    pub unsafe fn copy(&self, from: Address, to: Address, bytes: usize) -> Result<()> {
        self.refuse_in_graph("the driver's copy")?;
        let _entered = self.enter_to_queue()?;
        // SAFETY: the caller's promise.
        unsafe { driver!(cuMemcpyDtoDAsync_v2(to, from, bytes, self.stream.raw())) }
    }

    /// # Safety
    /// As for `Device::queue_transfer`, and the copy is not empty.
    pub unsafe fn queue(self: &Arc<Self>, transfer: Transfer) -> Result<()> {
        let _entered = self.enter_to_queue()?;
        let staged = self.should_stage(transfer)?;
        // SAFETY: the caller's promise.
        unsafe { if staged { self.stage(transfer) } else { self.queue_directly(transfer) } }
    }

    /// # Safety
    /// As for [`queue`](Self::queue).
    pub(super) unsafe fn queue_directly(&self, transfer: Transfer) -> Result<()> {
        let _entered = self.enter()?;
        let (stream, part) = (self.stream.raw(), transfer.part);
        let widest_pitch = part.host_pitch_bytes.max(part.device_pitch_bytes);
        if part.rows > 1 && widest_pitch <= self.card.max_pitch_bytes {
            // SAFETY: the caller's promise.
            return unsafe { driver!(cuMemcpy2DAsync_v2(&describe(transfer), stream)) };
        }
        let bytes = part.width_bytes;
        // SAFETY: the caller's promise.
        transfer.row_starts().try_for_each(|(host, device)| unsafe {
            match transfer.direction {
                Direction::Upload => {
                    driver!(cuMemcpyHtoDAsync_v2(device, host as _, bytes, stream))
                }
                Direction::Download => {
                    driver!(cuMemcpyDtoHAsync_v2(host as _, device, bytes, stream))
                }
            }
        })
    }
}

/// The driver reads whichever of a side's two addresses its memory type names.
fn describe(Transfer { direction, host, device, part }: Transfer) -> sys::CUDA_MEMCPY2D {
    let on_host = (HOST, host, part.host_pitch_bytes);
    let on_device = (DEVICE, device, part.device_pitch_bytes);
    let ((from_type, from, from_pitch), (to_type, to, to_pitch)) = match direction {
        Direction::Upload => (on_host, on_device),
        Direction::Download => (on_device, on_host),
    };
    sys::CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: from_type,
        srcHost: from as _,
        srcDevice: from,
        srcArray: ptr::null_mut(),
        srcPitch: from_pitch,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: to_type,
        dstHost: to as _,
        dstDevice: to,
        dstArray: ptr::null_mut(),
        dstPitch: to_pitch,
        WidthInBytes: part.width_bytes,
        Height: part.rows,
    }
}
