//! Files that are fetched a range at a time, in few requests.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;

/// A request grows between these sizes while the file is read in order.
const SMALLEST_REQUEST: usize = 4 << 10;
const LARGEST_READ_AHEAD: usize = 8 << 20;

/// A file that the operating system cannot open, such as an object in a store.
/// [`Reader::remote`](crate::Reader::remote) reads one.
pub trait Remote: Send + Sync {
    /// In bytes.
    fn size(&self) -> u64;

    /// Exactly these bytes, which lie within the file.
    fn fetch(&self, range: Range<u64>) -> io::Result<Vec<u8>>;
}

/// Where one column of one row group lies, which Parquet calls a column chunk.
pub struct ColumnChunk {
    pub range: Range<u64>,
    pub column: usize,
}

struct ColumnChunks {
    /// Sorted by their starts.
    all: Vec<ColumnChunk>,
    /// For each column, the number and the bytes of the chunk that was last used.
    held: Mutex<Vec<Option<(usize, Bytes)>>>,
}

#[derive(Clone)]
pub struct RemoteCursor {
    remote: Arc<dyn Remote>,
    chunks: Option<Arc<ColumnChunks>>,
    position: u64,
    /// What has been fetched from `position` on.
    ahead: Bytes,
    next_request: usize,
}

impl RemoteCursor {
    pub fn new(remote: Arc<dyn Remote>) -> Self {
        let next_request = SMALLEST_REQUEST;
        Self { remote, chunks: None, position: 0, ahead: Bytes::new(), next_request }
    }

    pub fn size(&self) -> u64 {
        self.remote.size()
    }

    /// From now on it and its clones fetch each of these chunks in one request, though a decoder
    /// reads page by page.
    pub fn expect(&mut self, mut all: Vec<ColumnChunk>) {
        all.sort_unstable_by_key(|chunk| chunk.range.start);
        let columns = all.iter().map(|chunk| chunk.column + 1).max().unwrap_or(0);
        self.chunks = Some(Arc::new(ColumnChunks { all, held: vec![None; columns].into() }));
    }

    /// `range` starts within the file, and is cut at its end.
    fn fetch(&self, range: Range<u64>) -> io::Result<Bytes> {
        let range = range.start..range.end.min(self.size());
        let bytes = self.remote.fetch(range.clone())?;
        if bytes.len() as u64 != range.end - range.start {
            let found = bytes.len();
            return Err(io::Error::other(format!("the bytes {range:?} came as {found} bytes")));
        }
        Ok(bytes.into())
    }

    /// The rest of the expected chunk that the position is in, if it is in one.
    fn rest_of_chunk(&self) -> io::Result<Option<Bytes>> {
        let Some(ColumnChunks { all, held }) = self.chunks.as_deref() else { return Ok(None) };
        let started = all.partition_point(|chunk| chunk.range.start <= self.position);
        let number = started.checked_sub(1).filter(|&it| all[it].range.contains(&self.position));
        let Some(number) = number else { return Ok(None) };
        let ColumnChunk { range, column } = &all[number];
        let held = &mut held.lock().unwrap_or_else(PoisonError::into_inner)[*column];
        let bytes = match held.take().filter(|(known, _)| *known == number) {
            Some((_, bytes)) => bytes,
            None => self.fetch(range.clone())?,
        };
        *held = Some((number, bytes.clone()));
        Ok(Some(bytes.slice((self.position - range.start) as usize..)))
    }

    fn refill(&mut self, wanted: usize) -> io::Result<()> {
        let end = self.position.saturating_add(wanted.max(self.next_request) as u64);
        self.ahead = match self.rest_of_chunk()? {
            Some(rest) => rest,
            None => self.fetch(self.position..end)?,
        };
        self.next_request = (4 * self.next_request).min(LARGEST_READ_AHEAD);
        Ok(())
    }
}

impl Read for RemoteCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ahead.is_empty() && !buffer.is_empty() && self.position < self.size() {
            self.refill(buffer.len())?;
        }
        let count = buffer.len().min(self.ahead.len());
        buffer[..count].copy_from_slice(&self.ahead.split_to(count));
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for RemoteCursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.size().checked_add_signed(step),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        if position != self.position {
            (self.position, self.ahead, self.next_request) =
                (position, Bytes::new(), SMALLEST_REQUEST);
        }
        Ok(position)
    }
}
