//! Our files, as the `parquet` crate reads them.

use std::io::{BufReader, Read, SeekFrom};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::read::seekable::Seekable;

impl Length for Seekable {
    fn len(&self) -> u64 {
        self.size().unwrap_or(0)
    }
}

impl ChunkReader for Seekable {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(self.at(SeekFrom::Start(start))?))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if let Self::Local(file) = self {
            return file.get_bytes(start, length);
        }
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF(format!("it lacks {length} bytes at {start}")));
        }
        let mut bytes = vec![0; length];
        self.at(SeekFrom::Start(start))?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
