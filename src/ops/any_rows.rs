//! Rows as a kernel that serves several element types takes them.

use bytemuck::{Pod, Zeroable};

use crate::rows::RawRows;
use crate::{ArrayRef, Number};

/// The twin of `AnyRows` in `kernels/common/widen.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct AnyRows {
    rows: RawRows,
    kind: u64,
}

impl AnyRows {
    pub fn of<T: Number, L>(array: &ArrayRef<T, L>) -> Self {
        Self { rows: array.placement().raw(), kind: T::KIND as u64 }
    }
}
