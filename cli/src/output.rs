//! Writing the user's file, so that nothing half-written outlives the command.

use serrate_files::Monitor;

/// Removes a half-written file if the command is interrupted.
pub struct RemoveOnInterrupt;

impl Monitor for RemoveOnInterrupt {
    #[cfg(unix)]
    fn draft_starts(&self, draft: &std::path::Path) -> std::io::Result<()> {
        crate::interrupt::remove_at_end(draft)
    }
}
