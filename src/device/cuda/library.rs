//! The driver's library, opened on first use so that a program starts without it.

use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use libloading::Library;

use super::status::{INSUFFICIENT_DRIVER, driver_error};
use crate::{Error, Result};

const NAME: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// It is never closed.
static DRIVER: LazyLock<Result<Library>> = LazyLock::new(|| {
    // SAFETY: the library is NVIDIA's driver, which is made to be opened so.
    unsafe { Library::new(NAME) }.map_err(|cause| Error::NoDriver { cause: cause.to_string() })
});

/// One of the driver's functions, looked up on first use.
pub struct Symbol {
    name: &'static str,
    address: AtomicPtr<c_void>,
}

impl Symbol {
    pub const fn new(name: &'static str) -> Self {
        Self { name, address: AtomicPtr::new(ptr::null_mut()) }
    }

    pub fn name(&self) -> &'static str {
        self.name.trim_end_matches("_v2")
    }

    pub fn address(&self) -> Result<*mut c_void> {
        if self.address.load(Relaxed).is_null() {
            let driver = DRIVER.as_ref().map_err(Error::clone)?;
            // SAFETY: any symbol's address is a pointer.
            let found = unsafe { driver.get::<*mut c_void>(self.name.as_bytes()) };
            let found = found.map_err(|_| driver_error(self.name(), INSUFFICIENT_DRIVER))?;
            self.address.store(*found, Relaxed);
        }
        Ok(self.address.load(Relaxed))
    }
}
