//! Working through more rows than a device can hold.

mod output;
mod pieces;
mod uploaders;

use std::iter;
use std::ops::Range;
use std::sync::Arc;
use std::thread;

pub use self::output::BatchOutput;
use self::output::Downloader;
use self::pieces::{Piece, Pieces, Source};
use self::uploaders::{UPLOADERS, Uploaders};
use super::{DeviceArray, Layout, RaggedDeviceArray};
use crate::device::Budget;
use crate::{Device, Element, Error, Index, PinnedArray, Result};

/// A batch takes at most this fraction of the budget. Uploads in flight then take a quarter, which
/// leaves twelve batches' worth for computing.
const BATCHES_PER_BUDGET: usize = 4 * UPLOADERS;
/// Larger batches are no faster, and take longer to fill the pipeline.
const USUAL_BATCH_BYTES: usize = 128 << 20;

/// Takes a stream of rows from the host, through a device and back, within a budget of the device's
/// memory. Uploads, computation and downloads overlap.
///
/// ```
/// # use serrate::*;
/// let days = [(vec![2, 5, 4], vec![0, 2, 2, 3]), (vec![1, 1], vec![0, 2])];
/// let mut totals = Vec::<i64>::new();
/// Pipeline::new(&Device::best()?, 1 << 20).run(
///     days.map(Ok),
///     |rain| rain.row_sum(),
///     |sums| {
///         totals.extend(sums.values());
///         Ok(())
///     },
/// )?;
/// assert_eq!(totals, [7, 0, 4, 2]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pipeline {
    device: Device,
    budget_bytes: usize,
    batch_bytes: usize,
}

impl Pipeline {
    /// A pipeline that holds at most `budget_bytes` on the device. It allocates nothing until it runs.
    pub fn new(device: &Device, budget_bytes: usize) -> Self {
        Self { device: device.clone(), budget_bytes, batch_bytes: 0 }
            .with_batch_bytes(USUAL_BATCH_BYTES)
    }

    /// Cuts batches to this size in place of 128 MiB. Either way they take at most a sixteenth of the
    /// budget. Smaller ones leave room for work that needs many times its input.
    #[must_use]
    pub fn with_batch_bytes(self, bytes: usize) -> Self {
        Self { batch_bytes: bytes.min(self.budget_bytes / BATCHES_PER_BUDGET), ..self }
    }

