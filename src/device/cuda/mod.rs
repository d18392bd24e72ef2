//! One GPU, through cust and its raw bindings.

mod copy;
mod kernels;
mod memory;
mod module;
mod pinned;
mod pointers;
mod staging;
mod status;
mod streams;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cust::context::{Context, CurrentContext};
use cust::device::DeviceAttribute;
use cust::event::{Event, EventFlags};
use cust::stream::{Stream, StreamFlags};
use cust::sys;

use self::kernels::Kernels;
use self::memory::Pool;
pub use self::module::{Function, LoadedModule};
pub use self::pinned::PageLocked;
use self::staging::Stages;
use self::status::{Check, driver_error};
pub use self::streams::Marker;
use super::{Grid, Kernel};
use crate::{Error, Result};

/// The driver that can read the committed PTX: CUDA 12.4, or driver 550.
const OLDEST_DRIVER: i32 = 12040;

/// One stream of a GPU.
pub struct Gpu {
    card: &'static Card,
    stream: Stream,
    stream_number: usize,
}

/// What sibling streams share: a GPU's primary context, with our pool and kernels in it.
struct Card {
    ordinal: usize,
    name: String,
    cache_bytes: usize,
    memory_bytes: usize,
    max_pitch_bytes: usize,
    kernels: Kernels,
    pool: Pool,
    stages: Stages,
    siblings: AtomicUsize,
    /// Frees memory that several streams have used, so that none of them need wait for another.
    sweeper: Stream,
    context: Context,
}

impl Card {
    fn enter(&self) -> Result<()> {
        CurrentContext::set_current(&self.context).check("cuCtxSetCurrent")
    }
}

impl Gpu {
    /// Starts the GPU on first use. It then stays open: closing it would reset the context.
    pub fn open(ordinal: usize) -> Result<Arc<Self>> {
        static OPEN: Mutex<BTreeMap<usize, Arc<Gpu>>> = Mutex::new(BTreeMap::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gpu) = open.get(&ordinal) {
            return Ok(gpu.clone());
        }
        let gpu = Arc::new(Self::start(ordinal)?);
        open.insert(ordinal, gpu.clone());
        Ok(gpu)
    }

    fn start(ordinal: usize) -> Result<Self> {
        let count = count_gpus()?;
        if ordinal >= count {
            return Err(Error::NoSuchGpu { ordinal, count });
        }
        refuse_old_driver()?;
        let device = cust::device::Device::get_device(ordinal as u32).check("cuDeviceGet")?;
        let attribute = |which| device.get_attribute(which).check("cuDeviceGetAttribute");
        let context = Context::new(device).check("cuDevicePrimaryCtxRetain")?;
        let stream = new_stream()?;
        let card = Card {
            ordinal,
            name: device.name().check("cuDeviceGetName")?,
            cache_bytes: attribute(DeviceAttribute::L2CacheSize)? as usize,
            memory_bytes: device.total_memory().check("cuDeviceTotalMem")?,
            max_pitch_bytes: attribute(DeviceAttribute::MaxPitch)? as usize,
            kernels: Kernels::default(),
            pool: Pool::new(device)?,
            stages: Stages::default(),
            siblings: AtomicUsize::new(0),
            sweeper: new_stream()?,
            context,
        };
        Ok(Self { card: Box::leak(Box::new(card)), stream, stream_number: 0 })
    }

    /// Makes the context current on this thread, as every driver call needs, and gives the stream.
    fn enter(&self) -> Result<sys::CUstream> {
        self.card.enter().map(|()| self.stream.as_inner())
    }

    pub fn name(&self) -> &str {
        &self.card.name
    }

    pub fn ordinal(&self) -> usize {
        self.card.ordinal
    }

    pub fn cache_bytes(&self) -> usize {
        self.card.cache_bytes
    }

    pub fn memory_bytes(&self) -> usize {
        self.card.memory_bytes
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { sys::cuStreamSynchronize(self.enter()?) }.check("cuStreamSynchronize")
    }

    pub fn time<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Duration)> {
        const HOLD_CYCLES: u64 = 200_000;
        let event = || Event::new(EventFlags::DEFAULT).check("cuEventCreate");
        self.enter()?;
        let (start, stop) = (event()?, event()?);
        let hold = Kernel::new("clock", "hold_stream");
        // SAFETY: the kernel takes a `u64` and touches no memory.
        unsafe { self.launch(hold, Grid { blocks: 1, threads: 1 }, (HOLD_CYCLES,))? };
        start.record(&self.stream).check("cuEventRecord")?;
        let result = work()?;
        self.enter()?;
        stop.record(&self.stream).check("cuEventRecord")?;
        stop.synchronize().check("cuEventSynchronize")?;
        let milliseconds = stop.elapsed_time_f32(&start).check("cuEventElapsedTime")?;
        Ok((result, Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3)))
    }
}

fn new_stream() -> Result<Stream> {
    Stream::new(StreamFlags::DEFAULT, None).check("cuStreamCreate")
}

fn count_gpus() -> Result<usize> {
    // SAFETY: it takes no pointers. cust's own wrapper would lose the code.
    match unsafe { sys::cuInit(0) } {
        sys::CUresult::CUDA_ERROR_NO_DEVICE => return Ok(0),
        status => status.check("cuInit")?,
    }
    Ok(cust::device::Device::num_devices().check("cuDeviceGetCount")? as usize)
}

/// An old driver would otherwise fail at the first kernel, with a code that cust cannot name.
fn refuse_old_driver() -> Result<()> {
    let mut version = 0;
    // SAFETY: it writes one `int`.
    unsafe { sys::cuDriverGetVersion(&raw mut version) }.check("cuDriverGetVersion")?;
    if version >= OLDEST_DRIVER {
        return Ok(());
    }
    Err(driver_error("loading kernels", sys::CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION as u32))
}
