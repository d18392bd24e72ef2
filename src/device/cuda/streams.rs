//! Sibling streams, and the events that order one stream after another.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cust::sys;

use super::status::Check;
use super::{Card, Gpu, new_stream};
use crate::Result;

/// A point in a stream's work. One that was never recorded counts as reached.
pub struct Marker {
    card: &'static Card,
    event: sys::CUevent,
}

// SAFETY: the driver's event calls may be made from any thread.
unsafe impl Send for Marker {}

impl Marker {
    pub(super) fn new(card: &'static Card) -> Result<Self> {
        card.enter()?;
        let untimed = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        let mut event = ptr::null_mut();
        // SAFETY: it writes one handle.
        unsafe { sys::cuEventCreate(&raw mut event, untimed) }.check("cuEventCreate")?;
        Ok(Self { card, event })
    }

    /// Moves it to the end of the work queued so far.
    pub(super) fn record(&self, gpu: &Gpu) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        unsafe { sys::cuEventRecord(self.event, gpu.enter()?) }.check("cuEventRecord")
    }

    pub fn wait(&self) -> Result<()> {
        self.card.enter()?;
        // SAFETY: the event is alive.
        unsafe { sys::cuEventSynchronize(self.event) }.check("cuEventSynchronize")
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _ = self.card.enter();
        // SAFETY: the driver keeps the event for as long as a stream waits on it.
        unsafe { sys::cuEventDestroy_v2(self.event) };
    }
}

impl Gpu {
    pub fn sibling(&self) -> Result<Arc<Self>> {
        self.enter()?;
        let stream = new_stream()?;
        let stream_number = self.card.siblings.fetch_add(1, Ordering::Relaxed) + 1;
        Ok(Arc::new(Self { card: self.card, stream, stream_number }))
    }

    /// 0 for the stream that `open` gives. Siblings count on from there.
    pub fn stream_number(&self) -> usize {
        self.stream_number
    }

    pub fn raw_stream(&self) -> *mut c_void {
        self.stream.as_inner().cast()
    }

    /// The end of the work queued so far.
    pub fn mark(&self) -> Result<Marker> {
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
            sys::cuEventRecord(marker.event, first.cast()).check("cuEventRecord")?;
            sys::cuStreamWaitEvent(then.cast(), marker.event, 0).check("cuStreamWaitEvent")
        }
    }
}

impl Drop for Gpu {
    /// The stream is destroyed next, and the driver first lets it finish its work.
    fn drop(&mut self) {
        let _ = self.enter();
    }
}
