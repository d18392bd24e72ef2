//! What device memory can hold.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::Address;

/// Plain data, which any array can store and move: a number, or a `#[repr(C)]` struct that derives
/// [`Pod`]. Unless your crate depends on `bytemuck` itself, tell the derives where it is:
///
/// ```
/// # use serrate::*;
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[bytemuck(crate = "serrate::bytemuck")]
/// #[repr(C)]
/// struct Hit {
///     energy: f32,
///     cell: u32,
/// }
///
/// let hits = DeviceVector::full(&Device::best()?, 3, Hit { energy: 0.5, cell: 7 })?;
/// assert_eq!(hits.get(2)?.cell, 7);
/// # Ok::<(), Error>(())
/// ```
///
/// An array of a type with no size does not compile:
///
/// ```compile_fail
/// serrate::DeviceVector::<()>::zeros(&serrate::Device::cpu(), 3);
/// ```
pub trait Element: Pod + Send + Sync {}

impl<T: Pod + Send + Sync> Element for T {}

/// A pointer into a device's memory, laid out as a `T*`. The host can store it, but not follow it.
#[repr(transparent)]
pub struct DevicePtr<T>(Address, PhantomData<fn() -> T>);

impl<T> DevicePtr<T> {
    /// The pointer with this address, such as another library's `CUdeviceptr`.
    ///
    /// ```
    /// assert_eq!(serrate::DevicePtr::<f32>::new(0x7f00).address(), 0x7f00);
    /// ```
    pub fn new(address: u64) -> Self {
        Self(address, PhantomData)
    }

    /// The address, as a `CUdeviceptr` holds it.
    pub fn address(self) -> u64 {
        self.0
    }

    /// Whether it points nowhere.
    pub fn is_null(self) -> bool {
        self.0 == 0
    }
}

// SAFETY: it is a `u64` and nothing else.
unsafe impl<T> Zeroable for DevicePtr<T> {}
// SAFETY: it is a `u64` and nothing else, and safe code cannot follow it.
unsafe impl<T: 'static> Pod for DevicePtr<T> {}

/// Null.
impl<T> Default for DevicePtr<T> {
    fn default() -> Self {
        Self::new(0)
    }
}

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

impl<T> PartialEq for DevicePtr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for DevicePtr<T> {}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DevicePtr({:#x})", self.0)
    }
}
