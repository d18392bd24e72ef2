//! The driver's handles, which threads may share.

use std::ptr;

use crate::Result;

#[derive(Clone, Copy)]
pub struct Handle<T>(pub *mut T);

// SAFETY: the driver's calls may be made from any thread on which the context is current.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: likewise. Graphs alone need a lock, and are changed only behind `&mut`.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// The handle that `create` writes.
    pub fn new(create: impl FnOnce(*mut *mut T) -> Result<()>) -> Result<Self> {
        let mut handle = ptr::null_mut();
        create(&raw mut handle).map(|()| Self(handle))
    }
}
