//! Loading users' kernels, and launching them.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::fault::{Fault, TAKE_FAULT};
use super::{Arguments, Grid};
use crate::device::{Buffer, Function, LoadedModule, Ptx, Signature, c_text, load_ptx};
use crate::{Device, Error, Result};

/// Some kernels, loaded on one GPU. It is cheap to clone. Dropping the last clone, and the last of
/// its [`Kernel`]s, waits for the GPU.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    device: Device,
    code: LoadedModule,
    ptx: Ptx,
    /// A checked module has one record of faults, so its launches take turns.
    turn: Mutex<()>,
}

/// One kernel of a [`Module`], which it keeps loaded.
#[derive(Clone)]
pub struct Kernel {
    module: Module,
    signature: Signature,
    function: Function,
}

impl Module {
    /// Loads PTX, as `nvcc --ptx` writes it. Make that afresh whenever serrate is upgraded: the
    /// handles' private fields may change.
    ///
    /// ```
    /// # use serrate::{custom::*, *};
    /// # #[cfg(feature = "cuda")] {
    /// # let ptx = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ptx/stencil.ptx"));
    /// let diffuse = Module::from_ptx(&Device::cuda(0)?, ptx)?.kernel("diffuse")?;
    /// # }
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Compile`] with the driver's log, or [`Error::NeedsGpu`].
    pub fn from_ptx(device: &Device, ptx: &str) -> Result<Self> {
        let ptx = Ptx::new(ptx.into());
        let code = load_ptx(device.expect_gpu()?, &ptx)?;
        let (device, turn) = (device.outside_graph(), Mutex::default());
        Ok(Self(Arc::new(Loaded { device, code, ptx, turn })))
    }

    /// The kernel with this name. Declare it `extern "C"`, or C++ changes the name.
    ///
    /// # Errors
    /// [`Error::NoSuchKernel`], which lists those that there are.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let Some(signature) = self.0.ptx.signature(name).cloned() else {
            return Err(Error::NoSuchKernel { name: name.into(), known: self.names() });
        };
        let function = self.0.code.function(&c_text(name)?)?;
        Ok(Kernel { module: self.clone(), signature, function })
    }

    /// Whether it was compiled with `SERRATE_CHECKED` defined. Each launch then waits, and reports
    /// an access that was out of range.
    pub fn is_checked(&self) -> bool {
        self.0.ptx.signature(TAKE_FAULT).is_some()
    }

    fn names(&self) -> Vec<String> {
        let names = self.0.ptx.entries().iter().map(|entry| entry.name());
        names.filter(|&name| name != TAKE_FAULT).map(String::from).collect()
    }
}

impl Kernel {
    /// Queues the kernel on the stream that its arrays belong to, or else on the module's. It does
    /// not wait, unless the module [is checked](Module::is_checked).
    ///
    /// The arguments are borrows in one tuple, so nothing that is written can be passed twice:
    ///
    /// ```compile_fail,E0502
    /// # use serrate::{custom::*, *};
    /// fn blur(kernel: &Kernel, mut image: PitchedDeviceArray<f32>) -> Result<()> {
    ///     unsafe { kernel.launch(Grid::covering(1), (&image, &mut image)) }
    /// }
    /// ```
    ///
    /// Nor can an array that has been freed:
    ///
    /// ```compile_fail,E0505
    /// # use serrate::{custom::*, *};
    /// fn scale(kernel: &Kernel, data: RaggedDeviceArray<f32>) -> Result<()> {
    ///     let top = data.slice_rows(..2)?;
    ///     drop(data);
    ///     unsafe { kernel.launch(Grid::covering(1), (&top,)) }
    /// }
    /// ```
    ///
    /// Nor, for writing, rows that may overlap:
    ///
    /// ```compile_fail,E0277
    /// # use serrate::{custom::*, *};
    /// fn scale(kernel: &Kernel, data: RaggedDeviceArray<f32>) -> Result<()> {
    ///     unsafe { kernel.launch(Grid::covering(1), (&mut data.select_rows(&[0, 0])?,)) }
    /// }
    /// ```
    ///
    /// An array may be dropped as soon as the launch returns: it is freed after the kernel.
    ///
    /// # Safety
    /// The kernel's parameters have the arguments' types, of which only the sizes are checked. It
    /// stays within the arrays, writes only those passed as `&mut`, and has no data race.
    ///
    /// # Errors
    /// [`Error::ArgumentCount`], [`Error::ArgumentSize`], [`Error::BadGrid`] or
    /// [`Error::DeviceMismatch`], and then nothing runs. From a checked module,
    /// [`Error::RowInKernel`] or [`Error::PositionInKernel`] for one access that was out of range.
    pub unsafe fn launch(&self, grid: Grid, arguments: impl Arguments) -> Result<()> {
        arguments.lay_out(|parameters, of_arrays| {
            self.signature.check(parameters.iter().map(|given| (given.bytes, given.name)))?;
            let Loaded { device: home, turn, .. } = &*self.module.0;
            let device = of_arrays.0.as_ref().unwrap_or(home);
            let gpu = device.expect_gpu()?;
            if !device.is_sibling_of(home) {
                home.expect_same(device)?;
            }
            if grid.is_empty() {
                return Ok(());
            }

            gpu.keep_for_graph(&self.module);
            let mut values: Vec<_> = parameters.iter().map(|parameter| parameter.value).collect();
            let (sizes, shared_bytes) = (grid.checked()?, grid.shared_bytes);
            // SAFETY: the GPU and the sizes are as checked above, and the rest is the caller's promise.
            let mut launch =
                || unsafe { gpu.launch_function(self.function, sizes, shared_bytes, &mut values) };
            if !self.module.is_checked() {
                return launch();
            }
            let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
            launch()?;
            self.take_fault(device)?.check(self.signature.name())
        })
    }

    fn take_fault(&self, device: &Device) -> Result<Fault> {
        let (take, fault) = (self.module.kernel(TAKE_FAULT)?, Buffer::new::<Fault>(device, 1)?);
        let mut address = fault.address();
        let argument = &mut [(&raw mut address).cast()];
        // SAFETY: the header's kernel takes a `Fault*`, and its one thread writes one.
        unsafe { device.expect_gpu()?.launch_function(take.function, [[1; 3]; 2], 0, argument)? };
        Ok(fault.read(0, 1)?[0])
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("device", &self.0.device)
            .field("kernels", &self.names())
            .finish()
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.signature.name()).finish()
    }
}
