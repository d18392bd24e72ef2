//! An allocator that counts, and can refuse a large block.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// More than any bookkeeping takes, and less than most of the trial's arrays.
const LARGE_BYTES: usize = 8192;

static BYTES: AtomicUsize = AtomicUsize::new(0);
static LARGE_BLOCKS: AtomicUsize = AtomicUsize::new(0);
static COUNTDOWN: AtomicUsize = AtomicUsize::new(0);

pub fn bytes_in_use() -> usize {
    BYTES.load(SeqCst)
}

pub fn large_blocks_in_use() -> usize {
    LARGE_BLOCKS.load(SeqCst)
}

/// Refuses the `nth` large block from now, or none for 0. Gives what was left of the last countdown.
pub fn refuse_large_block(nth: usize) -> usize {
    COUNTDOWN.swap(nth, SeqCst)
}

#[global_allocator]
static ALLOCATOR: Fickle = Fickle;

struct Fickle;

// SAFETY: it gives what the system's allocator does, or null.
unsafe impl GlobalAlloc for Fickle {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let large = layout.size() >= LARGE_BYTES;
        if large && COUNTDOWN.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) == Ok(1) {
            return ptr::null_mut();
        }
        // SAFETY: the caller's promise.
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            BYTES.fetch_add(layout.size(), SeqCst);
            LARGE_BLOCKS.fetch_add(large.into(), SeqCst);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), SeqCst);
        LARGE_BLOCKS.fetch_sub((layout.size() >= LARGE_BYTES).into(), SeqCst);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
