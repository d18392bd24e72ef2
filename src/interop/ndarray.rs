//! Copies to and from ndarray. Any strides work, on either side, and every call waits.

use ndarray::{Array, Array1, Array2, ArrayRef1, ArrayRef2, ArrayView, Dimension};

use crate::device::{host_collect, host_vec};
use crate::error::expect_count;
use crate::rows::Shape;
use crate::{
    ArrayRef, Device, DeviceVector, Element, Error, Layout, Pitch, PitchedDeviceArray, PitchedRef,
    RaggedDeviceArray, RaggedRef, Result, VectorRef,
};

impl<T: Element> DeviceVector<T> {
    /// Uploads a one-dimensional array. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = DeviceVector::from_ndarray(&Device::best()?, &ndarray::array![1, 2])?;
    /// assert_eq!(values.to_vec()?, [1, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_ndarray(device: &Device, array: &ArrayRef1<T>) -> Result<Self> {
        let mut vector = Self::allocate(device, Shape::flat(array.len()))?;
        vector.upload_ndarray(array)?;
        Ok(vector)
    }
}

impl<T: Element> VectorRef<T> {
    /// Downloads the vector. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// assert_eq!(values.to_ndarray()?, ndarray::array![1, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_ndarray(&self) -> Result<Array1<T>> {
        self.to_vec().map(Array1::from)
    }

    /// Overwrites the vector. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// values.upload_ndarray(&ndarray::array![4, 5, 6])?;
    /// assert_eq!(values.to_vec()?, [4, 5, 6]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ValueCount`] unless the lengths agree.
    pub fn upload_ndarray(&mut self, array: &ArrayRef1<T>) -> Result<()> {
        expect_count!(ValueCount, self.len(), array.len())?;
        upload_in_order(self, array)
    }

    /// Downloads the vector into an array or a view, such as one column of a matrix. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let values = DeviceVector::from_slice(&Device::best()?, &[1, 2, 3])?;
    /// let mut host = ndarray::Array2::zeros((3, 2));
    /// values.download_ndarray(&mut host.column_mut(1))?;
    /// assert_eq!(host, ndarray::array![[0, 1], [0, 2], [0, 3]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ValueCount`] unless the lengths agree.
    pub fn download_ndarray(&self, array: &mut ArrayRef1<T>) -> Result<()> {
        expect_count!(ValueCount, self.len(), array.len())?;
        download_in_order(self, array)
    }
}

impl<T: Element> PitchedDeviceArray<T> {
    /// Uploads a matrix into a rectangle with the driver's pitch. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let matrix = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let turned = PitchedDeviceArray::from_ndarray(&Device::best()?, &matrix.t())?;
    /// assert_eq!(turned.to_ndarray()?, matrix.t());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_ndarray(device: &Device, array: &ArrayRef2<T>) -> Result<Self> {
        Self::from_ndarray_with_pitch(device, array, Pitch::Driver)
    }

    /// As [`from_ndarray`](Self::from_ndarray), with a choice of pitch.
    ///
    /// ```
    /// # use serrate::*;
    /// let host = ndarray::array![[1u8], [2]];
    /// assert_eq!(PitchedDeviceArray::from_ndarray_with_pitch(&Device::best()?, &host, Pitch::Tight)?.pitch_bytes(), 16);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_ndarray_with_pitch(
        device: &Device,
        array: &ArrayRef2<T>,
        pitch: Pitch,
    ) -> Result<Self> {
        let mut pitched = Self::with_pitch(device, array.nrows(), array.ncols(), pitch)?;
        pitched.upload_ndarray(array)?;
        Ok(pitched)
    }
}

