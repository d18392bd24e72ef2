//! Copies to and from the sparse matrices of `sprs`. Every call waits.

use std::any::type_name;
use std::iter::zip;

use sprs::{CsMatI, CsMatViewI, SpIndex};

use crate::device::{host_collect, host_extend, host_vec};
use crate::ops::sum_in_own_type;
use crate::{Device, Element, Error, Index, Number, RaggedDeviceArray, RaggedRef, Result};

impl<T: Element> RaggedDeviceArray<T> {
    /// Uploads the rows of a CSR or CSC matrix: their values, and the column of each as an `I`. The
    /// two share their [`Offsets`](crate::Offsets), and each row's columns ascend. Waits.
    ///
    /// A CSC matrix is rearranged on the host first. To take its columns as they lie, pass its
    /// `transpose_view()`.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let matrix = sprs::CsMat::new((2, 3), vec![0, 2, 3], vec![0, 2, 1], vec![1.0, 2.0, 3.0]);
    /// let (values, columns) = RaggedDeviceArray::from_sprs::<u32>(&device, matrix.view())?;
    /// let x = DeviceVector::from_slice(&device, &[100.0, 10.0, 1.0])?;
    /// let y = SparseMatrix::new(&values, &columns, matrix.cols())?.dot(&x)?;
    /// assert_eq!(y.to_vec()?, [102.0, 30.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::IndexTooLarge`] if a column does not fit `I`.
    pub fn from_sprs<I: Index + SpIndex>(
        device: &Device,
        matrix: CsMatViewI<'_, T, impl SpIndex, impl SpIndex>,
    ) -> Result<(Self, RaggedDeviceArray<I>)> {
        // A slice's pointers still count from the start of the whole matrix.
        let bounds = matrix.indptr().into_raw_storage();
        let offsets =
            host_collect(bounds.iter().map(|bound| Ok(bound.index() - bounds[0].index())))?;
        let upload = |values, columns: Vec<I>, offsets: &[usize]| {
            let values = Self::from_offsets(device, values, offsets)?;
            let columns = RaggedDeviceArray::from_lengths(device, &columns, values.offsets())?;
            Ok((values, columns))
        };
        if matrix.is_csr() {
            return upload(matrix.data(), convert(matrix.indices())?, &offsets);
        }
        let rows = transpose(&offsets, matrix.indices(), matrix.data(), matrix.rows())?;
        upload(&rows.values, convert(&rows.indices)?, &rows.offsets)
    }
}

impl<T: Number> RaggedRef<T> {
    /// Downloads the CSR matrix with `width` columns that has `self[i][k]` at row `i`, column
    /// `columns[i][k]`. Waits.
    ///
    /// Columns may be in any order. The values of a repeated one are added. Zeros stay as entries.
    ///
    /// ```
    /// # use serrate::*;
    /// let counts = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2, 4], vec![]])?;
    /// let words = RaggedDeviceArray::from_rows(counts.device(), [vec![2u32, 0, 2], vec![]])?;
    /// let matrix: sprs::CsMat<i32> = counts.to_csr(&words, 3)?;
    /// assert_eq!((matrix.indices(), matrix.data()), (&[0, 2][..], &[2, 5][..]));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ColumnOutOfRange`], [`Error::RowCount`], [`Error::RowLength`],
    /// [`Error::DeviceMismatch`], [`Error::Overflow`] if such a sum outgrows `T`, or
    /// [`Error::IndexTooLarge`] if the matrix outgrows `J` or `P`.
    pub fn to_csr<J: SpIndex, P: SpIndex>(
        &self,
        columns: &RaggedRef<impl Index>,
        width: usize,
    ) -> Result<CsMatI<T, J, P>> {
        sorted_rows(self, columns, width)?.into_csr(width)
    }

