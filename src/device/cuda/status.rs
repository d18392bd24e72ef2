//! Turning the driver's status codes into errors that say what to do.

use std::ffi::{CStr, c_char};
use std::ptr;

use cust::error::CudaResult;
use cust::sys::CUresult;

use crate::{Error, Result};

pub trait Check {
    type Value;

    /// The value, or an error that names `call`.
    fn check(self, call: &'static str) -> Result<Self::Value>;
}

impl Check for CUresult {
    type Value = ();

    fn check(self, call: &'static str) -> Result<()> {
        match self as u32 {
            0 => Ok(()),
            code => Err(driver_error(call, code)),
        }
    }
}

impl<T> Check for CudaResult<T> {
    type Value = T;

    fn check(self, call: &'static str) -> Result<T> {
        self.map_err(|error| driver_error(call, error as u32))
    }
}

pub fn driver_error(call: &'static str, code: u32) -> Error {
    let meaning = match code {
        34 => {
            "the toolkit's stub library was loaded: take its folder out of LD_LIBRARY_PATH".into()
        }
        222 => "the NVIDIA driver is too old: install version 550 or later".into(),
        _ => describe(code).unwrap_or_else(|| "the driver does not say what that is".into()),
    };
    Error::Driver { call, code, meaning }
}

fn describe(code: u32) -> Option<String> {
    // Declared again with plain integers: cust's enum lacks the newer codes.
    #[allow(clashing_extern_declarations)]
    unsafe extern "C" {
        fn cuGetErrorString(code: u32, text: *mut *const c_char) -> u32;
    }
    let mut text = ptr::null();
    // SAFETY: it writes one pointer: null, or to a string that lives as long as the driver.
    unsafe {
        let known = cuGetErrorString(code, &raw mut text) == 0 && !text.is_null();
        known.then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    }
}
