//! Sibling streams, and order against the streams of other libraries.

use std::ffi::c_void;

use super::{Device, Gpu};
use crate::{Error, Result};

impl Device {
    /// A sibling: another stream on the same GPU, whose work may overlap this one's. The two share
    /// their memory pool and their loaded kernels. Does not wait.
    ///
    /// Arrays of different streams do not mix, but [`move_to`](crate::DeviceArray::move_to) hands
    /// one over without a copy. The CPU has no streams, and is its own sibling.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let beside = device.new_stream()?;
    /// let ones = DeviceVector::full(&device, 1000, 1u32)?.row_sum()?;
    /// let twos = DeviceVector::full(&beside, 1000, 2u32)?.row_sum()?;
    /// assert_eq!((ones.get(0)?, twos.get(0)?), (1000, 2000));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn new_stream(&self) -> Result<Self> {
        self.refuse_in_graph("another stream")?;
        Ok(Self { gpu: self.gpu().map(Gpu::sibling).transpose()?, ..self.clone() })
    }

    /// A [sibling](Self::new_stream) that queues its work on another library's stream. Does not wait.
    ///
    /// ```
    /// # use serrate::*;
    /// // SAFETY: the default stream is always alive.
    /// let theirs = unsafe { Device::best()?.on_stream(std::ptr::null_mut())? };
    /// assert_eq!(DeviceVector::full(&theirs, 1000, 1u32)?.row_sum()?.get(0)?, 1000);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// `stream` is a `CUstream` of this GPU's primary context, or null for its default stream. It
    /// outlives every handle and array of the sibling.
    ///
    /// # Errors
    /// [`Error::NotInGraph`].
    pub unsafe fn on_stream(&self, stream: *mut c_void) -> Result<Self> {
        self.refuse_in_graph("another stream")?;
        // SAFETY: the caller's promise.
        Ok(Self { gpu: self.gpu().map(|gpu| unsafe { gpu.sibling_on(stream) }), ..self.clone() })
    }

    /// The stream as a `CUstream` of the GPU's primary context, or `None` on the CPU. It lives as
    /// long as any handle or array of this device. Does not wait.
    ///
    /// ```
    /// let device = serrate::Device::best()?;
    /// assert_eq!(device.raw_stream().is_some(), device.is_cuda());
    /// # Ok::<(), serrate::Error>(())
    /// ```
    pub fn raw_stream(&self) -> Option<*mut c_void> {
        self.gpu().map(Gpu::raw_stream)
    }

    /// Makes our later work wait for all that another library's stream has queued so far. The host
    /// does not wait. On the CPU it does nothing.
    ///
    /// ```
    /// # use serrate::*;
    /// let (device, default_stream) = (Device::best()?, std::ptr::null_mut());
    /// // SAFETY: the default stream is always alive.
    /// unsafe { device.order_after(default_stream)? };
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// `stream` is a live `CUstream` of this GPU's primary context, or null for its default stream.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub unsafe fn order_after(&self, stream: *mut c_void) -> Result<()> {
        self.refuse_in_graph("another stream")?;
        // SAFETY: the caller's promise, and our own stream is alive.
        self.gpu().map_or(Ok(()), |gpu| unsafe { gpu.order(stream, gpu.raw_stream()) })
    }

    /// The other way round from [`order_after`](Self::order_after): makes that stream's later work
    /// wait for all that we have queued so far. The host does not wait.
    ///
    /// # Safety
    /// As for [`order_after`](Self::order_after).
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub unsafe fn order_before(&self, stream: *mut c_void) -> Result<()> {
        self.refuse_in_graph("another stream")?;
        // SAFETY: the caller's promise, and our own stream is alive.
        self.gpu().map_or(Ok(()), |gpu| unsafe { gpu.order(gpu.raw_stream(), stream) })
    }

    pub(crate) fn is_sibling_of(&self, other: &Self) -> bool {
        self.gpu().map(Gpu::ordinal) == other.gpu().map(Gpu::ordinal)
    }

    /// Makes our later work wait for all that a sibling has queued so far.
    pub(crate) fn follow(&self, sibling: &Self) -> Result<()> {
        if !self.is_sibling_of(sibling) {
            return Err(Error::NotSiblings { from: sibling.to_string(), to: self.to_string() });
        }
        if self == sibling {
            return Ok(());
        }
        sibling.refuse_in_graph("another stream")?;
        let stream = sibling.raw_stream().unwrap_or_default();
        // SAFETY: the handle keeps its stream alive, and the CPU has none.
        unsafe { self.order_after(stream) }
    }
}
