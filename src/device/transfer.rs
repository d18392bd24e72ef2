//! Copies between the host and a device.

use std::ptr;

use super::{Address, Device};
use crate::Result;

/// The bytes that a copy moves, and how far apart their rows are on each side.
#[derive(Clone, Copy)]
pub struct Rectangle {
    pub rows: usize,
    pub width_bytes: usize,
    pub from_pitch_bytes: usize,
    pub to_pitch_bytes: usize,
}

impl Rectangle {
    pub fn line(bytes: usize) -> Self {
        Self { rows: 1, width_bytes: bytes, from_pitch_bytes: bytes, to_pitch_bytes: bytes }
    }

    /// The same bytes as a single line, if neither side has gaps.
    fn joined(self) -> Self {
        let gapless = [self.from_pitch_bytes, self.to_pitch_bytes] == [self.width_bytes; 2];
        if gapless { Self::line(self.rows * self.width_bytes) } else { self }
    }

    /// How far each row is from the first, on the two sides.
    pub(super) fn row_offsets(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows).map(move |row| (row * self.from_pitch_bytes, row * self.to_pitch_bytes))
    }

    fn is_empty(self) -> bool {
        self.rows == 0 || self.width_bytes == 0
    }

    /// # Safety
    /// As for [`Device::upload`].
    unsafe fn copy_on_host(self, from: *const u8, to: *mut u8) {
        for (from_offset, to_offset) in self.row_offsets() {
            // SAFETY: the caller's promise.
            unsafe {
                to.add(to_offset).copy_from_nonoverlapping(from.add(from_offset), self.width_bytes)
            };
        }
    }
}

impl Device {
    /// Copies to the device, and waits.
    ///
    /// # Safety
    /// Both sides hold the whole rectangle, and nothing else is using the destination.
    pub(crate) unsafe fn upload(
        &self,
        from: *const u8,
        to: Address,
        part: Rectangle,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.gpu() {
                _ if part.is_empty() => {}
                Some(gpu) => gpu.upload(from, to, part.joined())?,
                None => {
                    part.joined().copy_on_host(from, ptr::with_exposed_provenance_mut(to as usize))
                }
            }
        }
        Ok(())
    }

    /// Copies from the device, and waits.
    ///
    /// # Safety
    /// As for [`upload`](Self::upload).
    pub(crate) unsafe fn download(
        &self,
        from: Address,
        to: *mut u8,
        part: Rectangle,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.gpu() {
                _ if part.is_empty() => {}
                Some(gpu) => gpu.download(from, to, part.joined())?,
                None => part.joined().copy_on_host(ptr::with_exposed_provenance(from as usize), to),
            }
        }
        Ok(())
    }
}
