//! Calling the driver, and turning its status codes into errors that say what to do.
//!
//! cust's wrappers lose the codes that users most need explained, and its `CUresult` enum lacks the
//! newer ones, which makes receiving them undefined. So calls go through [`driver!`] instead.

use std::ffi::{CStr, c_char};
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

use cust::sys::CUresult;

use super::library::Symbol;
use crate::{Error, Result};

pub const INVALID_VALUE: u32 = 1;
pub const OUT_OF_MEMORY: u32 = 2;
pub const INSUFFICIENT_DRIVER: u32 = 35;
pub const NO_DEVICE: u32 = 100;
pub const UNSUPPORTED_PTX_VERSION: u32 = 222;

/// Calls the driver's function that `cust::sys` declares, and gives `Ok` or an error that names it.
macro_rules! driver {
    ($call:ident($($argument:expr),* $(,)?)) => {{
        use $crate::device::cuda::library::Symbol;
        use $crate::device::cuda::status::{check, typed};
        static SYMBOL: Symbol = Symbol::new(stringify!($call));
        let declared = || -> unsafe extern "C" fn($(driver!(@type_of $argument)),*) -> _ {
            cust::sys::$call
        };
        match typed(&SYMBOL, declared) {
            Ok(call) => check(&SYMBOL, call($($argument),*)),
            Err(error) => Err(error),
        }
    }};
    (@type_of $argument:expr) => { _ };
}
pub(super) use driver;

/// A function of the driver, and the same one with its status as a plain number.
pub trait PlainStatus {
    type Function;
}

macro_rules! plain_status {
    ($($first:ident $($rest:ident)*)?) => {
        impl<$($first, $($rest),*)?> PlainStatus
            for unsafe extern "C" fn($($first, $($rest),*)?) -> CUresult
        {
            type Function = unsafe extern "C" fn($($first, $($rest),*)?) -> u32;
        }
        $(plain_status!($($rest)*);)?
    };
}
plain_status!(A B C D E F G H I J K);

/// The closure gives only the type. It is never called, so the linker never hears of the function.
///
/// # Safety
/// It would give cust's declaration of this symbol.
pub unsafe fn typed<F: PlainStatus>(symbol: &Symbol, _: impl FnOnce() -> F) -> Result<F::Function> {
    let address =
        symbol.address()?.ok_or_else(|| driver_error(symbol.name(), INSUFFICIENT_DRIVER))?;
    // SAFETY: the caller's promise, and the C function returns an `int`, whatever cust calls it.
    Ok(unsafe { mem::transmute_copy(&address) })
}

pub fn check(call: &Symbol, code: u32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(driver_error(call.name(), code)) }
}

pub fn driver_error(call: &'static str, code: u32) -> Error {
    const LOST: &str =
        "The GPU's context is lost, with every array on it, until the process restarts";
    let meaning = match code {
        3 => "the driver has not started. If this process was forked after CUDA started in its \
              parent, spawn it instead"
            .into(),
        34 => "the toolkit's stub library was loaded: take its folder out of LD_LIBRARY_PATH".into(),
        INSUFFICIENT_DRIVER | UNSUPPORTED_PTX_VERSION => {
            "the NVIDIA driver is too old for the PTX: install version 550 or later, and no older than any NVRTC in use".into()
        }
        46 => "the GPU is busy, or in exclusive use by another process: find that with nvidia-smi, \
               or choose another GPU"
            .into(),
        221 => "the driver's PTX compiler, libnvidia-ptxjitcompiler, is missing: install the whole driver".into(),
        702 => format!(
            "a kernel ran past the time limit of a GPU that also drives a display. {LOST}. Use \
             smaller batches, or a GPU without a display"
        ),
        802 => "the system is not ready: on a machine with NVSwitch, start nvidia-fabricmanager, \
                of the same version as the driver"
            .into(),
        803 | 804 => "libcuda does not match the kernel's NVIDIA module: reboot if the driver was \
                      just updated, or take any other libcuda out of LD_LIBRARY_PATH"
            .into(),
        _ if is_kernels_fault(code) => format!(
            "{}. {LOST}. The cause may be any earlier kernel: run a checked module or \
             compute-sanitizer to find it",
            describe(code)
        ),
        _ if loses_context(code) => format!("{}. {LOST}", describe(code)),
        _ => describe(code),
    };
    Error::Driver { call, code, meaning }
}

fn is_kernels_fault(code: u32) -> bool {
    matches!(code, 700 | 710 | 714..=719 | 721)
}

/// The failures that every later call repeats: those of a kernel, the hardware or the system.
fn loses_context(code: u32) -> bool {
    is_kernels_fault(code) || matches!(code, 214 | 220 | 226 | 702 | 810 | 911)
}

fn describe(code: u32) -> String {
    type Describe = unsafe extern "C" fn(CUresult, *mut *const c_char) -> CUresult;
    /// The code need not be one of the enum's.
    type Plain = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
    static DESCRIBE: Symbol = Symbol::new("cuGetErrorString");
    let mut text = ptr::null();
    // SAFETY: it has that type, and writes one pointer: null, or to a string that lives as long as
    // the driver.
    unsafe {
        let call = typed::<Describe>(&DESCRIBE, || cust::sys::cuGetErrorString);
        if call.is_ok_and(|call| {
            mem::transmute::<<Describe as PlainStatus>::Function, Plain>(call)(code, &raw mut text)
                == 0
        }) && !text.is_null()
        {
            return CStr::from_ptr(text).to_string_lossy().into_owned();
        }
    }
    "the driver does not say what that is".into()
}

/// For a wait or a release that memory depends on. A failure is tried once more, unless all work
/// has stopped anyway, and is reported all the same.
pub fn insist(mut call: impl FnMut() -> Result<()>) -> Result<()> {
    call().inspect_err(|error| {
        if !is_loss(error) {
            let _ = call();
        }
    })
}

fn is_loss(error: &Error) -> bool {
    *error == Error::Forked || matches!(error, Error::Driver { code, .. } if loses_context(*code))
}

/// The first failure in a destructor that no caller has been told of.
static UNREPORTED: Mutex<Option<Error>> = Mutex::new(None);

/// [`insist`]s, in a destructor. A lost context needs no note, since every call reports it.
pub fn clean_up(call: impl FnMut() -> Result<()>) {
    if let Some(error) = insist(call).err().filter(|error| !is_loss(error)) {
        UNREPORTED.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
    }
}

pub fn report_clean_up() -> Result<()> {
    UNREPORTED.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
}
