//! Lists of numbers, and whole tables, from and to version 60 of the Arrow crates.
//!
//! ```
//! use serrate::arrow_60::Nulls;
//! use serrate::arrow_60::arrow_array::{Int64Array, ListArray, types::Int32Type};
//! use serrate::{Device, RaggedDeviceArray};
//!
//! let list = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(2), Some(5)]), None]);
//! let rain = RaggedDeviceArray::<i32>::from_arrow(&Device::best()?, &list, Nulls::Drop)?;
//! let totals: Int64Array = rain.row_sum()?.to_arrow()?;
//! assert_eq!(totals.values(), &[7, 0]);
//! # Ok::<(), serrate::Error>(())
//! ```

mod batches;
mod columns;
mod export;
mod import;
mod lists;
mod numbers;
mod rows;
mod table;

pub use batches::list_columns;
pub use columns::{ArrowColumn, columns};
pub use export::ArrowTarget;
pub use import::ArrowSource;
pub use rows::ArrowRows;
pub use table::matching_columns;
pub use {arrow_array, arrow_buffer, arrow_schema};

use arrow_array::types;

use crate::Element;

/// What to do about a null row, or a null item in a row. What lies under a null is never read.
///
/// ```
/// # use serrate::arrow_60::{*, arrow_array::{ListArray, types::UInt8Type}};
/// let list = ListArray::from_iter_primitive::<UInt8Type, _, _>([Some([None, Some(4)]), None]);
/// assert!(ArrowRows::<u8>::new(&list, Nulls::Error).is_err());
/// assert_eq!(ArrowRows::<u8>::new(&list, Nulls::Drop)?.offsets(), [0, 1, 1]);
/// # Ok::<(), serrate::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Nulls {
    /// Fail at the first one, with [`NullRow`](crate::Error::NullRow) or
    /// [`NullItem`](crate::Error::NullItem).
    #[default]
    Error,
    /// A null row becomes an empty one. A null item is left out, and those after it move up.
    Drop,
    /// A null row becomes an empty one, and a null value this. If the column's type cannot hold it,
    /// that is [`BadFill`](crate::Error::BadFill).
    Fill(f64),
}

/// Two fills are equal if they have the same bits.
impl PartialEq for Nulls {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fill(ours), Self::Fill(theirs)) => ours.to_bits() == theirs.to_bits(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Eq for Nulls {}

/// An element type that Arrow has too: the integers of 8 to 64 bits, `f32`, `f64`, and with the
/// `half` feature `f16`.
///
/// ```
/// # use serrate::{*, arrow_60::{ArrowElement, arrow_array::ListArray}};
/// fn save<T: ArrowElement>(rows: &RaggedRef<T>) -> Result<ListArray> {
///     rows.to_arrow()
/// }
/// assert_eq!(save(&RaggedDeviceArray::<i16>::zeros(&Device::best()?, &[3])?)?.value_length(0), 3);
/// # Ok::<(), Error>(())
/// ```
pub trait ArrowElement: Element + sealed::ArrowElement {}

mod sealed {
    pub trait ArrowElement: arrow_buffer::ArrowNativeType {
        type Primitive: arrow_array::ArrowPrimitiveType<Native = Self>;
    }
}

macro_rules! arrow_elements {
    ($($type:ty = $primitive:ident),*) => {$(
        impl ArrowElement for $type {}
        impl sealed::ArrowElement for $type {
            type Primitive = types::$primitive;
        }
    )*};
}
arrow_elements!(i8 = Int8Type, i16 = Int16Type, i32 = Int32Type, i64 = Int64Type);
arrow_elements!(u8 = UInt8Type, u16 = UInt16Type, u32 = UInt32Type, u64 = UInt64Type);
arrow_elements!(f32 = Float32Type, f64 = Float64Type);
#[cfg(feature = "half")]
arrow_elements!(half::f16 = Float16Type);
