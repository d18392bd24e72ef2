//! Loading kernels on first use, and launching them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use cust::module::Module;
use cust::sys;

use super::Gpu;
use super::status::Check;
use crate::device::launch::{Arguments, Grid, Kernel};
use crate::{Error, Result};

#[derive(Default)]
pub struct Kernels(Mutex<Loaded>);

#[derive(Default)]
struct Loaded {
    functions: HashMap<Kernel, sys::CUfunction>,
    modules: HashMap<String, Module>,
}

// SAFETY: modules and functions may be used from any thread on which their context is current.
unsafe impl Send for Loaded {}

impl Kernels {
    /// The handle lasts as long as `self`, which never unloads a module.
    fn function(&self, kernel: Kernel) -> Result<sys::CUfunction> {
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&function) = loaded.functions.get(&kernel) {
            return Ok(function);
        }
        let module = match loaded.modules.entry(kernel.module()) {
            Entry::Occupied(module) => module.into_mut(),
            Entry::Vacant(slot) => {
                let ptx =
                    kernel.ptx().expect("kernels/modules.txt lists every module that is launched");
                slot.insert(Module::from_ptx(ptx, &[]).check("cuModuleLoadDataEx")?)
            }
        };
        let function = module.get_function(kernel.entry()).check("cuModuleGetFunction")?.to_raw();
        loaded.functions.insert(kernel, function);
        Ok(function)
    }
}

impl Gpu {
    /// Queues a kernel on the stream.
    ///
    /// # Safety
    /// The arguments match the kernel's parameters, and with this grid it touches only memory that
    /// it may. Our own buffers need not outlive the call: they are freed in stream order.
    pub unsafe fn launch(
        &self,
        kernel: Kernel,
        grid: Grid,
        arguments: impl Arguments,
    ) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        let blocks = i32::try_from(grid.blocks).map_err(|_| Error::TooLarge)? as u32;
        let threads = grid.threads as u32;
        let stream = self.enter()?;
        let function = self.card.kernels.function(kernel)?;
        let mut pointers = arguments.pointers();
        let (pointers, extra) = (pointers.as_mut().as_mut_ptr(), ptr::null_mut());
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            sys::cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, pointers, extra)
        }
        .check("cuLaunchKernel")
    }
}
