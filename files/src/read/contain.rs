//! Runs the decoders of binary formats, which may panic on a damaged file, under a limit on memory.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow, ensure};

use crate::{ErrorKind, Monitor};

/// How many allocations of the largest size a reader may hold at once. A sparse matrix needs most.
pub const LARGEST_AT_ONCE: u64 = 4;

thread_local! {
    /// The most bytes that an array may take, while a decoder runs on this thread.
    static LIMIT: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// Calls `decode`, whose panic becomes an error. Our own arrays may take `limit` bytes each. Only the
/// monitor can hold other crates to that.
pub fn run<T>(monitor: &dyn Monitor, limit: u64, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    LIMIT.set(limit);
    monitor.decoding_starts(limit, limit.saturating_mul(LARGEST_AT_ONCE));
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    monitor.decoding_ends();
    LIMIT.set(u64::MAX);
    outcome.unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!("the file is damaged: {}", cause.unwrap_or("its reader gave up")))
    })
}

/// Fails if an array of so many items, of so many bytes each, would pass the limit.
pub fn expect_room(items: usize, item_bytes: usize) -> Result<()> {
    let limit = LIMIT.get();
    ensure!(items.saturating_mul(item_bytes) as u64 <= limit, ErrorKind::Expansion { limit });
    Ok(())
}
