//! A file that can be sought in, whether it is local or remote.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::remote::RemoteCursor;

pub enum Seekable {
    Local(File),
    Remote(RemoteCursor),
}

impl Seekable {
    pub fn size(&self) -> io::Result<u64> {
        match self {
            Self::Local(file) => Ok(file.metadata()?.len()),
            Self::Remote(cursor) => Ok(cursor.size()),
        }
    }

    /// Another handle, at this position. Those of a local file all move together.
    pub fn at(&self, position: SeekFrom) -> io::Result<Self> {
        let mut handle = match self {
            Self::Local(file) => Self::Local(file.try_clone()?),
            Self::Remote(cursor) => Self::Remote(cursor.clone()),
        };
        handle.seek(position).map(|_| handle)
    }
}

impl Read for Seekable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Local(file) => file.read(buffer),
            Self::Remote(cursor) => cursor.read(buffer),
        }
    }
}

impl Seek for Seekable {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::Local(file) => file.seek(to),
            Self::Remote(cursor) => cursor.seek(to),
        }
    }
}
