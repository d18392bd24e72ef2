//! Working with other crates' types and traits.

mod approx;
#[cfg(feature = "arrow-60")]
pub mod arrow;
#[cfg(feature = "cuda")]
mod cust;
mod foreign;
mod ndarray;
mod pinned;
#[cfg(feature = "sprs")]
mod sprs;
