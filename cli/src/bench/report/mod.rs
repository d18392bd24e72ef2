//! `--report`: the benchmark's results as one page that needs no other file.

mod chart;
mod page;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serrate::Device;

use super::Section;
use crate::output::RemoveOnInterrupt;

/// Insists on the extension, so that `bench --report DATA` cannot overwrite the data.
pub fn parse_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "html" || extension == "htm").then_some(path).ok_or("it must end in .html")
}

/// Fails now if the folder cannot be written, and not after a long run.
pub fn check_folder(path: &Path) -> Result<()> {
    tempfile::tempfile_in(folder_of(path)).map(drop).with_context(|| path.display().to_string())
}

/// An earlier file stays whole until the new one is.
pub fn save(path: &Path, device: &Device, sections: &[Section]) -> Result<()> {
    let page = page::page(device, sections)?.into_string();
    Ok(serrate_files::replace(path, page.as_bytes(), &RemoveOnInterrupt)?)
}

fn folder_of(path: &Path) -> PathBuf {
    path.with_file_name(".")
}
