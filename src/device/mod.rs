//! Memory, copies, launches and timing, on the CPU or a GPU. Nothing else calls the driver.

mod budget;
mod buffer;
mod capture;
mod compiled;
mod cpu;
#[cfg_attr(not(feature = "cuda"), path = "no_cuda.rs")]
mod cuda;
#[macro_use]
mod dtype;
mod element;
mod foreign;
pub(crate) mod kernels;
mod launch;
mod pinned;
mod ptx;
mod scope;
mod streams;
mod transfer;
mod twin;
mod vecs;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use budget::Budget;
pub(crate) use buffer::{Address, Buffer};
use capture::Capture;
pub(crate) use capture::outside_capture;
pub(crate) use compiled::{Compiled, Source, load_ptx};
pub(crate) use cpu::{host_slice, host_slice_mut, out_of_host_memory};
pub(crate) use cuda::{Function, Gpu, LoadedModule, Replay};
pub use dtype::DType;
pub use element::{DevicePtr, Element};
pub(crate) use foreign::expect_aligned;
pub(crate) use kernels::{ByType, Kernel};
pub(crate) use launch::{Arguments, Grid, Word, tuning};
pub(crate) use pinned::PinnedMemory;
pub(crate) use ptx::{Ptx, Signature, c_text};
pub use scope::{CopyScope, copy_scope};
pub(crate) use transfer::{Rectangle, Transfer};
#[cfg(test)]
pub(crate) use twin::Twin;
pub(crate) use twin::twin;
pub(crate) use vecs::{host_collect, host_extend, host_vec};

use crate::{Error, Result};

/// Where arrays live and operations run: the CPU, or one GPU with one stream and a memory pool.
///
/// A handle is cheap to clone and may be used from any thread. On a GPU, operations queue on the
/// stream and return; those that wait say so.
///
/// ```
/// let device = serrate::Device::best()?;
/// if let Some(reason) = device.fallback() {
///     eprintln!("running on the CPU, since {reason}");
/// }
/// # Ok::<(), serrate::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    gpu: Option<Arc<Gpu>>,
    fallback: Option<Fallback>,
    budget: Option<Arc<Budget>>,
    /// Set in the handle through which a graph is captured.
    capture: Option<Arc<Capture>>,
}

/// Why [`Device::best`] took the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fallback {
    /// The `cuda` feature is off.
    CudaDisabled,
    /// The NVIDIA driver is not installed, or does not open.
    NoDriver,
    /// The driver finds no GPU.
    NoGpu,
}

impl Device {
    /// The CPU, working on rayon's current thread pool.
    pub fn cpu() -> Self {
        Self { gpu: None, fallback: None, budget: None, capture: None }
    }

    /// The GPU with this number. Every call gives the same stream and memory pool.
    ///
    /// # Errors
    /// [`Error::CudaDisabled`], [`Error::NoDriver`], [`Error::NoSuchGpu`],
    /// [`Error::UnsupportedGpu`], or [`Error::Driver`] if it does not start.
    pub fn cuda(ordinal: usize) -> Result<Self> {
        Ok(Self { gpu: Some(Gpu::open(ordinal)?), ..Self::cpu() })
    }

    /// The first GPU, or the CPU if there is none. [`fallback`](Self::fallback) then says why.
    ///
    /// # Errors
    /// [`Error::UnsupportedGpu`] or [`Error::Driver`] if a GPU is present but does not start.
    pub fn best() -> Result<Self> {
        let fallback = match Self::cuda(0) {
            Err(Error::CudaDisabled) => Fallback::CudaDisabled,
            Err(Error::NoDriver { .. }) => Fallback::NoDriver,
            Err(Error::NoSuchGpu { .. }) => Fallback::NoGpu,
            found => return found,
        };
        Ok(Self { fallback: Some(fallback), ..Self::cpu() })
    }

    /// From now on, every call in this process puts back the CUDA context that its thread had. Call it
    /// beside a library that takes the current context as its choice of GPU, as PyTorch does.
    ///
    /// It does not start CUDA.
    pub fn restore_contexts() {
        cuda::restore_contexts();
    }

