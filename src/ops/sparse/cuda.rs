//! The launch of `kernels/sparse.cu`.

use bytemuck::NoUninit;

use super::SparseMatrix;
use crate::device::{Address, Gpu, Kernel};
use crate::ops::reduce::cuda::{edges, reduce_into};
use crate::rows::RawRows;
use crate::{Number, Result, VectorRef};

/// The twin of `Products` in `kernels/sparse.cu`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Products {
    values: RawRows,
    columns: RawRows,
    wide_columns: u64,
    x: Address,
}

/// The twin of `Update` in `kernels/sparse.cu`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Update {
    y: Address,
    a: f64,
    b: f64,
}

/// `x` has a value for each column, and `y` for each row.
pub fn multiply<T: Number, I: Number>(
    gpu: &Gpu,
    matrix: &SparseMatrix<T, I>,
    a: f64,
    x: &VectorRef<T>,
    b: f64,
    y: &mut VectorRef<T>,
) -> Result<()> {
    let products = Products {
        values: matrix.values.placement().raw(),
        columns: matrix.columns.placement().raw(),
        wide_columns: (size_of::<I>() == size_of::<u64>()).into(),
        x: x.address(),
    };
    let (kernel, update) =
        (Kernel::new("sparse", "multiply").of(T::NAME), Update { y: y.address(), a, b });
    let shape = matrix.values.shape();
    let edges = edges(x.device(), shape)?;
    // SAFETY: the matrix's two arrays have one shape, and its columns were checked to lie within `x`
    // and have been borrowed since. `y` is borrowed exclusively.
    unsafe { reduce_into(gpu, kernel, shape, products, 0, edges.address(), update) }
}
