//! The CPU device's memory.

use std::alloc::{self, Layout};
use std::{ptr, slice};

use super::{Address, Device, Element};
use crate::{Error, Result};

/// Zeroed memory that starts on a cache line.
pub struct HostMemory {
    start: usize,
    layout: Layout,
    aligned: Address,
}

impl HostMemory {
    pub fn new(bytes: usize, align: usize) -> Result<Self> {
        // Aligned by hand, since only unaligned requests get their zeros lazily from the system.
        let align = align.max(64);
        let layout = Layout::array::<u8>(bytes + align).map_err(|_| Error::TooLarge)?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) }.expose_provenance();
        if start == 0 {
            return Err(out_of_host_memory(bytes));
        }
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(start, layout.size());
        Ok(Self { start, layout, aligned: start.next_multiple_of(align) as Address })
    }

    pub fn address(&self) -> Address {
        self.aligned
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(self.start), self.layout) }
    }
}

/// Faulting in a large result 4 KiB at a time can take as long as computing it.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: usize, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (first, end) = (start.next_multiple_of(HUGE_PAGE), (start + bytes) / HUGE_PAGE * HUGE_PAGE);
    if first < end {
        let first_page = ptr::with_exposed_provenance_mut(first);
        // SAFETY: the pages are ours, and the advice changes no byte of them, even if it is refused.
        unsafe { libc::madvise(first_page, end - first, libc::MADV_HUGEPAGE) };
    }
}

pub fn out_of_host_memory(bytes: usize) -> Error {
    Error::OutOfMemory { device: Device::cpu().to_string(), bytes }
}

/// # Safety
/// `address` starts `len` values in host memory that lives, unwritten, for `'a`.
pub unsafe fn host_slice<'a, T: Element>(address: Address, len: usize) -> &'a [T] {
    // SAFETY: the caller's promise. The CPU device's memory is aligned and always initialised.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(address as usize), len) }
}

/// # Safety
/// `address` starts `len` values in host memory that lives, and nothing else uses, for `'a`.
pub unsafe fn host_slice_mut<'a, T: Element>(address: Address, len: usize) -> &'a mut [T] {
    // SAFETY: the caller's promise. The CPU device's memory is aligned and always initialised.
    unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(address as usize), len) }
}
