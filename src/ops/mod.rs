//! Arithmetic on rows: a folder for each family, which shares one traversal per device.

mod number;
mod reduce;

pub use number::Number;
