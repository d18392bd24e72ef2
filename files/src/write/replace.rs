//! Replaces a file in one step, once its successor is whole.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::Monitor;

/// A failure leaves the earlier file as it was, and no other.
pub fn replace(
    path: &Path,
    monitor: &dyn Monitor,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    let write_to = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        anyhow::Ok(out.flush()?)
    };
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        // A pipe or a device must stay what it is.
        return write_to(&File::create(path)?);
    }
    let permissions = earlier.map(|earlier| earlier.permissions());
    ensure!(!permissions.as_ref().is_some_and(fs::Permissions::readonly), "it is read-only");

    // A link keeps pointing at the file.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Made as any new file is, where `tempfile` alone would make it private.
    let create = |draft: &Path| {
        monitor.draft_starts(draft)?;
        File::create_new(draft)
    };
    let folder = path.parent().unwrap_or(&path);
    let successor = tempfile::Builder::new().prefix(".serrate-").make_in(folder, create)?;
    if let Some(permissions) = permissions {
        successor.as_file().set_permissions(permissions)?;
    }
    write_to(successor.as_file())?;
    successor.as_file().sync_all()?;
    successor.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
