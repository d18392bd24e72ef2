//! How far a compressed file may expand, so that a small one cannot take all memory or time.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::Options;
use crate::ErrorKind;

/// Numbers seldom shrink twenty times. Constant bytes shrink 200 to 1,000 times under gzip.
const DEFAULT_RATIO: u64 = 100;
/// What any file may expand to: as much as takes well under a second to read.
const FREE_TEXT_BYTES: u64 = 8 << 20;
const FREE_ARRAY_BYTES: u64 = 128 << 20;

fn limit(free_bytes: u64, file_bytes: u64, ratio: Option<u64>) -> u64 {
    file_bytes.saturating_mul(ratio.unwrap_or(DEFAULT_RATIO)).saturating_add(free_bytes)
}

/// The most bytes that one array from a binary file may take.
pub fn array_limit(file_bytes: u64, options: &Options) -> u64 {
    limit(FREE_ARRAY_BYTES, file_bytes, options.max_expansion)
}

/// The text in a gzip stream. The limit grows as the stream is read, since a pipe has no size.
pub fn gunzip(packed: impl Read, ratio: Option<u64>) -> impl Read {
    let decoder = MultiGzDecoder::new(packed.take(u64::MAX));
    Gunzip { decoder, unpacked_bytes: 0, ratio }
}

struct Gunzip<R> {
    /// `Take` is there to count.
    decoder: MultiGzDecoder<io::Take<R>>,
    unpacked_bytes: u64,
    ratio: Option<u64>,
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            io::Error::new(error.kind(), format!("the gzip data is damaged or cut short: {error}"))
        })?;
        self.unpacked_bytes += count as u64;
        let limit = limit(FREE_TEXT_BYTES, u64::MAX - self.decoder.get_ref().limit(), self.ratio);
        if self.unpacked_bytes > limit {
            Err(io::Error::other(ErrorKind::Expansion { limit }))
        } else {
            Ok(count)
        }
    }
}
