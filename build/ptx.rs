//! The committed PTX.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

use crate::Result;

/// The files below `folder`, in order, without hidden ones.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path())?);
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

pub fn refuse_stale() -> Result {
    let recorded = fs::read_to_string("ptx/sources.sha256")?;
    let mut unseen: Vec<&str> = recorded.lines().collect();
    let stale = |what: &str| println!("cargo::error=ptx/ is stale: {what}. Run scripts/ptx");
    for path in files_in(Path::new("kernels"))? {
        let name = path.to_string_lossy().replace('\\', "/");
        let line = format!("{:x}  {name}", Sha256::digest(fs::read(&path)?));
        if !unseen.contains(&line.as_str()) {
            stale(&format!("{name} has changed"));
        }
        unseen.retain(|recorded| !recorded.ends_with(&name));
    }
    if !unseen.is_empty() {
        stale("a file of kernels/ is gone");
    }
    Ok(())
}

/// An array of each module's name and compressed text.
pub fn list_modules() -> Result<String> {
    let mut list = String::from("[");
    for path in files_in(&env::current_dir()?.join("ptx"))? {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file.strip_suffix(".ptx.zst") {
            writeln!(list, "({name:?}, include_bytes!({path:?})),")?;
        }
    }
    Ok(list + "]")
}
