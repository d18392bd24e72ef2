//! Files to and from `serrate`'s arrays: Parquet, Arrow, NumPy, SciPy, Matrix Market, JSON and CSV.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let (events, totals) = (folder.path().join("events.jsonl"), folder.path().join("totals.parquet"));
//! use serrate::{Device, Table};
//!
//! std::fs::write(&events, r#"[{"muons": [{"pt": 30.5}, {"pt": 12}]}, {"muons": []}]"#)?;
//! let device = Device::best()?;
//! let table = serrate_files::read(&device, &events, &["muons.pt"])?;
//! let sums = table.ragged::<f64>("muons.pt")?.row_sum()?;
//! assert_eq!(sums.to_vec()?, [42.5, 0.0]);
//! serrate_files::write(&table.with("total", sums)?, &totals)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Reader`] has the options, batches and sparse matrices, and [`Writer`] writes in batches.
//!
//! The crate neither prints nor exits. `docs/files.md` gives each format's conventions, and the
//! limits on what a hostile file can do.

#[macro_use]
mod values;

mod error;
mod monitor;
mod printable;
mod read;
mod write;

use std::path::Path;

use serrate::{Device, Table};

pub use error::{Error, ErrorKind, Result};
pub use monitor::Monitor;
pub use printable::{name_of, printable};
pub use read::{
    DecimalMark, GroupSize, HostRows, Outline, Reader, Remote, RowBatches, SparseMatrix, Tables,
    Thousands,
};
pub use serrate::arrow_60::Nulls;
pub use values::Values;
pub use write::{Results, Shape, Writer, replace, write_json_lines};

/// Reads those columns of a file, or with no names all that a table can hold. A struct's or an
/// object's name means its fields, and `Jet_*` every name that starts so. A format that has no names
/// gives one column, `values`.
///
/// It drops any notes, such as that a header was skipped. [`Reader::table`] gives them.
///
/// # Errors
/// If the file cannot be read exactly, lacks a column, or has a null in one.
pub fn read(device: &Device, path: impl AsRef<Path>, columns: &[&str]) -> Result<Table> {
    Reader::new(path).table(device, columns).map(|(table, _)| table)
}

/// Writes a table as Parquet or Arrow, by the name's extension.
///
/// # Errors
/// If it cannot be written. Any earlier file is then as it was.
pub fn write(table: &Table, path: impl AsRef<Path>) -> Result<()> {
    Writer::new(path)?.tables([Ok(table.clone())])
}

/// In lower case, or empty if the name has none.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