impl<T: Element> PitchedRef<T> {
    /// Downloads the rectangle, without its padding. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// assert_eq!(grid.to_ndarray()?, ndarray::array![[1, 2], [3, 4]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_ndarray(&self) -> Result<Array2<T>> {
        Array2::from_shape_vec((self.rows(), self.width()), self.to_vec()?)
            .map_err(|_| Error::TooLarge)
    }

    /// Overwrites the rectangle. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// grid.upload_ndarray(&ndarray::array![[5, 6], [7, 8]].t())?;
    /// assert_eq!(grid.to_vec()?, [5, 7, 6, 8]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowCount`] or [`Error::RowLength`] unless the shapes agree.
    pub fn upload_ndarray(&mut self, array: &ArrayRef2<T>) -> Result<()> {
        match self.pitch_of(array)? {
            // SAFETY: the array has our shape, and its rows are slices that lie this far apart.
            Some(pitch) => unsafe { self.upload_pitched(array.as_ptr(), pitch) },
            None => upload_in_order(self, array),
        }
    }

    /// Downloads the rectangle into an array or a view. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1, 2, 3, 4], 2, 2)?;
    /// let mut host = ndarray::Array2::zeros((2, 2));
    /// grid.download_ndarray(&mut host)?;
    /// assert_eq!(host, ndarray::array![[1, 2], [3, 4]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowCount`] or [`Error::RowLength`] unless the shapes agree.
    pub fn download_ndarray(&self, array: &mut ArrayRef2<T>) -> Result<()> {
        match self.pitch_of(array)? {
            // SAFETY: as for uploading, and the array is borrowed exclusively.
            Some(pitch) => unsafe { self.download_pitched(array.as_mut_ptr(), pitch) },
            None => download_in_order(self, array),
        }
    }

    /// Checks the array's shape, and gives its pitch in elements if one 2D copy can follow its strides.
    fn pitch_of(&self, array: &ArrayRef2<T>) -> Result<Option<usize>> {
        self.shape().expect_same(
            &Shape::Uniform { rows: array.nrows(), width: array.ncols() },
            self.device(),
        )?;
        let &[down, across] = array.strides() else { unreachable!("it has two axes") };
        // A single row may claim any stride.
        let down = if array.nrows() == 1 { self.width() as isize } else { down };
        Ok((across == 1 && !array.is_empty() && down >= self.width() as isize)
            .then_some(down as usize))
    }
}

impl<T: Element> RaggedDeviceArray<T> {
    /// Uploads a matrix, as rows that happen to be equally long. Waits.
    ///
    /// [`from_rows`](Self::from_rows) takes one-dimensional arrays of any lengths.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_ndarray(&Device::best()?, &ndarray::array![[1], [2]])?;
    /// assert_eq!(rows.offsets().to_lengths()?, [1, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_ndarray(device: &Device, array: &ArrayRef2<T>) -> Result<Self> {
        let lengths = crate::rows::Integers::repeating(device, array.ncols(), array.nrows());
        let mut ragged = Self::allocate(device, Shape::Ragged(crate::Offsets::scan(&lengths)?))?;
        upload_in_order(&mut ragged, array)?;
        Ok(ragged)
    }
}

impl<T: Element> RaggedRef<T> {
    /// Downloads a matrix as wide as the longest row, with `fill` after the shorter ones. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let tokens = RaggedDeviceArray::from_rows(&Device::best()?, [vec![7, 8], vec![9]])?;
    /// assert_eq!(tokens.to_ndarray(0)?, ndarray::array![[7, 8], [9, 0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_ndarray(&self, fill: T) -> Result<Array2<T>> {
        self.to_pitched_with(fill, self.offsets().longest(), Pitch::Tight)?.to_ndarray()
    }

    /// Downloads each row as an array of its own. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// assert_eq!(rows.to_ndarray_rows()?, [ndarray::array![1, 2], ndarray::array![3]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_ndarray_rows(&self) -> Result<Vec<Array1<T>>> {
        host_collect(self.to_rows()?.into_iter().map(|row| Ok(Array1::from(row))))
    }

    /// Downloads each row into the start of a matrix's row, and leaves the rest as it is. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 2], vec![3]])?;
    /// let mut host = ndarray::Array2::from_elem((2, 2), 9);
    /// rows.download_ndarray(&mut host)?;
    /// assert_eq!(host, ndarray::array![[1, 2], [3, 9]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowCount`], or [`Error::SpanOutOfRange`] if a row is longer than the matrix is wide.
    pub fn download_ndarray(&self, array: &mut ArrayRef2<T>) -> Result<()> {
        expect_count!(RowCount, self.rows(), array.nrows())?;
        self.offsets().expect_at_most(array.ncols())?;
        let (values, offsets) = self.to_values_and_offsets()?;
        for (mut target, row) in array.rows_mut().into_iter().zip(offsets.windows(2)) {
            target.iter_mut().zip(&values[row[0]..row[1]]).for_each(|(slot, &value)| *slot = value);
        }
        Ok(())
    }
}

fn upload_in_order<T: Element, D: Dimension>(
    to: &mut ArrayRef<T, impl Layout>,
    from: &ndarray::ArrayRef<T, D>,
) -> Result<()> {
    if let Some(values) = from.as_slice() {
        return to.upload(values);
    }
    let mut ordered =
        Array::from_shape_vec(from.raw_dim(), host_vec(from.len())?).expect("it has that many");
    ordered.assign(from);
    upload_in_order(to, &ordered)
}

fn download_in_order<T: Element, D: Dimension>(
    from: &ArrayRef<T, impl Layout>,
    to: &mut ndarray::ArrayRef<T, D>,
) -> Result<()> {
    if let Some(values) = to.as_slice_mut() {
        return from.download(values);
    }
    let values = from.to_vec()?;
    to.assign(&ArrayView::from_shape(to.raw_dim(), &values).expect("the shapes were compared"));
    Ok(())
}
