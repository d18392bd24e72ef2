//! NumPy's `.npy` arrays, and the sparse matrices that SciPy saves as a zip of them.

mod array;
mod entries;
mod npz;

use anyhow::{Result, bail};

use super::source::BinaryFile;
use super::{HostRows, Reader, memory};
use array::Array;
pub use npz::read_npz;

/// A matrix gives its rows, and a vector is one row.
pub fn read_npy(file: &BinaryFile, reader: &Reader) -> Result<HostRows> {
    reader.options.expect_no_column(".npy")?;
    let Array { shape, values } = Array::read(&mut file.counted(reader)?, file.bytes)?;
    let (rows, width) = match shape[..] {
        [width] => (1, width),
        [rows, width] => (rows, width),
        _ => bail!("expected an array of one or two dimensions, found the shape {shape:?}"),
    };
    let offsets = memory::even_offsets(rows, width)?;
    let values = values.into_dtype(reader.dtype, &|index| format!("row {}", index / width))?;
    Ok(HostRows { name: None, offsets, values, notes: Vec::new() })
}
