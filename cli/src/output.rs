//! Writing the user's file, so that nothing half-written outlives the command.

use serrate_files::Monitor;

/// Has a draft removed if the command is interrupted.
pub struct Tidy;

impl Monitor for Tidy {
    #[cfg(unix)]
    fn draft_starts(&self, draft: &std::path::Path) -> std::io::Result<()> {
        crate::interrupt::remove_at_end(draft)
    }
}
