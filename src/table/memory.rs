//! Keeping an array's values alive, whoever allocated them.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Device;

/// Whatever frees an array's values, which is dropped only once no queued work can use them.
pub struct Memory<Owner: ?Sized = dyn Any + Send + Sync> {
    device: Device,
    is_foreign: bool,
    is_lent: AtomicBool,
    _owner: Owner,
}

impl Memory {
    pub fn new(device: &Device, owner: impl Any + Send + Sync, is_foreign: bool) -> Arc<Self> {
        Arc::new(Memory {
            device: device.clone(),
            is_foreign,
            is_lent: false.into(),
            _owner: owner,
        })
    }

    pub fn mark_as_lent(&self) {
        self.is_lent.store(true, Relaxed);
    }
}

impl<Owner: ?Sized> Drop for Memory<Owner> {
    fn drop(&mut self) {
        let Some(gpu) = self.device.gpu() else { return };
        // A wait fails only once all work has stopped, which the next call reports.
        if *self.is_lent.get_mut() {
            let _ = gpu.synchronize_all();
        } else if self.is_foreign && gpu.owns_stream() {
            let _ = gpu.synchronize();
        }
    }
}
