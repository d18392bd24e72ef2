//! Limits the allocations of other crates' decoders, which believe what a damaged file claims.
//!
//! A failed allocation aborts and cannot be caught, so the allocator itself ends the command, with
//! the usual message and status.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Once;
use std::{panic, process};

use serrate_files::ErrorKind;

#[derive(Clone, Copy)]
struct Limit {
    largest: u64,
    total: u64,
}

thread_local! {
    /// What is allowed, while a decoder runs on this thread.
    static LIMIT: Cell<Option<Limit>> = const { Cell::new(None) };
    /// The bytes that the decoder holds.
    static HELD: Cell<u64> = const { Cell::new(0) };
    /// The file that the error names, while there is a limit.
    static DECODED: Cell<String> = const { Cell::new(String::new()) };
    /// Whether a failed allocation on this thread ends the command even with no limit.
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    /// What that error is then about.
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

/// From now on this thread exits the command on an allocation of more than `largest` bytes, or on
/// smaller ones that add up to more than `total`. Its panics are not printed, since they become errors.
pub fn start_limit(file_name: String, largest: u64, total: u64) {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if LIMIT.get().is_none() {
                report(panic);
            }
        }));
    });
    DECODED.set(file_name);
    HELD.set(0);
    LIMIT.set(Some(Limit { largest, total }));
}

pub fn end_limit() {
    LIMIT.set(None);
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
    if let Some(Limit { largest, total }) = LIMIT.get() {
        HELD.set(HELD.get().saturating_add(bytes as u64));
        if bytes as u64 > largest || HELD.get() > total {
            give_up(&ErrorKind::Expansion { limit: largest });
        }
    }
    let block = allocate();
    if block.is_null() && (IS_GUARDED.get() || LIMIT.get().is_some()) {
        give_up(&ErrorKind::OutOfMemory);
    }
    block
}

/// Allocates nothing, since nothing may be left. An allocator must not unwind, and `extern "C"`
/// makes sure of that.
#[cold]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
extern "C" fn give_up(cause: &dyn Display) -> ! {
    let subject = if LIMIT.take().is_some() { DECODED.take() } else { SUBJECT.take() };
    IS_GUARDED.set(false);
    let _ = writeln!(io::stderr(), "error: {subject}: {cause}");
    process::exit(1)
}
