//! Stands in for `cuda/` when that feature is off, so that no other code needs a `cfg`.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::launch::Arguments;
use super::{Address, Capture, Grid, Kernel, Signature, Transfer};
use crate::{Error, Result};

/// Has no values, so the compiler drops all code that would use one.
pub enum Gpu {}
pub enum LoadedModule {}
#[derive(Clone, Copy)]
pub enum Function {}
pub enum Marker {}
pub enum Replay {}
pub enum PageLocked {}

pub fn restore_contexts() {}

pub fn offer_nvrtc(_: PathBuf) {}

macro_rules! never_called {
    ($($({$unsafe:tt})? fn $name:ident$(<$generic:ident>)?($($argument:ty),*) -> $result:ty;)*) => {$(
        pub $($unsafe)? fn $name$(<$generic>)?(&self, $(_: $argument),*) -> $result {
            match *self {}
        }
    )*};
}

impl Marker {
    never_called! { fn wait() -> Result<()>; }
}

impl Replay {
    pub unsafe fn launch(&mut self) -> Result<()> {
        match *self {}
    }
}

impl PageLocked {
    never_called! { fn address() -> Address; }
}

impl Gpu {
    pub fn open(_: usize) -> Result<Arc<Self>> {
        Err(Error::CudaDisabled)
    }

    pub fn into_replay(self: Arc<Self>) -> Result<Replay> {
        match *self {}
    }

    never_called! {
        fn name() -> &str;
        fn ordinal() -> usize;
        fn multiprocessors() -> usize;
        fn cache_bytes() -> usize;
        fn memory_bytes() -> usize;
        fn synchronize() -> Result<()>;
        fn synchronize_all() -> Result<()>;
        fn synchronize_and_report() -> Result<()>;
        fn release_unused() -> Result<()>;
        fn pool_bytes() -> Result<usize>;
        fn recorder(Arc<Capture>) -> Result<Arc<Self>>;
        fn outside_graph() -> Option<Arc<Self>>;
        fn keep_for_graph<T>(&T) -> ();
        fn time<R>(impl FnOnce() -> Result<R>) -> Result<(R, Duration)>;
        fn find_compiler() -> Result<()>;
        fn compile_own(&str, &[(&str, &str)], &[&str]) -> Result<String>;
        fn sibling() -> Result<Arc<Self>>;
        {unsafe} fn sibling_on(*mut c_void) -> Arc<Self>;
        fn owns_stream() -> bool;
        fn stream_number() -> usize;
        fn raw_stream() -> *mut c_void;
        fn mark() -> Result<Marker>;
        {unsafe} fn order(*mut c_void, *mut c_void) -> Result<()>;
        fn pin(usize) -> Result<PageLocked>;
        fn room_at(Address) -> Result<Option<usize>>;
        fn stop_sharing() -> bool;
        {unsafe} fn free_shared(Address) -> ();
        fn allocate(usize) -> Result<Address>;
        fn allocate_unpooled(usize) -> Result<Address>;
        fn allocate_pitched(usize, usize) -> Result<(Address, usize)>;
        {unsafe} fn free(Address) -> ();
        {unsafe} fn free_unpooled(Address) -> ();
        {unsafe} fn zero(Address, usize) -> Result<()>;
        {unsafe} fn copy(Address, Address, usize) -> Result<()>;
        {unsafe} fn queue(Transfer) -> Result<()>;
        fn threads_of(Kernel) -> Result<usize>;
        {unsafe} fn launch(Kernel, Grid, impl Arguments) -> Result<()>;
        {unsafe} fn launch_checked(Function, &Signature, Grid, impl Arguments) -> Result<()>;
        {unsafe} fn launch_function(Function, [[u32; 3]; 2], u32, &mut [*mut c_void]) -> Result<()>;
    }
}

impl LoadedModule {
    pub fn new(gpu: &Gpu, _: &CStr) -> Result<Self> {
        match *gpu {}
    }

    never_called! {
        fn function(&CStr) -> Result<Function>;
    }
}
