//! One GPU, through cust's bindings of the driver.

mod card;
mod context;
mod copy;
pub mod embedded;
mod graph;
mod handle;
mod launch;
mod library;
mod memory;
mod module;
mod nvrtc;
mod pinned;
mod pointers;
mod sources;
mod staging;
mod status;
mod streams;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use self::card::Card;
use self::context::Entered;
pub use self::context::restore_contexts;
use self::graph::Recording;
pub use self::graph::Replay;
pub use self::module::{Function, LoadedModule};
pub use self::nvrtc::offer_nvrtc;
pub use self::pinned::PageLocked;
use self::status::{driver, insist};
pub use self::streams::Marker;
use self::streams::Stream;
use super::{Grid, kernels};
use crate::Result;

/// One stream of a GPU.
pub struct Gpu {
    card: &'static Card,
    stream: Arc<Stream>,
    stream_number: usize,
    /// Set in the handle through which a graph is captured.
    recording: Option<Mutex<Recording>>,
}

impl Gpu {
    /// Starts the GPU on first use. It then stays open: closing it would reset the context.
    pub fn open(ordinal: usize) -> Result<Arc<Self>> {
        static OPEN: Mutex<BTreeMap<usize, Arc<Gpu>>> = Mutex::new(BTreeMap::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gpu) = open.get(&ordinal) {
            return Ok(gpu.clone());
        }
        let card = Card::start(ordinal)?;
        let _entered = card.context.enter()?;
        let stream = Arc::new(Stream::new()?);
        let card = Box::leak(Box::new(card));
        let gpu = Arc::new(Self { card, stream, stream_number: 0, recording: None });
        open.insert(ordinal, gpu.clone());
        Ok(gpu)
    }

    /// Makes the context current on this thread, as every driver call needs.
    fn enter(&self) -> Result<Entered> {
        self.card.context.enter()
    }

    pub fn name(&self) -> &str {
        &self.card.name
    }

    pub fn ordinal(&self) -> usize {
        self.card.ordinal
    }

    pub fn multiprocessors(&self) -> usize {
        self.card.multiprocessors
    }

    pub fn cache_bytes(&self) -> usize {
        self.card.cache_bytes
    }

    pub fn memory_bytes(&self) -> usize {
        self.card.memory_bytes
    }

    /// As 90 for an H100.
    pub fn compute_capability(&self) -> usize {
        self.card.compute_capability
    }

    /// The newest CUDA that the driver knows, as 12040 for 12.4.
    pub fn driver_version(&self) -> Result<i32> {
        card::driver_version()
    }

    pub fn synchronize(&self) -> Result<()> {
        self.refuse_in_graph("a wait for the GPU")?;
        insist(|| {
            let _entered = self.enter()?;
            // SAFETY: the stream is alive.
            unsafe { driver!(cuStreamSynchronize(self.stream.raw())) }
        })
    }

    /// Waits for every stream of the GPU, those of other libraries too.
    pub fn synchronize_all(&self) -> Result<()> {
        insist(|| self.card.context.synchronize())
    }

    /// Also gives any failure that a destructor has met.
    pub fn synchronize_and_report(&self) -> Result<()> {
        self.synchronize().and_then(|()| status::report_clean_up())
    }

    pub fn time<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Duration)> {
        const HOLD_CYCLES: u64 = 200_000;
        let (start, stop) = (Marker::timed(self.card)?, Marker::timed(self.card)?);
        let hold = kernels::clock::hold_stream;
        // SAFETY: the kernel takes a `u64` and touches no memory.
        unsafe { self.launch(hold, Grid { blocks: 1, threads: 1 }, (HOLD_CYCLES,))? };
        start.record(self)?;
        let result = work()?;
        stop.record(self)?;
        stop.wait()?;
        Ok((result, stop.since(&start)?))
    }
}
