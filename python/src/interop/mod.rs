//! The protocols by which memory crosses to and from other libraries.

mod arrow;
mod cuda_array;
mod dlpack;
mod strided;

pub use self::arrow::from_arrow;
pub use self::cuda_array::from_cuda_array;
pub use self::dlpack::{copy_into, from_dlpack};
