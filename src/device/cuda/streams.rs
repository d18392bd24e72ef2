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

pub struct Stream(Handle<sys::CUstream_st>);

impl Stream {
    /// In the current context. It keeps order with the default stream, which cust's safe calls use.
    pub fn new() -> Result<Self> {
        // SAFETY: it writes one handle.
        Handle::new(|handle| unsafe { driver!(cuStreamCreate(handle, 0)) }).map(Self)
    }

    pub fn raw(&self) -> sys::CUstream {
        self.0.0
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: nothing can queue more, and the driver lets the stream finish what it has.
        clean_up(|| unsafe { driver!(cuStreamDestroy_v2(self.raw())) });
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
        card.context.enter()?;
        // SAFETY: it writes one handle.
        let event = Handle::new(|handle| unsafe { driver!(cuEventCreate(handle, flags as u32)) })?;
        Ok(Self { card, event })
    }

    /// Moves it to the end of the work queued so far.
    pub(super) fn record(&self, gpu: &Gpu) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        unsafe { driver!(cuEventRecord(self.event.0, gpu.enter()?)) }
    }

    pub fn wait(&self) -> Result<()> {
        insist(|| {
            self.card.context.enter()?;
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
            self.card.context.enter()?;
            // SAFETY: the driver keeps the event for as long as a stream waits on it.
            unsafe { driver!(cuEventDestroy_v2(self.event.0)) }
        });
    }
}

impl Gpu {
    pub fn sibling(&self) -> Result<Arc<Self>> {
        self.enter()?;
        let stream = Arc::new(Stream::new()?);
        let stream_number = self.card.siblings.fetch_add(1, Ordering::Relaxed) + 1;
        Ok(Arc::new(Self { card: self.card, stream, stream_number, recording: None }))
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
        let marker = Marker::new(self.card)?;
        // SAFETY: the caller's promise, and the event is alive.
        unsafe {
            driver!(cuEventRecord(marker.event.0, first.cast()))?;
            driver!(cuStreamWaitEvent(then.cast(), marker.event.0, 0))
        }
    }
}
