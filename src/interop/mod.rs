//! Working with other crates' types and traits.

mod approx;
#[cfg(feature = "arrow-60")]
pub mod arrow;
mod ndarray;
