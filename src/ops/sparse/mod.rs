//! A sparse matrix, as ragged values and column indices.

mod cuda;

use std::iter::zip;

use super::listed::Listed;
use super::number::{cast, is_double};
use super::reduce::cpu::fold_positions;
use super::scaled::Scaled;
use crate::error::expect_count;
use crate::rows::{Bound, Rows, Shape, for_each_chunk};
use crate::{
    ArrayLike, DeviceVector, Flat, Float, Index, Number, PitchedDeviceArray, PitchedRef, RaggedRef,
    RaggedView, Result, VectorRef,
};

/// A matrix in compressed sparse row form, borrowed from two ragged arrays of the same shape.
///
/// Its columns are checked once, when it is made. They may be in any order and may repeat. The
/// values are `f32` or `f64`, and 32-bit columns are the quickest.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let columns = RaggedDeviceArray::from_rows(&device, [vec![0u32, 2], vec![], vec![1]])?;
/// let values = RaggedDeviceArray::from_lengths(&device, &[1.0, 2.0, 3.0], columns.offsets())?;
/// let matrix = SparseMatrix::new(&values, &columns, 3)?;
/// let x = DeviceVector::from_slice(&device, &[100.0, 10.0, 1.0])?;
/// assert_eq!(matrix.dot(&x)?.to_vec()?, [102.0, 0.0, 30.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SparseMatrix<'a, T: Number, I: Number> {
    values: RaggedView<'a, T>,
    /// Each is below `width`.
    columns: RaggedView<'a, I>,
    width: usize,
}

impl<T: Number, I: Number> SparseMatrix<'_, T, I> {
    /// # Safety
    /// `place` gives the same rows, so that the columns stay checked.
    pub(crate) unsafe fn placed_again<E>(
        &self,
        place: impl Fn(&Rows) -> Result<Rows, E>,
    ) -> Result<SparseMatrix<'_, T, I>, E> {
        // SAFETY: the caller's promise.
        let values = unsafe { self.values.lend(place(self.values.placement())?) };
        // SAFETY: the caller's promise.
        let columns = unsafe { self.columns.lend(place(self.columns.placement())?) };
        Ok(SparseMatrix { values, columns, width: self.width })
    }
}

impl<'a, T: Float<Total = T>, I: Index + Number> SparseMatrix<'a, T, I> {
    /// The matrix with `width` columns that has `values[i][k]` at row `i`, column `columns[i][k]`. Waits.
    ///
    /// # Errors
    /// [`ColumnOutOfRange`](crate::Error::ColumnOutOfRange), or those of [`with_values`](Self::with_values).
    pub fn new(values: &'a RaggedRef<T>, columns: &'a RaggedRef<I>, width: usize) -> Result<Self> {
        Self::from_views(values.view(), columns.view(), width)
    }

