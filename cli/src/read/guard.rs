//! Runs other crates' code, which may panic on a damaged file, or allocate more than there is.
//!
//! A failed allocation aborts and cannot be caught, so the allocator itself ends the command, with
//! the usual message and status.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process;
use std::sync::Once;

use anyhow::{Result, anyhow};

use super::{expansion, memory};

/// How many allocations of the largest size a reader may hold at once. A sparse matrix needs most.
pub const LARGEST_AT_ONCE: u64 = 4;

thread_local! {
    /// The largest allocation allowed, while a reader runs on this thread.
    static LIMIT: Cell<Option<u64>> = const { Cell::new(None) };
    /// The bytes that the reader holds.
    static HELD: Cell<u64> = const { Cell::new(0) };
    /// Whether a failed allocation on this thread ends the command.
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    /// What its last message then starts with.
    static SUBJECT: Cell<String> = const { Cell::new(String::new()) };
}

/// Calls `work`. If memory runs out, the command exits with a message about `subject`.
pub fn exit_if_out_of_memory<T>(subject: String, work: impl FnOnce() -> T) -> T {
    SUBJECT.set(subject);
    IS_GUARDED.set(true);
    let outcome = work();
    IS_GUARDED.set(false);
    outcome
}

/// Calls `read`. A panic becomes an error. An allocation of more than `limit` bytes becomes an exit,
/// and so do smaller ones that add up to `LARGEST_AT_ONCE` times that.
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

    HELD.set(0);
    LIMIT.set(Some(limit));
    let outcome = exit_if_out_of_memory(file_name, || panic::catch_unwind(AssertUnwindSafe(read)));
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

// SAFETY: each call goes to the system's allocator unchanged, or ends the process. `LIMIT`, `HELD` and
// `IS_GUARDED` need no allocation or destructor, so using them neither recurses nor unwinds.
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
        release(layout.size());
        // SAFETY: as for `alloc`, and every block came from `System`.
        within_limit(bytes, || unsafe { System.realloc(block, layout, bytes) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        release(layout.size());
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The block may be older than the reader, and so never have been counted.
fn release(bytes: usize) {
    HELD.set(HELD.get().saturating_sub(bytes as u64));
}

fn within_limit(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if let Some(limit) = LIMIT.get() {
        HELD.set(HELD.get().saturating_add(bytes as u64));
        if bytes as u64 > limit || HELD.get() / LARGEST_AT_ONCE > limit {
            give_up(&expansion::refusal(limit));
        }
    }
    let block = allocate();
    if block.is_null() && IS_GUARDED.get() {
        give_up(&memory::OUT_OF_MEMORY);
    }
    block
}

/// Allocates nothing, since nothing may be left. An allocator must not unwind, and `extern "C"`
/// makes sure of that.
#[cold]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
extern "C" fn give_up(cause: &dyn Display) -> ! {
    LIMIT.set(None);
    IS_GUARDED.set(false);
    let _ = writeln!(io::stderr(), "error: {}: {cause}", SUBJECT.take());
    process::exit(1)
}
