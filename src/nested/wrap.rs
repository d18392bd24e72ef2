//! Putting a level of rows around a result.

use super::{Inner, Nested};
use crate::error::expect_count;
use crate::{DeviceVector, Element, Offsets, RaggedDeviceArray, Result};

/// What [`Nested::map_innermost`] can put a level of rows around. That makes a vector a ragged array,
/// and anything else a [`Nested`].
pub trait Wrap {
    /// What it then is.
    type Wrapped: Wrap;

    #[doc(hidden)]
    fn wrap(self, offsets: &Offsets) -> Result<Self::Wrapped>;
}

impl<T: Element> Wrap for DeviceVector<T> {
    type Wrapped = RaggedDeviceArray<T>;

    fn wrap(self, offsets: &Offsets) -> Result<Self::Wrapped> {
        expect_count!(RowCount, offsets.elements(), self.len())?;
        RaggedDeviceArray::from_parts(self, offsets.clone())
    }
}

impl<A: Inner> Wrap for A {
    type Wrapped = Nested<A>;

    fn wrap(self, offsets: &Offsets) -> Result<Self::Wrapped> {
        Nested::from_lengths(self, offsets)
    }
}
