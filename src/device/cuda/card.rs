//! Starting a GPU, and what all its streams share.

use std::ffi::CStr;
use std::sync::atomic::AtomicUsize;

use cust::sys::CUdevice_attribute as Attribute;

use super::context::Context;
use super::launch::Kernels;
use super::library::refuse_forks;
use super::memory::Pool;
use super::staging::Stages;
use super::status::{NO_DEVICE, UNSUPPORTED_PTX_VERSION, driver, driver_error};
use super::streams::Stream;
use crate::{Error, Result};

/// The driver that can read the committed PTX: CUDA 12.4, or driver 550.
const OLDEST_DRIVER: i32 = 12040;
/// The compute capability that it is made for.
const OLDEST_GPU: usize = 70;

/// A GPU's primary context, with our pool and kernels in it.
pub struct Card {
    pub ordinal: usize,
    pub name: String,
    /// As 90 for an H100.
    pub compute_capability: usize,
    pub multiprocessors: usize,
    pub cache_bytes: usize,
    pub memory_bytes: usize,
    pub max_pitch_bytes: usize,
    pub kernels: Kernels,
    pub pool: Pool,
    pub stages: Stages,
    pub siblings: AtomicUsize,
    /// Frees memory that several streams have used, so that none of them need wait for another.
    pub sweeper: Stream,
    pub context: Context,
}

impl Card {
    pub fn start(ordinal: usize) -> Result<Self> {
        let count = count_gpus()?;
        if ordinal >= count {
            return Err(Error::NoSuchGpu { ordinal, count });
        }
        refuse_forks();
        refuse_old_driver()?;
        let (mut device, mut memory_bytes, mut name) = (0, 0, [0u8; 256]);
        // SAFETY: each writes one value, and the name no more than all but its last byte.
        unsafe {
            driver!(cuDeviceGet(&raw mut device, ordinal as i32))?;
            driver!(cuDeviceTotalMem_v2(&raw mut memory_bytes, device))?;
            driver!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
        }
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: it writes one `int`.
            unsafe { driver!(cuDeviceGetAttribute(&raw mut value, which, device))? };
            Ok::<_, Error>(value as usize)
        };
        let compute_capability = 10
            * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if compute_capability < OLDEST_GPU {
            return Err(Error::UnsupportedGpu { ordinal, lacks: "compute capability 7.0" });
        }
        if attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
            return Err(Error::UnsupportedGpu { ordinal, lacks: "stream-ordered memory pools" });
        }
        let context = Context::retain(device)?;
        let _entered = context.enter()?;
        Ok(Self {
            ordinal,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            compute_capability,
            multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            cache_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
            memory_bytes,
            max_pitch_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_PITCH)?,
            kernels: Kernels::default(),
            pool: Pool::new(device)?,
            stages: Stages::default(),
            siblings: AtomicUsize::new(0),
            sweeper: Stream::new()?,
            context,
        })
    }
}

fn count_gpus() -> Result<usize> {
    let mut count = 0;
    // SAFETY: the second writes one `int`.
    unsafe {
        match driver!(cuInit(0)) {
            Err(Error::Driver { code: NO_DEVICE, .. }) => return Ok(0),
            started => started?,
        }
        driver!(cuDeviceGetCount(&raw mut count))?;
    }
    Ok(count as usize)
}

pub fn driver_version() -> Result<i32> {
    let mut version = 0;
    // SAFETY: it writes one `int`.
    unsafe { driver!(cuDriverGetVersion(&raw mut version))? };
    Ok(version)
}

/// An old driver would otherwise fail only at the first kernel.
fn refuse_old_driver() -> Result<()> {
    if driver_version()? >= OLDEST_DRIVER {
        return Ok(());
    }
    Err(driver_error("loading kernels", UNSUPPORTED_PTX_VERSION))
}
