//! What an array can be combined with.

use sealed::Input;

use crate::error::expect_count;
use crate::rows::{Rows, Shape, Starts};
use crate::{ArrayRef, DeviceArray, Element, Layout, Number, Result, VectorRef, View, ViewMut};

/// The other side of an elementwise operation: a scalar, a [`PerRow`], a [`PerColumn`], or an array or
/// view of any layout that has the same row lengths, borrowed or not.
///
/// An operation waits only if it must compare row lengths: see
/// [`Offsets::same_as`](crate::Offsets::same_as). It fails with
/// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or
/// [`DeviceMismatch`](crate::Error::DeviceMismatch) if its operand does not fit, and then writes
/// nothing.
///
/// ```
/// # use serrate::*;
/// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1, 5], vec![], vec![4]])?;
/// assert_eq!(rows.mul(2)?.to_vec()?, [2, 10, 8]);
/// assert_eq!(rows.sub(rows.row_min()?.per_row())?.to_vec()?, [0, 4, 0]);
/// assert_eq!(rows.add(&rows)?.to_vec()?, [2, 10, 8]);
/// assert_eq!(rows.add(rows.square()?)?.to_vec()?, [2, 30, 20]);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a `{T}` or an array of them, found `{Self}`",
    note = "types never change by themselves: write the number as a `{T}`, or use `.cast::<{T}>()`"
)]
pub trait Operand<T>: sealed::Operand<T> {}

/// A vector as an [`Operand`]: its first value goes with every element of the first row, and so on.
#[derive(Clone, Copy, Debug)]
pub struct PerRow<'a, T: Element>(&'a VectorRef<T>);

/// A vector as an [`Operand`]: its first value goes with the first element of every row, and so on.
#[derive(Clone, Copy, Debug)]
pub struct PerColumn<'a, T: Element>(&'a VectorRef<T>);

impl<T: Element> VectorRef<T> {
    /// These values as one for each column of another array, such as a bias. Each of its rows must be
    /// as long as this vector.
    ///
    /// ```
    /// # use serrate::*;
    /// let grid = PitchedDeviceArray::from_slice(&Device::best()?, &[1.0, 10.0, 3.0, 30.0], 2, 2)?;
    /// assert_eq!(grid.sub(grid.column_mean()?.per_column())?.to_rows()?, [[-1.0, -10.0], [1.0, 10.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn per_column(&self) -> PerColumn<'_, T> {
        PerColumn(self)
    }

    /// These values as one for each row of another array. A vector is one row, so against another
    /// vector this is a scalar that stays on the device.
    ///
    /// ```
    /// # use serrate::*;
    /// let counts = DeviceVector::from_slice(&Device::best()?, &[1.0, 3.0])?;
    /// assert_eq!(counts.div(counts.row_sum()?.per_row())?.to_vec()?, [0.25, 0.75]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn per_row(&self) -> PerRow<'_, T> {
        PerRow(self)
    }
}

pub mod sealed {
    use crate::rows::Rows;

    #[allow(private_interfaces, reason = "no other crate can name this type")]
    pub enum Input {
        /// The value's bytes come first, and then zeros.
        Scalar {
            bytes: [u8; 8],
            size: usize,
        },
        PerRow(Rows),
        Array(Rows),
    }

    pub trait Operand<T> {
        /// For an array that has so many rows.
        fn input_for(&self, rows: usize) -> Input;
    }
}

impl Input {
    pub(super) fn scalar<T: Number>(value: T) -> Self {
        let mut bytes = [0; 8];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        Self::Scalar { bytes, size: size_of::<T>() }
    }

    pub(super) fn array(&self) -> Option<&Rows> {
        if let Self::Array(rows) = self { Some(rows) } else { None }
    }

    pub(super) fn expect_to_fit(&self, out: &Rows) -> Result<()> {
        match self {
            Self::Scalar { .. } => Ok(()),
            Self::PerRow(vector) => {
                out.device.expect_same(&vector.device)?;
                expect_count!(RowCount, out.shape.rows(), vector.shape.elements())
            }
            Self::Array(array) => {
                out.device.expect_same(&array.device)?;
                let advice = "to use a vector's values one to a row, pass its `per_row()`";
                out.shape.refuse_one_per_row(&array.shape, advice)?;
                out.shape.expect_same(&array.shape, &out.device)
            }
        }
    }
}

impl<T: Number> Operand<T> for T {}
impl<T: Number> sealed::Operand<T> for T {
    fn input_for(&self, _: usize) -> Input {
        Input::scalar(*self)
    }
}

impl<T: Number> Operand<T> for PerRow<'_, T> {}
impl<T: Number> sealed::Operand<T> for PerRow<'_, T> {
    fn input_for(&self, _: usize) -> Input {
        Input::PerRow(self.0.placement().clone())
    }
}

impl<T: Number> Operand<T> for PerColumn<'_, T> {}
impl<T: Number> sealed::Operand<T> for PerColumn<'_, T> {
    /// A rectangle whose rows all lie in one place.
    fn input_for(&self, rows: usize) -> Input {
        let shape = Shape::Uniform { rows, width: self.0.len() };
        let starts = Starts::Pitched { base: self.0.address(), pitch_bytes: 0 };
        Input::Array(self.0.placement().rearranged(shape, starts))
    }
}

macro_rules! arrays {
    ($($holder:ty),*) => {$(
        impl<T: Number, L: Layout> Operand<T> for $holder {}
        impl<T: Number, L: Layout> sealed::Operand<T> for $holder {
            fn input_for(&self, _: usize) -> Input {
                Input::Array(self.placement().clone())
            }
        }
    )*};
}
arrays!(&ArrayRef<T, L>, &DeviceArray<T, L>, &View<'_, T, L>, &ViewMut<'_, T, L>);
// A method keeps its operands until its work is queued, so these are freed after it.
arrays!(DeviceArray<T, L>, View<'_, T, L>);
