//! Working with other crates' types and traits.

mod approx;
#[cfg(feature = "cuda")]
mod cust;
mod foreign;
mod ndarray;
mod pinned;
