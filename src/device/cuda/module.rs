//! Users' own PTX: loading it, and launching its kernels.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Arc;

use cust::sys::{self, CUjit_option, CUresult};

use super::Gpu;
use super::status::Check;
use crate::{Error, Result};

/// PTX that the driver has compiled for one GPU.
pub struct LoadedModule {
    handle: sys::CUmodule,
    gpu: Arc<Gpu>,
}

/// A kernel. It is valid for as long as its module.
#[derive(Clone, Copy)]
pub struct Function(sys::CUfunction);

// SAFETY: modules and functions may be used from any thread on which their context is current.
unsafe impl Send for LoadedModule {}
// SAFETY: likewise.
unsafe impl Sync for LoadedModule {}
// SAFETY: likewise.
unsafe impl Send for Function {}
// SAFETY: likewise.
unsafe impl Sync for Function {}

impl LoadedModule {
    pub fn new(gpu: &Arc<Gpu>, ptx: &CStr) -> Result<Self> {
        gpu.enter()?;
        let mut log = [0u8; 1 << 14];
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
        let mut handle = ptr::null_mut();
        // SAFETY: the text ends in a zero, each option has its value, and the log has that room.
        // cust's own wrapper would lose the log.
        let status = unsafe {
            let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
            sys::cuModuleLoadDataEx(&raw mut handle, ptr::from_ref(ptx).cast(), 2, options, values)
        };
        match CStr::from_bytes_until_nul(&log) {
            Ok(log) if status != CUresult::CUDA_SUCCESS && !log.is_empty() => {
                Err(Error::Compile { log: log.to_string_lossy().trim().into() })
            }
            _ => status.check("cuModuleLoadDataEx").map(|()| Self { handle, gpu: gpu.clone() }),
        }
    }

    pub fn function(&self, name: &CStr) -> Result<Function> {
        self.gpu.enter()?;
        let mut function = ptr::null_mut();
        // SAFETY: the module is loaded, the name ends in a zero, and it writes one handle.
        unsafe { sys::cuModuleGetFunction(&raw mut function, self.handle, name.as_ptr()) }
            .check("cuModuleGetFunction")?;
        Ok(Function(function))
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        // These fail only once the context is lost, which the next call reports.
        let _ = self.gpu.enter();
        // SAFETY: nothing can launch its kernels any more, and those on any stream end first.
        unsafe {
            sys::cuCtxSynchronize();
            sys::cuModuleUnload(self.handle);
        }
    }
}

impl Gpu {
    /// As 90 for an H100.
    #[cfg(feature = "nvrtc")]
    pub fn compute_capability(&self) -> Result<i32> {
        use cust::device::DeviceAttribute::{ComputeCapabilityMajor, ComputeCapabilityMinor};
        let device =
            cust::device::Device::get_device(self.ordinal() as u32).check("cuDeviceGet")?;
        let attribute = |which| device.get_attribute(which).check("cuDeviceGetAttribute");
        Ok(10 * attribute(ComputeCapabilityMajor)? + attribute(ComputeCapabilityMinor)?)
    }

    /// Queues a user's kernel on the stream.
    ///
    /// # Safety
    /// Its module is loaded on this GPU, `arguments` point to values of its parameters' sizes, and
    /// it touches only memory that it may.
    pub unsafe fn launch_function(
        &self,
        function: Function,
        [blocks, threads]: [[u32; 3]; 2],
        shared_bytes: u32,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            sys::cuLaunchKernel(
                function.0,
                blocks[0],
                blocks[1],
                blocks[2],
                threads[0],
                threads[1],
                threads[2],
                shared_bytes,
                self.enter()?,
                arguments.as_mut_ptr(),
                ptr::null_mut(),
            )
        }
        .check("cuLaunchKernel")
    }
}
