//! Reads a file into rows of numbers. `docs/files.md` gives the conventions and the limits.

mod collector;
mod column;
mod columnar;
mod contain;
mod contents;
mod convert;
mod expansion;
mod format;
mod host_rows;
mod json;
mod lines;
mod list_cells;
mod matrix;
mod matrix_market;
mod memory;
mod nulls;
mod number;
mod numpy;
mod options;
mod padding;
mod progress;
mod reader;
mod remote;
mod seekable;
mod singles;
mod source;
mod sparse;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod whole_table;

use serrate::DType;

use crate::{Nulls, Values};
pub use column::Choices;
pub use host_rows::{HostRows, RowBatches};
pub use matrix::SparseMatrix;
use number::Element;
use options::Options;
pub use options::{DecimalMark, Thousands};
pub use reader::{GroupSize, Outline, Reader};
pub use remote::Remote;
pub use tables::Tables;
