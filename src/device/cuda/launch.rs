//! Loading our own kernels on first use, and launching any.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use super::module::{Function, LoadedModule};
use super::status::driver;
use super::{Gpu, embedded};
use crate::device::launch::{Arguments, Grid};
use crate::device::{Kernel, Signature};
use crate::{Error, Result};

/// Each has a module to itself, so that a first call waits only for the kernels that it launches.
#[derive(Default)]
pub struct Kernels(Mutex<HashMap<Kernel, (Callable, LoadedModule)>>);

type Callable = (Function, &'static Signature);

impl Gpu {
    /// Our own modules are never unloaded.
    fn function(&self, kernel: Kernel) -> Result<Callable> {
        let c_text = |text: String| CString::new(text).expect("our PTX has no zero byte");
        match self.card.kernels.0.lock().unwrap_or_else(PoisonError::into_inner).entry(kernel) {
            Entry::Occupied(loaded) => Ok(loaded.get().0),
            Entry::Vacant(slot) => {
                let (ptx, name) = (embedded::unpack(&kernel.module()), kernel.entry());
                let signature = ptx.signature(&name).expect("a test finds every kernel");
                let module = LoadedModule::new(self, &c_text(ptx.with_only(&name)))?;
                Ok(slot.insert(((module.function(&c_text(name))?, signature), module)).0)
            }
        }
    }

    /// The size of block that one of our kernels was compiled for.
    pub fn threads_of(&self, kernel: Kernel) -> Result<usize> {
        Ok(self.function(kernel)?.1.threads().expect("each of ours has launch bounds"))
    }

    /// Queues one of our kernels on the stream.
    ///
    /// # Safety
    /// The arguments have the types of its parameters, of which only the sizes are checked, and with
    /// this grid it touches only memory that it may.
    /// Our own buffers need not outlive the call: they are freed in stream order.
    pub unsafe fn launch(
        &self,
        kernel: Kernel,
        grid: Grid,
        arguments: impl Arguments,
    ) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        let (function, signature) = self.function(kernel)?;
        // SAFETY: the caller's promise, and our own modules stay loaded.
        unsafe { self.launch_checked(function, signature, grid, arguments) }
    }

    /// Queues a kernel, once the arguments' sizes are checked against its signature.
    ///
    /// # Safety
    /// As for [`launch_function`](Self::launch_function), but for those sizes.
    pub unsafe fn launch_checked(
        &self,
        function: Function,
        signature: &Signature,
        grid: Grid,
        arguments: impl Arguments,
    ) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        let blocks = i32::try_from(grid.blocks).map_err(|_| Error::TooLarge)? as u32;
        let sizes = [[blocks, 1, 1], [grid.threads as u32, 1, 1]];
        signature.check(arguments.sizes())?;
        // SAFETY: the caller's promise.
        unsafe { self.launch_function(function, sizes, 0, arguments.pointers().as_mut()) }
    }

    /// Queues any kernel on the stream.
    ///
    /// # Safety
    /// Its module is loaded on this GPU, `arguments` point to values of its parameters' sizes, and
    /// it touches only memory that it may. In a graph, the module is [kept](Self::keep_for_graph).
    pub unsafe fn launch_function(
        &self,
        function: Function,
        sizes: [[u32; 3]; 2],
        shared_bytes: u32,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        let [[x, y, z], [i, j, k]] = sizes;
        let _entered = self.enter_to_queue()?;
        let (kernel, stream) = (function.raw(), self.stream.raw());
        let (values, extra) = (arguments.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            driver!(cuLaunchKernel(kernel, x, y, z, i, j, k, shared_bytes, stream, values, extra))?;
            self.recording()
                .map_or(Ok(()), |mut graph| graph.add_launch(kernel, sizes, shared_bytes, values))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;
    use crate::device::kernels::clock::hold_stream;

    #[test]
    fn our_own_launches_are_checked() {
        let (device, grid) = (Device::cuda(0).unwrap(), Grid { blocks: 1, threads: 1 });
        let gpu = device.gpu().unwrap();
        // SAFETY: the kernel touches no memory.
        unsafe {
            let short = gpu.launch(hold_stream, grid, (1u32,));
            assert!(matches!(short, Err(Error::ArgumentSize { expected_bytes: 8, .. })));
            let extra = gpu.launch(hold_stream, grid, (1u64, 1u64));
            assert!(matches!(extra, Err(Error::ArgumentCount { expected: 1, found: 2, .. })));
        }
    }
}
