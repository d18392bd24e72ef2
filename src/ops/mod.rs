//! Arithmetic on rows: a folder for each family, which shares one traversal per device.

mod number;
mod position;
mod reduce;

pub use number::{Float, Number};
pub use position::Position;
