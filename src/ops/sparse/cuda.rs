//! The launch of `kernels/sparse/sparse.cu`.

use bytemuck::NoUninit;

use super::SparseMatrix;
use crate::device::{Address, Gpu, kernels, twin};
use crate::ops::listed::{Listed, RawListed};
use crate::ops::reduce::cuda::{edges, reduce_into};
use crate::rows::RawRows;
use crate::{Index, Number, Result, VectorRef};

twin! {
    "sparse/sparse.cu for f32", "Products";
    #[derive(Clone, Copy, NoUninit)]
    struct Products {
        values: RawRows,
        columns: RawListed,
        x: Address,
    }
}

twin! {
    "sparse/sparse.cu for f32", "Update";
    #[derive(Clone, Copy, NoUninit)]
    struct Update {
        y: Address,
        a: f64,
        b: f64,
    }
}

/// `x` has a value for each column, and `y` for each row.
pub fn multiply<T: Number, I: Index + Number>(
    gpu: &Gpu,
    matrix: &SparseMatrix<T, I>,
    a: f64,
    x: &VectorRef<T>,
    b: f64,
    y: &mut VectorRef<T>,
) -> Result<()> {
    let products = Products {
        values: matrix.values.placement().raw(),
        columns: Listed::new(&matrix.columns).raw(),
        x: x.address(),
    };
    let (kernel, update) =
        (kernels::sparse::multiply.of(T::DTYPE), Update { y: y.address(), a, b });
    let shape = matrix.values.shape();
    let edges = edges(x.device(), shape)?;
    // SAFETY: the matrix's two arrays have one shape, and its columns were checked to lie within `x`
    // and have been borrowed since. `y` is borrowed exclusively.
    unsafe { reduce_into(gpu, kernel, shape, products, 0, edges.address(), update) }
}
