//! Having the driver compile PTX.

use std::ffi::CStr;
use std::ptr;

use cust::sys::{self, CUjit_option};

use super::handle::Handle;
use super::status::{clean_up, driver};
use super::{Card, Gpu};
use crate::{Error, Result};

/// PTX that the driver has compiled for one GPU.
pub struct LoadedModule {
    handle: Handle<sys::CUmod_st>,
    card: &'static Card,
}

/// A kernel. It is valid for as long as its module.
#[derive(Clone, Copy)]
pub struct Function(Handle<sys::CUfunc_st>);

impl Function {
    pub(super) fn raw(self) -> sys::CUfunction {
        self.0.0
    }
}

impl LoadedModule {
    pub fn new(gpu: &Gpu, ptx: &CStr) -> Result<Self> {
        let card = gpu.card;
        let _entered = card.context.enter()?;
        let mut log = [0u8; 1 << 14];
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
        let loaded = Handle::new(|handle| {
            let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
            // SAFETY: the text ends in a zero, each option has its value, and the log has that room.
            unsafe {
                driver!(cuModuleLoadDataEx(handle, ptr::from_ref(ptx).cast(), 2, options, values))
            }
        });
        match CStr::from_bytes_until_nul(&log) {
            Ok(log) if loaded.is_err() && !log.is_empty() => {
                Err(Error::Compile { log: log.to_string_lossy().trim().into() })
            }
            _ => loaded.map(|handle| Self { handle, card }),
        }
    }

    pub fn function(&self, name: &CStr) -> Result<Function> {
        let _entered = self.card.context.enter()?;
        // SAFETY: the module is loaded, the name ends in a zero, and it writes one handle.
        let find =
            |found| unsafe { driver!(cuModuleGetFunction(found, self.handle.0, name.as_ptr())) };
        Handle::new(find).map(Function)
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        clean_up(|| {
            let _entered = self.card.context.enter()?;
            self.card.context.synchronize()?;
            // SAFETY: nothing can launch its kernels any more, and those on any stream have ended.
            unsafe { driver!(cuModuleUnload(self.handle.0)) }
        });
    }
}
