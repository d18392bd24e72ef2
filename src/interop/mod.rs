//! Working with other crates' types and traits.

mod approx;
mod ndarray;
#[cfg(feature = "sprs")]
mod sprs;
