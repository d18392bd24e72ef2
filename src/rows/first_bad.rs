//! How a kernel tells the host of the first thing that failed a check.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Result;
use crate::device::{Address, Buffer, Device};

/// The twin of `kernels/common/first_bad.cuh`: a `u64` in which kernels keep the greatest
/// complement of a bad number, so that zero means none.
pub struct FirstBad(Buffer);

impl FirstBad {
    pub fn new(device: &Device) -> Result<Self> {
        Buffer::new::<u64>(device, 1)?.zeroed().map(Self)
    }

    pub fn address(&self) -> Address {
        self.0.address()
    }

    /// Waits.
    pub fn read(&self) -> Result<Option<usize>> {
        Ok(Self::decode(self.0.read(0, 1)?[0]))
    }

    pub fn decode(complement: u64) -> Option<usize> {
        (complement != 0).then_some(!complement as usize)
    }
}

/// The same for the CPU's threads.
#[derive(Default)]
pub struct FirstBadOnHost(AtomicUsize);

impl FirstBadOnHost {
    #[cold]
    pub fn report(&self, number: usize) {
        if self.0.load(Relaxed) < !number {
            self.0.fetch_max(!number, Relaxed);
        }
    }

    pub fn read(self) -> Option<usize> {
        FirstBad::decode(self.0.into_inner() as u64)
    }
}
