//! The handle of a device through which a graph is captured, and what it refuses. The CPU records
//! nothing, but refuses the same, so that a program that works there works on a GPU.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use super::Device;
use super::cuda::Replay;
use crate::{Error, Result};

thread_local! {
    /// The capture whose work this thread is running.
    static CURRENT: RefCell<Option<Arc<Capture>>> = const { RefCell::new(None) };
}

pub struct Capture {
    on_gpu: bool,
    /// The first. The work may have swallowed it, as `==` does, and gone the wrong way.
    refusal: OnceLock<Error>,
}

impl Capture {
    pub fn refuse(&self, what: &'static str) -> Result<()> {
        self.refusal.get_or_init(|| Error::NotInGraph { what });
        Err(Error::NotInGraph { what })
    }

    /// Refuses work through an ordinary handle, if this thread is capturing on such a device. A
    /// replay would leave it out.
    pub fn refuse_outsider(on_gpu: bool) -> Result<()> {
        CURRENT.with_borrow(|current| match current {
            Some(capture) if capture.on_gpu == on_gpu => {
                capture.refuse("work on none of its own arrays")
            }
            _ => Ok(()),
        })
    }
}

fn with_current<R>(capture: Option<Arc<Capture>>, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Arc<Capture>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }
    let _restore = Restore(CURRENT.replace(capture));
    work()
}

/// For a wait during which rayon may have this thread run others' tasks.
pub fn outside_capture<R>(work: impl FnOnce() -> R) -> R {
    with_current(None, work)
}

impl Device {
    /// Calls `work` with a handle that records what a GPU is given, and runs it too. The CPU gives
    /// `None`.
    pub(crate) fn record(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<Option<Replay>> {
        self.refuse_in_graph("another graph")?;
        let capture = Arc::new(Capture { on_gpu: self.is_cuda(), refusal: OnceLock::new() });
        let gpu = self.gpu.as_ref().map(|gpu| gpu.recorder(capture.clone())).transpose()?;
        let recorder = Self { gpu, capture: Some(capture.clone()), ..self.clone() };
        work(&recorder)?;
        capture.refusal.get().cloned().map_or(Ok(()), Err)?;

        // Every array holds its device, so a handle is left if there is any that a replay could
        // overwrite.
        drop(recorder.capture);
        match recorder.gpu {
            Some(gpu) => gpu.into_replay().map(Some),
            None => Arc::into_inner(capture).map(|_| None).ok_or(Error::OutlivesCapture),
        }
    }

    /// Has this recorder be the only handle through which the thread can do anything during `work`.
    pub(crate) fn alone(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        with_current(self.capture.clone(), work)
    }

    /// The same stream, for something that may outlive any capture.
    pub(crate) fn outside_graph(&self) -> Self {
        let home = self.gpu().and_then(|gpu| gpu.outside_graph());
        Self { gpu: home.or_else(|| self.gpu.clone()), capture: None, ..self.clone() }
    }

    /// To be called before anything that waits on a GPU, with the name of the user's call.
    pub(crate) fn refuse_in_graph(&self, what: &'static str) -> Result<()> {
        self.capture.as_ref().map_or(Ok(()), |capture| capture.refuse(what))
    }

    /// To be called before any work on the CPU. A GPU does the same before it queues any.
    pub(crate) fn admit_work(&self) -> Result<()> {
        if self.is_recording() { Ok(()) } else { Capture::refuse_outsider(self.is_cuda()) }
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.capture.is_some()
    }
}
