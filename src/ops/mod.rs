//! Arithmetic on rows: a folder for each family, which shares one traversal per device.

mod any_rows;
mod normalize;
mod group;
mod filter;
mod number;
mod order;
mod position;
mod reduce;
mod scan;
mod sparse;
mod reshape;
mod take;

pub use group::Grouping;
pub use number::{Float, Number};
pub use order::{Order, Side};
pub use position::Position;
pub use sparse::SparseMatrix;
