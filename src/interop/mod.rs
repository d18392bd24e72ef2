//! Working with other crates' types and traits.

mod approx;
mod ndarray;
