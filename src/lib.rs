#![doc = include_str!("../README.md")]

mod array;
mod device;
mod error;
mod interop;
pub mod layouts;
mod ops;
mod rows;

#[cfg(feature = "half")]
pub use half;
#[cfg(feature = "sprs")]
pub use sprs;
pub use {approx, bytemuck, ndarray, num_traits};

pub use array::{
    ArrayLike, ArrayRef, DeviceArray, DeviceVector, Flat, Layout, Pitch, Pitched,
    PitchedDeviceArray, PitchedRef, PitchedView, PitchedViewMut, Ragged, RaggedDeviceArray,
    RaggedRef, RaggedView, RaggedViewMut, RowItem, TwoDimensional, VectorRef, VectorView,
    VectorViewMut, View, ViewMut,
};
pub use device::{Device, DevicePtr, Element, Fallback};
pub use error::{Error, Result};
pub use ops::{Float, Grouping, Number, Operand, Order, PerRow, Position, Side, SparseMatrix};
pub use rows::{Index, Indices, Lengths, Offsets};
