//! The threads that upload a pipeline's pieces, each on a stream of its own.
//!
//! Checking offsets waits for their stream, and staging keeps a thread busy. With several uploads
//! under way, one of them always has the bus.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{Builder, Scope};

use super::pieces::{HostBatch, Piece};
use super::reserved;
use crate::rows::Shape;
use crate::{
    Device, DeviceVector, Element, Error, Offsets, PinnedArray, RaggedDeviceArray, Result,
    copy_scope,
};

pub const UPLOADERS: usize = 4;

/// The channels to and from one thread, which stops when they are dropped.
struct Uploader<S, T> {
    pieces: Sender<Piece<S>>,
    arrays: Receiver<Result<RaggedDeviceArray<T>>>,
}

pub struct Uploaders<S, T> {
    idle: Vec<Uploader<S, T>>,
    /// Oldest first, each with the rows that it is uploading.
    busy: VecDeque<(Range<usize>, Uploader<S, T>)>,
}

impl<S, T: Element> Uploaders<S, T> {
    pub fn start<'scope>(threads: &'scope Scope<'scope, '_>, device: &Device) -> Result<Self>
    where
        S: HostBatch<Value = T> + 'scope,
    {
        let start_one = |number| {
            let stream = device.new_stream()?;
            let ((pieces, inbox), (outbox, arrays)) = (mpsc::channel(), mpsc::channel());
            let mut pinned_bounds = PinnedArray::zeros(&stream, 0)?;
            let serve = move || {
                for piece in inbox {
                    // Sending fails only if the run has ended early.
                    let _ = outbox.send(upload(&stream, piece, &mut pinned_bounds));
                }
            };
            let thread = Builder::new().name(format!("serrate-upload-{number}"));
            match thread.spawn_scoped(threads, serve) {
                Ok(_) => Ok(Uploader { pieces, arrays }),
                Err(error) => Err(Error::NoThread { reason: error.to_string() }),
            }
        };
        let idle = (0..UPLOADERS).map(start_one).collect::<Result<_>>()?;
        Ok(Self { idle, busy: VecDeque::new() })
    }

    /// Gives a piece to each thread that has none.
    pub fn keep_busy(&mut self, pieces: impl Iterator<Item = Piece<S>>) {
        for piece in pieces.take(self.idle.len()) {
            let (rows, uploader) =
                (piece.rows.clone(), self.idle.pop().expect("they were counted"));
            uploader.pieces.send(piece).expect("an idle uploader is running");
            self.busy.push_back((rows, uploader));
        }
    }

    /// Waits for the oldest upload, if there is one.
    pub fn next(&mut self) -> Option<(Range<usize>, Result<RaggedDeviceArray<T>>)> {
        let (rows, uploader) = self.busy.pop_front()?;
        let array = uploader.arrays.recv().expect("a batch's `as_ref` does not panic");
        self.idle.push(uploader);
        Some((rows, array))
    }
}

/// Offsets pass through `pinned_bounds`. They are often too few to stage, and the driver's own copy of
/// ordinary memory would hold up the other threads.
fn upload<S: HostBatch>(
    stream: &Device,
    piece: Piece<S>,
    pinned_bounds: &mut PinnedArray<S::Index>,
) -> Result<RaggedDeviceArray<S::Value>> {
    let host_bounds = reserved(pinned_bounds, stream, piece.offsets().len())?;
    let mut values = DeviceVector::allocate(stream, Shape::flat(piece.values().len()))?;
    let mut bounds = DeviceVector::allocate(stream, Shape::flat(host_bounds.len()))?;
    // Staging waits for the stream, so the large copy goes first.
    copy_scope(|scope| {
        values.upload_async(scope, piece.values())?;
        host_bounds.copy_from_slice(piece.offsets());
        bounds.upload_async(scope, host_bounds)
    })?;
    // The offsets are checked only after the copies. The check downloads to pageable memory, which
    // would block other threads while it waited behind them.
    let offsets =
        Offsets::rebased(stream, &bounds).map_err(|error| piece.fault().unwrap_or(error))?;
    RaggedDeviceArray::from_parts(values, offsets)
}
