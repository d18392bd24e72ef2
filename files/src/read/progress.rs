//! Counts the bytes that are read, for the monitor.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use crate::Monitor;

pub struct Counted<R> {
    bytes: R,
    position: u64,
    total: Option<u64>,
    monitor: Arc<dyn Monitor>,
}

impl<R> Counted<R> {
    pub fn new(bytes: R, total: Option<u64>, monitor: &Arc<dyn Monitor>) -> Self {
        Self { bytes, position: 0, total, monitor: monitor.clone() }
    }
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.position += count as u64;
        self.monitor.progress(self.position, self.total);
        Ok(count)
    }
}

impl<R: Seek> Seek for Counted<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.bytes.seek(to)?;
        Ok(self.position)
    }
}
