//! The host memory that a device copies fastest.

use std::ptr;

use super::cpu::HostMemory;
use super::cuda::PageLocked;
use super::{Address, Device};
use crate::Result;

/// Zeroed host memory: pinned for a GPU, and ordinary for the CPU.
pub struct PinnedMemory {
    address: Address,
    _locked: Option<PageLocked>,
    _ordinary: Option<HostMemory>,
}

impl PinnedMemory {
    pub fn new(device: &Device, bytes: usize, align: usize) -> Result<Self> {
        let Some(gpu) = device.gpu().filter(|_| bytes > 0) else {
            let memory = HostMemory::new(bytes, align)?;
            return Ok(Self { address: memory.address(), _locked: None, _ordinary: Some(memory) });
        };
        // The driver promises no alignment.
        let memory = gpu.pin(bytes + (align - 1))?;
        let address = memory.address().next_multiple_of(align as Address);
        // SAFETY: these bytes lie within the new allocation.
        unsafe { ptr::with_exposed_provenance_mut::<u8>(address as usize).write_bytes(0, bytes) };
        Ok(Self { address, _locked: Some(memory), _ordinary: None })
    }

    pub fn address(&self) -> Address {
        self.address
    }
}
