//! A sparse matrix on a device, with the column of each value.

use anyhow::{Result, bail, ensure};
use serrate::bytemuck::cast_slice;
use serrate::{Device, Number, RaggedDeviceArray};

use super::format::{Binary, Text};
use super::lines::Lines;
use super::source::Source;
use super::sparse::Matrix;
use super::{Reader, contain, matrix_market, numpy};

/// A sparse matrix by rows, each in column order and with duplicates summed.
#[derive(Debug)]
pub struct SparseMatrix<T: Number> {
    /// The stored values of each row.
    pub values: RaggedDeviceArray<T>,
    /// The column of each, from 0. It shares the offsets of `values`.
    pub columns: RaggedDeviceArray<u32>,
    /// How many columns the matrix has.
    pub width: usize,
}

/// The reader's type must be `T`.
pub fn read<T: Number>(device: &Device, reader: &Reader) -> Result<SparseMatrix<T>> {
    ensure!(reader.options.padding.is_none(), "a sparse matrix has no padding");
    let Matrix { rows, columns, width } = match Source::open(reader)? {
        Source::Binary(Binary::Npz, file) => {
            contain::run(&*reader.monitor, file.limit, || numpy::read_npz(&file, reader, true))?
        }
        Source::Text(Text::MatrixMarket, bytes) => {
            matrix_market::read(Lines::new(bytes), reader, true)?
        }
        _ => bail!("it is no sparse matrix: only Matrix Market and .npz files hold those"),
    };
    let values = with_values!(&rows.values, values => cast_slice::<_, T>(values));
    let values = RaggedDeviceArray::from_offsets(device, values, &rows.offsets)?;
    let columns = RaggedDeviceArray::from_lengths(device, &columns, values.offsets())?;
    Ok(SparseMatrix { values, columns, width })
}
