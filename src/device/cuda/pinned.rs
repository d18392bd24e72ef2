//! Host memory that a GPU can reach directly.

use std::ptr;

use super::status::{INVALID_VALUE, OUT_OF_MEMORY, clean_up, driver};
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
        let start = ptr::with_exposed_provenance_mut(self.address as usize);
        clean_up(|| {
            let _entered = self.card.context.enter()?;
            // SAFETY: `pin` gave the address, and whoever queued a copy of it has waited for that.
            unsafe { driver!(cuMemFreeHost(start)) }
        });
    }
}

impl Gpu {
    /// `bytes` must not be zero.
    pub fn pin(&self, bytes: usize) -> Result<PageLocked> {
        let _entered = self.enter()?;
        let mut start = ptr::null_mut();
        // SAFETY: it writes one pointer.
        match unsafe { driver!(cuMemAllocHost_v2(&raw mut start, bytes)) } {
            // The driver calls an absurd size invalid, and nothing else here can be.
            Err(Error::Driver { code: OUT_OF_MEMORY | INVALID_VALUE, .. }) => {
                return Err(Error::OutOfMemory { device: "pinned host memory".into(), bytes });
            }
            outcome => outcome?,
        }
        Ok(PageLocked { card: self.card, address: start.expose_provenance() as Address })
    }
}
