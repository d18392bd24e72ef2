//! Host memory that a GPU can reach directly.

use std::ptr;

use cust::sys::{self, CUresult};

use super::status::Check;
use super::{Card, Gpu};
use crate::device::Address;
use crate::{Error, Result};

/// Pinned bytes, not initialised. Every GPU sees them as pinned.
pub struct PageLocked {
    card: &'static Card,
    address: Address,
}

impl PageLocked {
    pub fn address(&self) -> Address {
        self.address
    }
}

impl Drop for PageLocked {
    fn drop(&mut self) {
        let _ = self.card.enter();
        // SAFETY: `pin` gave the address, and whoever queued a copy of it has waited for that.
        unsafe { sys::cuMemFreeHost(ptr::with_exposed_provenance_mut(self.address as usize)) };
    }
}

impl Gpu {
    /// `bytes` must not be zero.
    pub fn pin(&self, bytes: usize) -> Result<PageLocked> {
        self.enter()?;
        let mut start = ptr::null_mut();
        // SAFETY: it writes one pointer.
        match unsafe { sys::cuMemAllocHost_v2(&raw mut start, bytes) } {
            // The driver calls an absurd size invalid, and nothing else here can be.
            CUresult::CUDA_ERROR_OUT_OF_MEMORY | CUresult::CUDA_ERROR_INVALID_VALUE => {
                return Err(Error::OutOfMemory { device: "pinned host memory".into(), bytes });
            }
            status => status.check("cuMemAllocHost")?,
        }
        Ok(PageLocked { card: self.card, address: start.expose_provenance() as Address })
    }
}
