//! What a program can do around reading and writing, and a library should not.

use std::io;
use std::path::Path;

/// Hears of the work as it goes. The `serrate` command's draws a progress bar, limits its allocator
/// and clears up after a signal. Each method does nothing unless it is given, and `()` gives none.
#[allow(unused_variables, reason = "the names are documentation")]
pub trait Monitor: Send + Sync {
    /// So many bytes of the file have been read. A pipe has no total.
    fn progress(&self, done: u64, total: Option<u64>) {}

    /// This thread starts to decode a binary file, where other crates may allocate what the file
    /// claims, or panic. A sound file needs no allocation over `largest` bytes, and holds no more
    /// than `total` at once. A panic is caught, and becomes an error.
    fn decoding_starts(&self, largest: u64, total: u64) {}

    /// That decoding has ended, whether well or not.
    fn decoding_ends(&self) {}

    /// A file of this name is about to be made, and will be renamed once it is whole. An error
    /// removes it, but a signal does not.
    fn draft_starts(&self, draft: &Path) -> io::Result<()> {
        Ok(())
    }
}

impl Monitor for () {}
