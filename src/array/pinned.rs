//! Host arrays that a GPU can reach directly.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::device::{PinnedMemory, host_slice, host_slice_mut};
use crate::error::checked_size;
use crate::{Device, Element, Result};

/// Values in pinned host memory. It dereferences to a slice, and any call that takes one copies it
/// at the speed of the bus. In a [`copy_scope`](crate::copy_scope) the host need not wait for that.
///
/// Pinning is slow, and both making and dropping one may wait for the GPU, so reuse them. One that
/// is made for the CPU is ordinary memory.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let mut samples = PinnedArray::zeros(&device, 3)?;
/// samples[1] = 7u32;
/// DeviceVector::from_slice(&device, &samples)?.add(1)?.download(&mut samples)?;
/// assert_eq!(*samples, [1, 8, 1]);
/// # Ok::<(), Error>(())
/// ```
pub struct PinnedArray<T> {
    memory: PinnedMemory,
    len: usize,
    marker: PhantomData<T>,
}

impl<T: Element> PinnedArray<T> {
    /// `len` elements with every byte zero. May wait.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if the system will not pin that much.
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        const { assert!(size_of::<T>() > 0, "elements must have a size") };
        let bytes = checked_size(len, size_of::<T>())?;
        let memory = PinnedMemory::new(device, bytes, align_of::<T>())?;
        Ok(Self { memory, len, marker: PhantomData })
    }

    /// A copy of `values`. May wait.
    ///
    /// # Errors
    /// As for [`zeros`](Self::zeros).
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let mut pinned = Self::zeros(device, values.len())?;
        pinned.copy_from_slice(values);
        Ok(pinned)
    }
}

impl<T: Element> Deref for PinnedArray<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the memory holds `len` initialised values, and writing them takes `&mut self`.
        unsafe { host_slice(self.memory.address(), self.len) }
    }
}

impl<T: Element> DerefMut for PinnedArray<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: likewise, and it is borrowed exclusively.
        unsafe { host_slice_mut(self.memory.address(), self.len) }
    }
}

impl<T: Element> AsRef<[T]> for PinnedArray<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Element> AsMut<[T]> for PinnedArray<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for PinnedArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