    /// As [`new`](Self::new), keeping the views themselves.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1.0, 2.0], vec![3.0]])?;
    /// let columns = values.row_positions()?;
    /// let lower = SparseMatrix::from_views(values.slice_rows(1..)?, columns.slice_rows(1..)?, 2)?;
    /// assert_eq!(lower.dot(&[2.0, 1.0])?.to_vec()?, [6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_views(
        values: RaggedView<'a, T>,
        columns: RaggedView<'a, I>,
        width: usize,
    ) -> Result<Self> {
        Listed::new(&columns).expect_columns(width, "`SparseMatrix::new`")?;
        columns.expect_same_shape(&values)?;
        // SAFETY: they have just been checked, and stay borrowed for as long.
        let columns = unsafe {
            RaggedView::from_rows(columns.placement().clone().bounded(Bound::Below(width)))
        };
        Ok(Self { values, columns, width })
    }

    /// The same pattern with other values, without checking the columns again.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1.0, 2.0], vec![3.0]])?;
    /// let columns = values.row_positions()?;
    /// let matrix = SparseMatrix::new(&values, &columns, 2)?;
    /// assert_eq!(matrix.with_values(&values.square()?)?.dot(&[1.0, 1.0])?.to_vec()?, [5.0, 9.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn with_values<U: Float<Total = U>>(
        &self,
        values: &'a RaggedRef<U>,
    ) -> Result<SparseMatrix<'a, U, I>> {
        self.columns.expect_same_shape(values)?;
        Ok(SparseMatrix { values: values.view(), columns: self.columns.clone(), width: self.width })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The stored values.
    pub fn values(&self) -> &RaggedRef<T> {
        &self.values
    }

    /// Their columns, which no call needs to check again.
    pub fn columns(&self) -> &RaggedRef<I> {
        &self.columns
    }

    /// The product `A X` with a dense matrix. [`bags`](PitchedRef::bags) has its other forms.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1.0, 2.0], vec![3.0]])?;
    /// let columns = values.row_positions()?;
    /// let x = PitchedDeviceArray::from_slice(values.device(), &[10.0, 0.0, 1.0, 1.0], 2, 2)?;
    /// assert_eq!(SparseMatrix::new(&values, &columns, 2)?.dot_matrix(&x)?.to_rows()?, [[12.0, 2.0], [30.0, 0.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount) unless `x` has a row for each column, or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn dot_matrix(&self, x: &PitchedRef<T>) -> Result<PitchedDeviceArray<T>> {
        expect_count!(RowCount, self.width, x.rows())?;
        x.bags(&self.columns).weighted_alike(&self.values).sum()
    }

    /// The product `A x`. An empty row gives zero.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1.0, 2.0], vec![3.0]])?;
    /// let columns = values.row_positions()?;
    /// assert_eq!(SparseMatrix::new(&values, &columns, 2)?.dot(&[10.0, 1.0])?.to_vec()?, [12.0, 30.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ValueCount`](crate::Error::ValueCount) unless `x` has a value per column, or [`DeviceMismatch`](crate::Error::DeviceMismatch).
    pub fn dot(&self, x: &(impl ArrayLike<T, Flat> + ?Sized)) -> Result<DeviceVector<T>> {
        let mut y = DeviceVector::allocate(self.values.device(), Shape::flat(self.rows()))?;
        self.dot_into(T::one(), x, T::zero(), &mut y)?;
        Ok(y)
    }

    /// Sets `y` to `a A x + b y`. With `b` zero, what `y` held does not matter, not even a NaN.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1.0, 2.0], vec![3.0]])?;
    /// let columns = values.row_positions()?;
    /// let matrix = SparseMatrix::new(&values, &columns, 2)?;
    /// let mut y = DeviceVector::full(values.device(), 2, 100.0)?;
    /// matrix.dot_into(2.0, &[1.0, 0.0], 1.0, &mut y)?;
    /// assert_eq!(y.to_vec()?, [102.0, 106.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`dot`](Self::dot), or unless `y` has a value per row.
    pub fn dot_into(
        &self,
        a: T,
        x: &(impl ArrayLike<T, Flat> + ?Sized),
        b: T,
        y: &mut VectorRef<T>,
    ) -> Result<()> {
        let device = self.values.device();
        let x = &*x.on(device)?;
        device.expect_same(y.device())?;
        expect_count!(ValueCount, self.width, x.len())?;
        expect_count!(ValueCount, self.rows(), y.len())?;
        match device.gpu() {
            Some(gpu) => cuda::multiply(gpu, self, cast(a), x, cast(b), y)?,
            None => self.multiply_on_host(cast(a), x.on_host().row(0), cast(b), y),
        }
        Ok(())
    }

    fn multiply_on_host(&self, a: f64, x: &[T], b: f64, y: &mut VectorRef<T>) {
        const ROWS_PER_TASK: usize = 256;
        let (values, columns) = (self.values.on_host(), self.columns.on_host());
        let term = |(&value, &column): (&T, &I)| {
            cast::<T, f64>(value) * cast::<T, f64>(x[cast::<I, u64>(column) as usize])
        };
        let product = |row, scale: f64| {
            let (values, columns) = (values.row(row), columns.row(row));
            let scaled = |term: f64| if is_double::<T>() { term * scale } else { term };
            let add_up = |part: std::ops::Range<usize>| {
                zip(&values[part.clone()], &columns[part])
                    .map(term)
                    .map(scaled)
                    .fold(0.0, |a, b| a + b)
            };
            fold_positions(values.len(), add_up, |a, b| a + b)
        };
        y.on_host_mut().for_each_row(|_, y| {
            for_each_chunk(y, ROWS_PER_TASK, &|first, y| {
                for (row, slot) in zip(first.., y) {
                    let old = if b == 0.0 { 0.0 } else { cast::<T, f64>(*slot) };
                    let sum = match is_double::<T>() {
                        true => Scaled::sum(|scale| product(row, scale)),
                        false => Scaled::new(product(row, 1.0)),
                    };
                    let mut result = a * sum.value + b * old;
                    if is_double::<T>() && (sum.exponent != 0 || !result.is_finite()) {
                        result =
                            (Scaled::new(a) * sum + Scaled::new(b) * Scaled::new(old)).to_f64();
                    }
                    *slot = cast(result);
                }
            });
        });
    }
}
