//! A GPU's primary context, and making it current.

use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cust::sys;

use super::handle::Handle;
use super::status::{clean_up, driver};
use crate::Result;

static RESTORES: AtomicBool = AtomicBool::new(false);

pub fn restore_contexts() {
    RESTORES.store(true, Relaxed);
}

/// The primary context, which cust and the CUDA runtime use too.
pub struct Context {
    pub handle: Handle<sys::CUctx_st>,
    device: sys::CUdevice,
}

/// The context is current on this thread for at least as long as this lives.
#[must_use]
pub struct Entered {
    callers: Option<sys::CUcontext>,
}

impl Context {
    pub fn retain(device: sys::CUdevice) -> Result<Self> {
        // SAFETY: it writes one handle.
        let retain = |handle| unsafe { driver!(cuDevicePrimaryCtxRetain(handle, device)) };
        Ok(Self { handle: Handle::new(retain)?, device })
    }

    /// Makes it current on this thread, as most driver calls need.
    pub fn enter(&self) -> Result<Entered> {
        let mut callers = None;
        if RESTORES.load(Relaxed) {
            let mut current = ptr::null_mut();
            // SAFETY: it writes one handle.
            unsafe { driver!(cuCtxGetCurrent(&raw mut current))? };
            if current == self.handle.0 {
                return Ok(Entered { callers });
            }
            // To the CUDA runtime, a thread with no context is on the first GPU already.
            callers = (!current.is_null() || self.device != 0).then_some(current);
        }
        // SAFETY: it is retained.
        unsafe { driver!(cuCtxSetCurrent(self.handle.0))? };
        Ok(Entered { callers })
    }

    /// Waits for every stream.
    pub fn synchronize(&self) -> Result<()> {
        let _entered = self.enter()?;
        // SAFETY: it takes no pointers.
        unsafe { driver!(cuCtxSynchronize()) }
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        if let Some(callers) = self.callers {
            // SAFETY: it is null, or was current on this thread before our call began.
            clean_up(|| unsafe { driver!(cuCtxSetCurrent(callers)) });
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it is dropped only if its GPU fails to start, and so holds nothing of ours.
        clean_up(|| unsafe { driver!(cuDevicePrimaryCtxRelease_v2(self.device)) });
    }
}
