//! The driver's library, opened on first use so that a program starts without it.

use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

use libloading::Library;

use crate::{Error, Result};

const NAME: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// It is never closed.
static DRIVER: LazyLock<Result<Library>> = LazyLock::new(|| {
    // SAFETY: the library is NVIDIA's driver, which is made to be opened so.
    unsafe { Library::new(NAME) }.map_err(|cause| Error::NoDriver { cause: cause.to_string() })
});

static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// Once the driver has started, a forked child has its handles but none of what they stand for.
pub fn refuse_forks() {
    #[cfg(target_os = "linux")]
    {
        extern "C" fn in_child() {
            IS_FORKED.store(true, Relaxed);
        }
        // SAFETY: the handler only stores to an atomic, as a child of a threaded process may.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}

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

    /// `None` if the driver is too old to have it.
    pub fn address(&self) -> Result<Option<*mut c_void>> {
        if IS_FORKED.load(Relaxed) {
            return Err(Error::Forked);
        }
        if self.address.load(Relaxed).is_null() {
            let driver = DRIVER.as_ref().map_err(Error::clone)?;
            // SAFETY: any symbol's address is a pointer.
            let found = unsafe { driver.get::<*mut c_void>(self.name.as_bytes()) };
            let Ok(found) = found else { return Ok(None) };
            self.address.store(*found, Relaxed);
        }
        Ok(Some(self.address.load(Relaxed)))
    }
}