    /// Uploads each batch, calls `compute` with it, and hands the downloaded result to `consume`.
    /// Waits for the last.
    ///
    /// A batch is values and offsets, and its row `r` is `values[offsets[r]..offsets[r + 1]]`. The
    /// offsets need not start at zero or reach the last value. A large batch is cut between rows.
    ///
    /// The iterator and both closures run on this thread, each in the order of the rows. `compute`
    /// gets an array of the pipeline's device, so it may use others that are there. That array and
    /// all that is made from it count against the budget.
    ///
    /// # Errors
    /// The first in the order of the rows, once `consume` has had the batches before it: one from the
    /// iterator or a closure, [`Error::NoOffsets`], [`Error::BackwardRow`],
    /// [`Error::SpanOutOfRange`], [`Error::RowOverBudget`], [`Error::OverBudget`], or
    /// [`Error::DeviceMismatch`] for a result that is elsewhere. Rows count from the stream's start.
    pub fn run<T, I, V, O, U, L, E>(
        &self,
        batches: impl IntoIterator<Item = Result<(V, O), E>>,
        compute: impl FnMut(RaggedDeviceArray<T>) -> Result<DeviceArray<U, L>, E>,
        consume: impl FnMut(BatchOutput<'_, U>) -> Result<(), E>,
    ) -> Result<(), E>
    where
        T: Element,
        I: Index,
        V: AsRef<[T]> + Send + Sync,
        O: AsRef<[I]> + Send + Sync,
        U: Element,
        L: Layout,
        E: From<Error>,
    {
        let sources = batches.into_iter().map(|batch| batch.map(Source::new));
        let mut pieces = Pieces::new(sources, self.batch_bytes).peekable();
        let is_usual = |piece: &Piece<_>| piece.bytes <= self.batch_bytes;
        thread::scope(|threads| {
            let lease = self.lease();
            let mut run = Run {
                uploaders: Uploaders::start(threads, &self.device)?,
                downloader: Downloader::new(&lease.device)?,
                work: Work { lease, compute },
                consume,
            };
            while let Some(first) = pieces.next().transpose()? {
                if is_usual(&first) {
                    run.work.lease.budget.set_aside(UPLOADERS * self.batch_bytes);
                    let next = || pieces.next_if(|piece| piece.as_ref().is_ok_and(is_usual))?.ok();
                    run.overlap(iter::once(first).chain(iter::from_fn(next)))?;
                } else {
                    // One long row, which gets the whole budget to itself.
                    run.work.lease.budget.set_aside(0);
                    run.work
                        .lease
                        .budget
                        .expect_room(first.bytes)
                        .map_err(|_| self.refuse(first.rows.start, first.bytes))?;
                    run.overlap(iter::once(first))?;
                }
            }
            Ok(())
        })
    }

    pub(crate) fn batch_bytes(&self) -> usize {
        self.batch_bytes
    }

    pub(crate) fn lease(&self) -> Lease {
        let budget = Budget::new(self.budget_bytes);
        Lease { device: self.device.within(&budget), budget }
    }

    pub(crate) fn refuse(&self, row: usize, bytes: usize) -> Error {
        Error::RowOverBudget { row, bytes, budget_bytes: self.budget_bytes }
    }
}

/// A device, and the budget that it keeps to until this is dropped.
pub(crate) struct Lease {
    pub device: Device,
    pub budget: Arc<Budget>,
}

struct Run<S, T, U, Compute, Consume> {
    uploaders: Uploaders<S, T>,
    work: Work<Compute>,
    downloader: Downloader<U>,
    consume: Consume,
}

/// A result that is still on the device, and the rows that it came from.
type Computed<U, L> = (Range<usize>, DeviceArray<U, L>);

impl<S, T: Element, U: Element, L: Layout, E: From<Error>, Compute, Consume>
    Run<S, T, U, Compute, Consume>
where
    Compute: FnMut(RaggedDeviceArray<T>) -> Result<DeviceArray<U, L>, E>,
    Consume: FnMut(BatchOutput<'_, U>) -> Result<(), E>,
{
    /// Works through the pieces, and leaves nothing in flight.
    ///
    /// A new upload starts only once a download shows that an earlier batch has left the device,
    /// so the budget holds however far the device lags behind the host.
    fn overlap(&mut self, pieces: impl Iterator<Item = Piece<S>>) -> Result<(), E> {
        let mut pieces = pieces.fuse();
        let mut previous: Option<Computed<U, L>> = None;
        self.uploaders.keep_busy(&mut pieces);
        loop {
            let current = self
                .uploaders
                .next()
                .map(|(rows, batch)| self.work.queue(batch?).map(|result| (rows, result)));
            let downloaded =
                previous.take().map(|(rows, result)| self.downloader.fetch(rows, result));
            let downloaded = downloaded.transpose()?;
            let current = current.map(|current| {
                let (rows, mut result) = current?;
                result.move_to(self.downloader.stream())?;
                self.uploaders.keep_busy(&mut pieces);
                Ok::<_, E>((rows, result))
            });
            if let Some(downloaded) = downloaded {
                (self.consume)(self.downloader.output(downloaded))?;
            }
            let Some(current) = current else { return Ok(()) };
            previous = Some(current?);
        }
    }
}

/// The user's computation, and where it runs.
struct Work<Compute> {
    lease: Lease,
    compute: Compute,
}

impl<Compute> Work<Compute> {
    fn queue<T: Element, U: Element, L: Layout, E: From<Error>>(
        &mut self,
        mut batch: RaggedDeviceArray<T>,
    ) -> Result<DeviceArray<U, L>, E>
    where
        Compute: FnMut(RaggedDeviceArray<T>) -> Result<DeviceArray<U, L>, E>,
    {
        self.lease.budget.expect_room(batch.memory_bytes())?;
        batch.move_to(&self.lease.device)?;
        let result = (self.compute)(batch)?;
        self.lease.device.expect_same(result.device())?;
        Ok(result)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.lift();
    }
}

/// The first `len` slots of some pinned memory, which grows if it must. Pinning is slow, so it
/// grows by a quarter more.
fn reserved<'a, T: Element>(
    memory: &'a mut PinnedArray<T>,
    device: &Device,
    len: usize,
) -> Result<&'a mut [T]> {
    if memory.len() < len {
        *memory = PinnedArray::zeros(device, len.saturating_add(len / 4))?;
    }
    Ok(&mut memory[..len])
}
