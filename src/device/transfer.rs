//! Copies between the host and a device.

use std::ptr;

use super::{Address, Device, Gpu};
use crate::Result;

/// The bytes that a copy moves, and how far apart their rows are on each side.
#[derive(Clone, Copy)]
pub struct Rectangle {
    pub rows: usize,
    pub width_bytes: usize,
    pub host_pitch_bytes: usize,
    pub device_pitch_bytes: usize,
}

impl Rectangle {
    pub fn line(bytes: usize) -> Self {
        Self { rows: 1, width_bytes: bytes, host_pitch_bytes: bytes, device_pitch_bytes: bytes }
    }

    pub(super) fn bytes(self) -> usize {
        self.rows * self.width_bytes
    }

    /// The same bytes as a single line, if neither side has gaps.
    fn joined(self) -> Self {
        let gapless = [self.host_pitch_bytes, self.device_pitch_bytes] == [self.width_bytes; 2];
        if gapless { Self::line(self.bytes()) } else { self }
    }
}

#[derive(Clone, Copy)]
pub enum Direction {
    Upload,
    Download,
}

/// One copy, in either direction.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub direction: Direction,
    pub host: Address,
    pub device: Address,
    pub part: Rectangle,
}

impl Transfer {
    pub fn upload(from: *const u8, to: Address, part: Rectangle) -> Self {
        let host = from.expose_provenance() as Address;
        Self { direction: Direction::Upload, host, device: to, part: part.joined() }
    }

    pub fn download(from: Address, to: *mut u8, part: Rectangle) -> Self {
        Self { direction: Direction::Download, ..Self::upload(to, from, part) }
    }

    /// Where a byte of the rectangle is, on the host and on the device.
    fn locate(self, row: usize, byte: usize) -> (Address, Address) {
        let at = |start: Address, pitch_bytes: usize| start + (row * pitch_bytes + byte) as Address;
        (at(self.host, self.part.host_pitch_bytes), at(self.device, self.part.device_pitch_bytes))
    }

    /// Where each row starts, on the host and on the device.
    pub(super) fn row_starts(self) -> impl Iterator<Item = (Address, Address)> {
        (0..self.part.rows).map(move |row| self.locate(row, 0))
    }

    /// # Safety
    /// As for [`Device::transfer`], and both sides are host memory.
    pub(super) unsafe fn copy_on_host(self) {
        for (host, device) in self.row_starts() {
            let (from, to) = match self.direction {
                Direction::Upload => (host, device),
                Direction::Download => (device, host),
            };
            let from = ptr::with_exposed_provenance::<u8>(from as usize);
            let to = ptr::with_exposed_provenance_mut::<u8>(to as usize);
            // SAFETY: the caller's promise.
            unsafe { to.copy_from_nonoverlapping(from, self.part.width_bytes) };
        }
    }
}

#[cfg(feature = "cuda")]
impl Transfer {
    /// One of the pieces of at most `most_bytes` that make up a copy that is not empty: some whole
    /// rows, or part of a long one.
    pub(super) fn piece(self, number: usize, most_bytes: usize) -> Option<Self> {
        let Rectangle { rows, width_bytes, .. } = self.part;
        let (across, down) = (width_bytes.div_ceil(most_bytes), (most_bytes / width_bytes).max(1));
        let (row, byte) = (number / across * down, number % across * most_bytes);
        (row < rows).then(|| {
            let (rows, width_bytes) = (down.min(rows - row), most_bytes.min(width_bytes - byte));
            let (host, device) = self.locate(row, byte);
            Self { host, device, part: Rectangle { rows, width_bytes, ..self.part }, ..self }
        })
    }

    /// The same copy in two legs that meet at `stage`, where the rows lie back to back: the leg
    /// within the host, and the leg across the bus.
    pub(super) fn through(self, stage: Address) -> (Self, Self) {
        let packed = self.part.width_bytes;
        let on_host = Rectangle { device_pitch_bytes: packed, ..self.part }.joined();
        let on_bus = Rectangle { host_pitch_bytes: packed, ..self.part }.joined();
        (Self { device: stage, part: on_host, ..self }, Self { host: stage, part: on_bus, ..self })
    }
}

impl Device {
    /// Copies, and waits. It waits even after a failure, since the host's memory is only borrowed.
    ///
    /// # Safety
    /// Both sides hold the whole rectangle, and nothing else is using the destination.
    pub(crate) unsafe fn transfer(&self, transfer: Transfer) -> Result<()> {
        if transfer.part.bytes() == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise, and the wait follows.
        unsafe { self.queue_transfer(transfer) }.and(self.gpu().map_or(Ok(()), Gpu::synchronize))
    }

    /// Starts a copy. It may wait unless the host's memory is pinned.
    ///
    /// # Safety
    /// As for [`transfer`](Self::transfer). On the host that holds until the stream has got this
    /// far, even after a failure.
    pub(crate) unsafe fn queue_transfer(&self, transfer: Transfer) -> Result<()> {
        if transfer.part.bytes() == 0 {
            return Ok(());
        }
        self.refuse_in_graph("a copy to or from the host")?;
        self.admit_work()?;
        // SAFETY: the caller's promise.
        unsafe {
            match &self.gpu {
                Some(gpu) => gpu.queue(transfer)?,
                None => transfer.copy_on_host(),
            }
        }
        Ok(())
    }
}
