//! Sibling streams, and the events that order one stream after another.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use cust::sys::{self, CUevent_flags};

use super::handle::Handle;
use super::status::{clean_up, driver, insist};
use super::{Card, Gpu};
use crate::Result;

pub struct Stream {
    handle: Handle<sys::CUstream_st>,
    is_ours: bool,
}

impl Stream {
    /// In the current context. It keeps order with the default stream, which cust's safe calls use.
    pub fn new() -> Result<Self> {
        // SAFETY: it writes one handle.
        let handle = Handle::new(|handle| unsafe { driver!(cuStreamCreate(handle, 0)) })?;
        Ok(Self { handle, is_ours: true })
    }

    pub fn raw(&self) -> sys::CUstream {
        self.handle.0
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.is_ours {
            // SAFETY: nothing can queue more, and the driver lets the stream finish what it has.
            clean_up(|| unsafe { driver!(cuStreamDestroy_v2(self.raw())) });
        }
    }
}

/// A point in a stream's work. One that was never recorded counts as reached.
pub struct Marker {
    card: &'static Card,
    event: Handle<sys::CUevent_st>,
}

impl Marker {
    pub(super) fn new(card: &'static Card) -> Result<Self> {
        Self::with_flags(card, CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    pub(super) fn timed(card: &'static Card) -> Result<Self> {
        Self::with_flags(card, CUevent_flags::CU_EVENT_DEFAULT)
    }

    fn with_flags(card: &'static Card, flags: CUevent_flags) -> Result<Self> {
        let _entered = card.context.enter()?;
        // SAFETY: it writes one handle.
        let event = Handle::new(|handle| unsafe { driver!(cuEventCreate(handle, flags as u32)) })?;
        Ok(Self { card, event })
    }

    /// Moves it to the end of the work queued so far.
    pub(super) fn record(&self, gpu: &Gpu) -> Result<()> {
        let _entered = gpu.enter()?;
        // SAFETY: the event and the stream are alive.
        unsafe { driver!(cuEventRecord(self.event.0, gpu.stream.raw())) }
    }

    pub fn wait(&self) -> Result<()> {
        insist(|| {
            let _entered = self.card.context.enter()?;
            // SAFETY: the event is alive.
            unsafe { driver!(cuEventSynchronize(self.event.0)) }
        })
    }

    /// Both must be timed, and reached.
    pub(super) fn since(&self, start: &Self) -> Result<Duration> {
        let mut milliseconds = 0f32;
        // SAFETY: both events are alive, and it writes one `float`.
        unsafe { driver!(cuEventElapsedTime(&raw mut milliseconds, start.event.0, self.event.0))? };
        Ok(Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        clean_up(|| {
            let _entered = self.card.context.enter()?;
            // SAFETY: the driver keeps the event for as long as a stream waits on it.
            unsafe { driver!(cuEventDestroy_v2(self.event.0)) }
        });
    }
}

impl Gpu {
    pub fn sibling(&self) -> Result<Arc<Self>> {
        let _entered = self.enter()?;
        Ok(self.sibling_with(Stream::new()?))
    }

    /// # Safety
    /// The stream is of this context, and outlives the result.
    pub unsafe fn sibling_on(&self, stream: *mut c_void) -> Arc<Self> {
        self.sibling_with(Stream { handle: Handle(stream.cast()), is_ours: false })
    }

    fn sibling_with(&self, stream: Stream) -> Arc<Self> {
        let stream_number = self.card.siblings.fetch_add(1, Ordering::Relaxed) + 1;
        Arc::new(Self { card: self.card, stream: stream.into(), stream_number, recording: None })
    }

    pub fn owns_stream(&self) -> bool {
        self.stream.is_ours
    }

    /// 0 for the stream that `open` gives. Siblings count on from there.
    pub fn stream_number(&self) -> usize {
        self.stream_number
    }

    pub fn raw_stream(&self) -> *mut c_void {
        self.stream.raw().cast()
    }

    /// The end of the work queued so far.
    pub fn mark(&self) -> Result<Marker> {
        self.refuse_in_graph("a wait for the GPU")?;
        let marker = Marker::new(self.card)?;
        marker.record(self).map(|()| marker)
    }

    /// Makes what `then` queues from now on wait for what `first` has queued so far.
    ///
    /// # Safety
    /// Both are live streams.
    pub unsafe fn order(&self, first: *mut c_void, then: *mut c_void) -> Result<()> {
        let _entered = self.enter()?;
        let marker = Marker::new(self.card)?;
        // SAFETY: the caller's promise, and the event is alive.
        unsafe {
            driver!(cuEventRecord(marker.event.0, first.cast()))?;
            driver!(cuStreamWaitEvent(then.cast(), marker.event.0, 0))
        }
    }
}