    /// As [`to_csr`](Self::to_csr), with the same matrix stored by columns.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = RaggedDeviceArray::from_rows(&Device::best()?, [[7.0], [8.0]])?;
    /// let columns = RaggedDeviceArray::from_rows(values.device(), [[1u32], [0]])?;
    /// let matrix: sprs::CsMat<f64> = values.to_csc(&columns, 2)?;
    /// assert_eq!(matrix.data(), [8.0, 7.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_csc<J: SpIndex, P: SpIndex>(
        &self,
        columns: &RaggedRef<impl Index>,
        width: usize,
    ) -> Result<CsMatI<T, J, P>> {
        let Compressed { offsets, indices, values } = sorted_rows(self, columns, width)?;
        Ok(transpose(&offsets, &indices, &values, width)?.into_csr(self.rows())?.transpose_into())
    }
}

/// The rows of a matrix on the host, each with ascending and distinct indices.
struct Compressed<T> {
    offsets: Vec<usize>,
    indices: Vec<usize>,
    values: Vec<T>,
}

impl<T> Compressed<T> {
    fn into_csr<J: SpIndex, P: SpIndex>(self, width: usize) -> Result<CsMatI<T, J, P>> {
        // `sprs` also wants these two to fit.
        narrow::<J>(width)?;
        narrow::<P>(self.offsets.len())?;
        let shape = (self.offsets.len() - 1, width);
        Ok(CsMatI::new(shape, convert(&self.offsets)?, convert(&self.indices)?, self.values))
    }
}

fn sorted_rows<T: Number>(
    values: &RaggedRef<T>,
    columns: &RaggedRef<impl Index>,
    width: usize,
) -> Result<Compressed<T>> {
    columns.expect_same_shape(values)?;
    let (columns, (values, offsets)) = (columns.to_vec()?, values.to_values_and_offsets()?);
    let mut sorted = Compressed { offsets: vec![0], indices: Vec::new(), values: Vec::new() };
    let mut entries = Vec::new();
    for (row, &[start, end]) in offsets.array_windows().enumerate() {
        entries.clear();
        for (entry, column) in zip(start.., &columns[start..end]) {
            let column = column.widen();
            if !(0..width as i128).contains(&column) {
                return Err(Error::ColumnOutOfRange { row, column, columns: width });
            }
            host_extend(&mut entries, [(column as usize, entry)])?;
        }
        entries.sort_unstable();
        for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
            let column = repeats[0].0;
            let total = sum_in_own_type(repeats.iter().map(|&(_, entry)| values[entry]));
            let overflow = || Error::Overflow { row, column: Some(column), dtype: T::DTYPE.name() };
            host_extend(&mut sorted.indices, [column])?;
            host_extend(&mut sorted.values, [total.ok_or_else(overflow)?])?;
        }
        host_extend(&mut sorted.offsets, [sorted.values.len()])?;
    }
    Ok(sorted)
}

/// The `width` columns of some rows. `sprs` has this too, but lets a narrow index type wrap.
fn transpose<T: Element>(
    offsets: &[usize],
    indices: &[impl SpIndex],
    values: &[T],
    width: usize,
) -> Result<Compressed<T>> {
    let mut turned = Compressed {
        offsets: host_vec(width.checked_add(1).ok_or(Error::TooLarge)?)?,
        indices: host_vec(values.len())?,
        values: host_vec(values.len())?,
    };
    indices.iter().for_each(|index| turned.offsets[index.index()] += 1);
    (0..width).for_each(|column| turned.offsets[column + 1] += turned.offsets[column]);
    // Each column is filled from its end, which leaves its offset at its start.
    for (row, &[start, end]) in offsets.array_windows().enumerate().rev() {
        for (index, &value) in zip(&indices[start..end], &values[start..end]) {
            let slot = &mut turned.offsets[index.index()];
            *slot -= 1;
            (turned.indices[*slot], turned.values[*slot]) = (row, value);
        }
    }
    Ok(turned)
}

fn convert<J: SpIndex>(indices: &[impl SpIndex]) -> Result<Vec<J>> {
    host_collect(indices.iter().map(|index| narrow(index.index())))
}

fn narrow<J: SpIndex>(index: usize) -> Result<J> {
    J::try_from_usize(index).ok_or(Error::IndexTooLarge { index, index_type: type_name::<J>() })
}
