//! Runs other crates' readers, which may panic on a damaged file, or allocate whatever it claims.
//!
//! A failed allocation aborts and cannot be caught, so the allocator itself ends the command, with
//! the usual message and status. Nothing has been written by then.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process;
use std::sync::Once;

use anyhow::{Result, anyhow};

use super::{expansion, memory};

thread_local! {
    /// The largest allocation allowed, while a reader runs on this thread.
    static LIMIT: Cell<Option<u64>> = const { Cell::new(None) };
    static FILE_NAME: Cell<String> = const { Cell::new(String::new()) };
}

/// Calls `read`. A panic becomes an error, and an allocation of more than `limit` bytes an exit.
pub fn run<T>(file_name: String, limit: u64, read: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if LIMIT.get().is_none() {
                report(panic);
            }
        }));
    });

    FILE_NAME.set(file_name);
    LIMIT.set(Some(limit));
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    LIMIT.set(None);
    outcome.unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!("the file is damaged: {}", cause.unwrap_or("its reader gave up")))
    })
}

struct Limited;

#[global_allocator]
static ALLOCATOR: Limited = Limited;

// SAFETY: each call goes to the system's allocator unchanged, or ends the process. `LIMIT` needs no
// allocation or destructor, so reading it neither recurses nor unwinds.
unsafe impl GlobalAlloc for Limited {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: our caller makes the promises that `System` needs.
        within_limit(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        within_limit(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and every block came from `System`.
        within_limit(bytes, || unsafe { System.realloc(block, layout, bytes) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

fn within_limit(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let Some(limit) = LIMIT.get() else { return allocate() };
    if bytes as u64 > limit {
        give_up(Some(limit));
    }
    let block = allocate();
    if block.is_null() {
        give_up(None);
    }
    block
}

/// An allocator must not unwind, and `extern "C"` makes sure of that.
#[cold]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
extern "C" fn give_up(passed_limit: Option<u64>) -> ! {
    LIMIT.set(None);
    let cause = passed_limit.map_or_else(|| memory::OUT_OF_MEMORY.to_owned(), expansion::refusal);
    let _ = writeln!(io::stderr(), "error: {}: {cause}", FILE_NAME.take());
    process::exit(1)
}