    /// Names a file of NVRTC to try if the system has none that suits, such as one that is installed
    /// with the program. It is opened only when there is something to compile.
    pub fn offer_nvrtc(library: impl Into<PathBuf>) {
        cuda::offer_nvrtc(library.into());
    }

    /// Why [`best`](Self::best) took the CPU, if it did.
    pub fn fallback(&self) -> Option<Fallback> {
        self.fallback
    }

    /// Whether this is a GPU.
    pub fn is_cuda(&self) -> bool {
        self.gpu.is_some()
    }

    /// The GPU's number, or `None` for the CPU.
    pub fn ordinal(&self) -> Option<usize> {
        self.gpu().map(Gpu::ordinal)
    }

    /// The GPU's product name, or `CPU`.
    pub fn name(&self) -> &str {
        self.gpu().map_or("CPU", Gpu::name)
    }

    /// Waits for all the work queued on this stream.
    ///
    /// # Errors
    /// [`Error::Driver`] if any of that work failed, or if freeing something has.
    pub fn synchronize(&self) -> Result<()> {
        self.refuse_in_graph("`synchronize`")?;
        self.gpu().map_or(Ok(()), Gpu::synchronize_and_report)
    }

    /// The memory that this GPU's pool has taken from the driver, for all its streams. The pool keeps
    /// what arrays give back, so that the next ones come quickly. The CPU has no pool, and gives 0.
    /// Does not wait.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn pool_bytes(&self) -> Result<usize> {
        self.gpu().map_or(Ok(0), Gpu::pool_bytes)
    }

    /// Gives the pool's unused memory back to the driver, for other libraries and processes. Waits
    /// for every stream. An allocation does this itself before it reports a lack of memory.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// drop(DeviceVector::<u8>::zeros(&device, 1 << 28)?);
    /// device.release_unused_memory()?;
    /// assert!(device.pool_bytes()? < 1 << 28);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn release_unused_memory(&self) -> Result<()> {
        self.refuse_in_graph("`release_unused_memory`")?;
        self.gpu().map_or(Ok(()), Gpu::release_unused)
    }

    /// Runs `work`, waits, and returns its result with the time that the device spent on it.
    ///
    /// A GPU is held back briefly while `work` queues, so the host's cost of a few launches is left
    /// out. Whatever other threads queue meanwhile is counted.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1u32, 2], vec![3]])?;
    /// let (sums, took) = rows.device().time(|| rows.row_sum())?;
    /// println!("{sums} took {took:?}");
    /// assert_eq!(sums.to_vec()?, [3, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// That of `work`, or [`Error::Driver`].
    pub fn time<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Duration)> {
        self.refuse_in_graph("`time`")?;
        if let Some(gpu) = self.gpu() {
            return gpu.time(work);
        }
        let start = Instant::now();
        Ok((work()?, start.elapsed()))
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_deref()
    }

    /// The GPU, for something that the CPU cannot do.
    pub(crate) fn expect_gpu(&self) -> Result<&Arc<Gpu>> {
        self.gpu.as_ref().ok_or(Error::NeedsGpu)
    }

    pub(crate) fn expect_same(&self, other: &Self) -> Result<()> {
        if self == other {
            return Ok(());
        }
        Err(Error::DeviceMismatch { expected: self.to_string(), found: other.to_string() })
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.gpu.as_ref().map(Arc::as_ptr) == other.gpu.as_ref().map(Arc::as_ptr)
            && self.capture.as_ref().map(Arc::as_ptr) == other.capture.as_ref().map(Arc::as_ptr)
    }
}

impl Eq for Device {}

/// `cpu`, `cuda:N`, or for a sibling `cuda:N stream M`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gpu().map(|gpu| (gpu.ordinal(), gpu.stream_number())) {
            Some((ordinal, 0)) => write!(f, "cuda:{ordinal}")?,
            Some((ordinal, stream)) => write!(f, "cuda:{ordinal} stream {stream}")?,
            None => f.write_str("cpu")?,
        }
        f.write_str(if self.is_recording() { " in a graph" } else { "" })
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CudaDisabled => "this program was built without the `cuda` feature",
            Self::NoDriver => "there is no NVIDIA driver",
            Self::NoGpu => "the NVIDIA driver finds no GPU",
        })
    }
}
