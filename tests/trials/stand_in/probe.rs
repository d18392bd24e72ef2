//! The stand-in's controls: see tests/sim/driver/probe.h.

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use libloading::{Library, Symbol};

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Census {
    pub calls: u64,
    pub waits: u64,
    pub requests: u64,
    pub mistakes: u64,
    pub live: u64,
}

/// # Safety
/// `F` is the function's type.
unsafe fn control<F>(name: &str) -> Symbol<'static, F> {
    // SAFETY: it is the driver, which is made to be opened so.
    static DRIVER: LazyLock<Library> =
        LazyLock::new(|| unsafe { Library::new("libcuda.so.1") }.unwrap());
    // SAFETY: the caller's promise.
    unsafe { DRIVER.get(format!("serrate_stand_in_{name}").as_bytes()) }
        .expect("the stand-in driver")
}

pub fn census() -> Census {
    let mut census = Census::default();
    // SAFETY: it has this type, and writes one census.
    unsafe { control::<unsafe extern "C" fn(*mut Census) -> i32>("census")(&raw mut census) };
    census
}

/// Has the `nth` call from now, of those that begin with `prefix`, fail with `code` during `work`.
/// Also says whether there were that many.
pub fn failing<R>(prefix: &CStr, nth: u64, code: i32, work: impl FnOnce() -> R) -> (R, bool) {
    type Fail = unsafe extern "C" fn(*const c_char, u64, i32, *mut u64) -> i32;
    let plan = |nth| {
        let mut unspent = 0;
        // SAFETY: it has this type, copies the text, and writes one count.
        unsafe { control::<Fail>("fail")(prefix.as_ptr(), nth, code, &raw mut unspent) };
        unspent
    };
    plan(nth);
    (work(), plan(0) == 0)
}

pub fn limit_memory(bytes: usize) {
    // SAFETY: it has this type.
    unsafe { control::<extern "C" fn(usize) -> i32>("limit_memory")(bytes) };
}

/// Sets a device attribute, or with key 0 the driver's version.
pub fn pretend(key: i32, value: i32) {
    // SAFETY: it has this type.
    unsafe { control::<extern "C" fn(i32, i32) -> i32>("pretend")(key, value) };
}

/// Takes a value of `SERRATE_SIM_ORDER`.
pub fn choose_order(order: &CStr) {
    // SAFETY: it has this type, and only reads the text.
    let status =
        unsafe { control::<unsafe extern "C" fn(*const c_char) -> i32>("order")(order.as_ptr()) };
    assert_eq!(status, 0);
}
