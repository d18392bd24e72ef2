//! Your own kernels on serrate's arrays, and containers that grow on the device.
#![cfg_attr(feature = "nvrtc", doc = concat!("\n", include_str!("../../docs/kernels.md")))]

mod argument;
#[cfg(feature = "nvrtc")]
mod compile;
#[cfg(feature = "nvrtc")]
mod expression;
mod fault;
mod field;
mod grid;
mod grow;
mod handle;
mod module;
mod structs;

pub use argument::{Argument, Arguments, Handle, Struct};
#[cfg(feature = "nvrtc")]
pub use compile::Compiler;
pub use grid::Grid;
pub use grow::{
    AppendedRows, Arena, CpuAppender, CpuArena, CpuStacks, GrowableRows, NONE, Restartable,
    grow_until_it_fits,
};
pub use handle::{ArrayArgument, Numbered, numbered_from};
pub use module::{Kernel, Module};
pub use structs::StructArray;

/// The text of `serrate.cuh`. A build script finds its folder in `DEP_SERRATE_INCLUDE`.
pub const HEADER: &str = include_str!("../../kernels/include/serrate.cuh");
