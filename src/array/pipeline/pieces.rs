//! Cutting the user's batches into pieces that fit the device.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use crate::rows::sealed::Index as _;
use crate::{Element, Error, Index, Offsets, Result};

/// Room for what the check of a piece's offsets reads back.
const CHECK_BYTES: usize = 64;

/// A batch on the host. Its offsets are not yet checked.
pub trait HostBatch: Send + Sync {
    type Value: Element;
    type Index: Index;

    fn values(&self) -> &[Self::Value];
    fn offsets(&self) -> &[Self::Index];
}

/// A user's values and offsets.
pub struct Source<V, O, T, I>((V, O), PhantomData<(T, I)>);

impl<V, O, T, I> Source<V, O, T, I> {
    pub fn new(parts: (V, O)) -> Self {
        Self(parts, PhantomData)
    }
}

impl<V, O, T: Element, I: Index> HostBatch for Source<V, O, T, I>
where
    V: AsRef<[T]> + Send + Sync,
    O: AsRef<[I]> + Send + Sync,
{
    type Value = T;
    type Index = I;

    fn values(&self) -> &[T] {
        self.0.0.as_ref()
    }

    fn offsets(&self) -> &[I] {
        self.0.1.as_ref()
    }
}

/// At least one row of a batch. Only the first and the last of its offsets are checked.
pub struct Piece<S> {
    source: Arc<S>,
    /// Counted from the start of the stream.
    pub rows: Range<usize>,
    first_in_source: usize,
    elements: Range<usize>,
    /// The most device memory that uploading it takes.
    pub bytes: usize,
}

impl<S: HostBatch> Piece<S> {
    pub fn values(&self) -> &[S::Value] {
        &self.source.values()[self.elements.clone()]
    }

    pub fn offsets(&self) -> &[S::Index] {
        &self.source.offsets()[self.first_in_source..][..=self.rows.len()]
    }

    /// What is wrong with the first bad row, if there is one.
    pub fn fault(&self) -> Option<Error> {
        let available = self.source.values().len();
        self.offsets().windows(2).zip(self.rows.clone()).find_map(|(bounds, row)| {
            let (start, end) = (bounds[0].widen(), bounds[1].widen());
            if end < start {
                return Some(Error::BackwardRow { row, start, end });
            }
            let outside = start < 0 || end > available as i128;
            outside.then_some(Error::SpanOutOfRange { row, start, length: end - start, available })
        })
    }

    /// As many rows from `first` on as fit `most_bytes`, or else one. `row` is `first` in the stream.
    fn cut(source: Arc<S>, first: usize, row: usize, most_bytes: usize) -> Result<Self> {
        let offsets = &source.offsets()[first..];
        let start = offsets[0].widen();
        // The offsets are on the device twice while they are checked: as given, and as 64 bits.
        let bytes_of = |rows: usize| {
            let offset_bytes = (rows + 1) * (size_of::<S::Index>() + size_of::<u64>());
            let value_bytes = (offsets[rows].widen() - start) * size_of::<S::Value>() as i128;
            value_bytes + (offset_bytes + CHECK_BYTES) as i128
        };
        let (mut rows, mut too_many) = (1, offsets.len().min(Offsets::MAX_ROWS));
        while rows + 1 < too_many {
            let middle = rows.midpoint(too_many);
            *if bytes_of(middle) <= most_bytes as i128 { &mut rows } else { &mut too_many } =
                middle;
        }

        let (end, bytes) = (offsets[rows].widen(), bytes_of(rows) as usize);
        let inside = 0 <= start && start <= end && end <= source.values().len() as i128;
        let (rows, elements) = (row..row + rows, start as usize..end as usize);
        let piece = Self { source, rows, first_in_source: first, elements, bytes };
        if inside { Ok(piece) } else { Err(piece.fault().unwrap_or(Error::TooLarge)) }
    }
}

/// The pieces of a stream of batches, in order.
pub struct Pieces<S, Sources> {
    sources: std::iter::Fuse<Sources>,
    most_bytes: usize,
    /// The batch that is being cut, and its next row.
    current: Option<(Arc<S>, usize)>,
    next_row: usize,
}

impl<S, Sources: Iterator> Pieces<S, Sources> {
    pub fn new(sources: Sources, most_bytes: usize) -> Self {
        Self { sources: sources.fuse(), most_bytes, current: None, next_row: 0 }
    }
}

impl<S: HostBatch, E: From<Error>, Sources> Iterator for Pieces<S, Sources>
where
    Sources: Iterator<Item = Result<S, E>>,
{
    type Item = Result<Piece<S>, E>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some((source, first)) = self.current.take()
                && first + 1 < source.offsets().len()
            {
                let piece = Piece::cut(source.clone(), first, self.next_row, self.most_bytes);
                if let Ok(Piece { rows, .. }) = &piece {
                    (self.current, self.next_row) = (Some((source, first + rows.len())), rows.end);
                }
                return Some(piece.map_err(E::from));
            }
            match self.sources.next()? {
                Ok(source) if source.offsets().is_empty() => {
                    return Some(Err(Error::NoOffsets.into()));
                }
                Ok(source) => self.current = Some((Arc::new(source), 0)),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
