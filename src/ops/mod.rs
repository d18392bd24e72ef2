//! Arithmetic on rows: a folder for each family, which shares one traversal per device.

mod any_rows;
mod normalize;
mod number;
mod position;
mod reduce;
mod scan;
mod sparse;

pub use number::{Float, Number};
pub use position::Position;
pub use sparse::SparseMatrix;
