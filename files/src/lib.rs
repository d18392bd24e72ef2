//! Files to and from `serrate`'s arrays: Parquet, Arrow, NumPy, SciPy, Matrix Market, JSON and CSV.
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

pub use error::{Error, ErrorKind, Result};
pub use monitor::Monitor;
pub use printable::{name_of, printable};
pub use read::{DecimalMark, HostRows, Reader, RowBatches, SparseMatrix, Thousands};
pub use serrate::arrow_60::Nulls;
pub use values::Values;
pub use write::{Results, Shape, Writer, replace, write_json_lines};
