#![doc = include_str!("../README.md")]

// First, since the others use its table of types.
#[macro_use]
mod device;

mod array;
pub mod custom;
mod error;
mod graph;
mod interop;
pub mod layouts;
mod nested;
mod ops;
pub mod program;
mod rows;
mod table;

#[cfg(feature = "cuda")]
pub use cust;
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
pub use array::{BatchOutput, PinnedArray, Pipeline};
pub use device::{CopyScope, copy_scope};
pub use device::{DType, Device, DevicePtr, Element, Fallback};
pub use error::{Error, Result};
pub use graph::{Graph, GraphArrays, Lent};
#[cfg(feature = "arrow-60")]
pub use interop::arrow as arrow_60;
pub use nested::{FromRows, Inner, Nested, Wrap};
pub use ops::{
    Bags, CheckedIndices, Float, Function, Grouping, Integer, Number, Operand, Order, PerColumn,
    PerRow, Position, Selection, Side, SparseMatrix, TransposedPattern, WrappingTotals,
};
pub use program::{
    AnyHistogram, Binned, Bins, Choice, Expr, Histogram, HistogramEntry, Maybe, Program, Sequence,
    Weighted,
};
pub use rows::{Index, Indices, Lengths, Offsets};
pub use table::{AnyArray, AnyNumber, AnyOperand, RawParts, Table, TypedView, ValueType};

/// Has the manual's code compiled and run. The README and `kernels.md` are docs of their own.
#[cfg(all(doctest, feature = "arrow-60", feature = "sprs"))]
#[doc = include_str!("../docs/basics.md")]
#[doc = include_str!("../docs/data.md")]
#[doc = include_str!("../docs/layouts.md")]
#[doc = include_str!("../docs/transfers.md")]
#[doc = include_str!("../docs/vectors.md")]
struct Manual;
