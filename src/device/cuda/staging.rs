//! Large copies of ordinary host memory, through pinned stages.
//!
//! The driver would stage them too, but on one thread, which is far slower than the bus. Here each
//! of several threads takes pieces in turn, and works on one stage while the bus has its other.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::{env, iter, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Gpu;
use super::pinned::PageLocked;
use super::status::insist;
use super::streams::Marker;
use crate::device::transfer::{Direction, Transfer};
use crate::{Error, Result};

/// Below this, waking other threads costs about as much as they save.
const LEAST_STAGED_BYTES: usize = 2 << 20;
const LEAST_PIECE_BYTES: usize = 512 << 10;
const STAGE_BYTES: usize = 2 << 20;
/// Enough to fill a PCIe 5 link, at 5 to 10 GB/s each.
const MOST_THREADS: usize = 8;

/// The threads that share a copy, with the one that asked for it.
static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let chosen = env::var("SERRATE_COPY_THREADS").ok().and_then(|text| text.parse().ok());
    chosen
        .unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS))
});

/// A pool of our own: these threads wait on the GPU, and must not queue behind a user's work.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().thread_name(|number| format!("serrate-copy-{number}"));
    (*THREADS > 1).then(|| builder.num_threads(*THREADS - 1).build().ok())?
});

struct Stage {
    memory: PageLocked,
    /// Reached once the last copy to or from the memory is done.
    idle: Marker,
}

/// The stages that no thread holds, longest unused first. They are kept, since pinning is slow.
#[derive(Default)]
pub struct Stages(Mutex<VecDeque<[Stage; 2]>>);

impl Stages {
    fn spare(&self) -> MutexGuard<'_, VecDeque<[Stage; 2]>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One copy, as the threads that share it see it.
struct Job {
    gpu: Arc<Gpu>,
    whole: Transfer,
    piece_bytes: usize,
    taken: AtomicUsize,
    /// Helpers hold this for reading while they work. One that comes late finds no piece left.
    working: RwLock<()>,
    failure: OnceLock<Error>,
}

impl Gpu {
    pub(super) fn should_stage(&self, transfer: Transfer) -> Result<bool> {
        let large = transfer.part.bytes() >= LEAST_STAGED_BYTES;
        Ok(large && *THREADS > 0 && !self.is_pinned(transfer.host)?)
    }

    /// # Safety
    /// As for [`Gpu::queue`].
    pub(super) unsafe fn stage(self: &Arc<Self>, whole: Transfer) -> Result<()> {
        // Otherwise every helper would sit behind this stream's kernels, and no other could copy.
        self.synchronize()?;
        let piece_bytes = (whole.part.bytes() / *THREADS).clamp(LEAST_PIECE_BYTES, STAGE_BYTES);
        let job = Arc::new(Job {
            gpu: self.clone(),
            whole,
            piece_bytes,
            taken: AtomicUsize::new(0),
            working: RwLock::new(()),
            failure: OnceLock::new(),
        });
        // Not a rayon scope, which would run other tasks here under whatever locks the caller holds.
        if let Some(pool) = &*HELPERS {
            for _ in 1..whole.part.bytes().div_ceil(piece_bytes).min(*THREADS) {
                let job = job.clone();
                pool.spawn(move || {
                    let _working = job.working.read();
                    job.work();
                });
            }
        }
        job.work();
        drop(job.working.write());
        job.failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl Job {
    /// Returns once no piece is left to take.
    fn work(&self) {
        let take =
            || self.whole.piece(self.taken.fetch_add(1, Ordering::Relaxed), self.piece_bytes);
        let mut pieces = iter::from_fn(take).peekable();
        if pieces.peek().is_some()
            && let Err(error) = self.copy(&mut pieces)
        {
            let _ = self.failure.set(error);
            pieces.for_each(drop);
        }
    }

    fn copy(&self, mut pieces: impl Iterator<Item = Transfer>) -> Result<()> {
        let mut stages = match self.take_stages() {
            Err(Error::OutOfMemory { .. }) => {
                // SAFETY: promised to `stage`.
                return pieces.try_for_each(|piece| unsafe { self.gpu.queue_directly(piece) });
            }
            stages => stages?,
        };
        let copied = match self.whole.direction {
            Direction::Upload => self.upload(pieces, &mut stages),
            Direction::Download => self.download(pieces, &mut stages),
        };
        match copied {
            Ok(()) => self.gpu.card.stages.spare().push_back(stages),
            // Their markers may have missed a copy, so they go, once every stream is done.
            Err(_) => drop(insist(|| self.gpu.card.context.synchronize())),
        }
        copied
    }

    fn take_stages(&self) -> Result<[Stage; 2]> {
        let (gpu, card) = (&self.gpu, self.gpu.card);
        let new = || Ok(Stage { memory: gpu.pin(STAGE_BYTES)?, idle: Marker::new(card)? });
        let spare = card.stages.spare().pop_front();
        spare.map_or_else(|| Ok([new()?, new()?]), Ok)
    }

    fn upload(
        &self,
        pieces: impl Iterator<Item = Transfer>,
        stages: &mut [Stage; 2],
    ) -> Result<()> {
        for piece in pieces {
            let stage = &stages[0];
            let (on_host, on_bus) = piece.through(stage.memory.address());
            stage.idle.wait()?;
            // SAFETY: the stage is ours, idle and large enough. The rest was promised to `stage`.
            unsafe {
                on_host.copy_on_host();
                self.gpu.queue_directly(on_bus)?;
            }
            stage.idle.record(&self.gpu)?;
            stages.swap(0, 1);
        }
        Ok(())
    }

    fn download(
        &self,
        pieces: impl Iterator<Item = Transfer>,
        stages: &mut [Stage; 2],
    ) -> Result<()> {
        let empty = |stage: &Stage, on_host: Option<Transfer>| {
            let Some(on_host) = on_host else { return Ok(()) };
            // SAFETY: the stage holds the piece after the wait. The rest was promised to `stage`.
            stage.idle.wait().map(|()| unsafe { on_host.copy_on_host() })
        };
        let mut arriving = None;
        for piece in pieces {
            let stage = &stages[0];
            let (on_host, on_bus) = piece.through(stage.memory.address());
            // An upload on another stream may still be reading it.
            stage.idle.wait()?;
            // SAFETY: the stage is ours, idle and large enough. The rest was promised to `stage`.
            unsafe { self.gpu.queue_directly(on_bus)? };
            stage.idle.record(&self.gpu)?;
            empty(&stages[1], arriving.replace(on_host))?;
            stages.swap(0, 1);
        }
        empty(&stages[1], arriving)
    }
}
