//! The kernels that were compiled last.

use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError};

use super::source::Source;
use crate::Result;
use crate::device::{Function, Gpu, LoadedModule};
use crate::program::dag::Job;

const MOST_KERNELS: usize = 128;

pub struct Compiled {
    pub function: Function,
    /// For pieces: how many launches it takes, and how many folds each piece keeps.
    pub stages: usize,
    pub folds: usize,
    pub has_tallies: bool,
    _module: LoadedModule,
}

struct Entry {
    gpu: usize,
    in_pieces: bool,
    job: Job,
    kernel: Arc<Compiled>,
}

/// From the one used longest ago.
static CACHE: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

pub fn compiled(gpu: &Gpu, job: &Job, in_pieces: bool) -> Result<Arc<Compiled>> {
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let is_wanted =
        |entry: &Entry| (entry.gpu, entry.in_pieces, &entry.job) == (gpu.ordinal(), in_pieces, job);
    {
        let mut cache = cache();
        if let Some(found) = cache.iter().rposition(is_wanted) {
            let kernel = cache[found].kernel.clone();
            cache[found..].rotate_left(1);
            return Ok(kernel);
        }
    }
    let kernel = Arc::new(compile(gpu, &Source::new(job, in_pieces)?)?);
    let mut cache = cache();
    cache.push(Entry { gpu: gpu.ordinal(), in_pieces, job: job.clone(), kernel: kernel.clone() });
    let _oldest = (cache.len() > MOST_KERNELS).then(|| cache.remove(0));
    // Unloading that waits for the GPU, which other threads need not.
    drop(cache);
    Ok(kernel)
}

fn compile(gpu: &Gpu, source: &Source) -> Result<Compiled> {
    let ptx = gpu.compile_own(&source.text, &[], &[])?;
    let module = LoadedModule::new(gpu, &CString::new(ptx).expect("PTX has no zero byte"))?;
    let function = module.function(c"program")?;
    Ok(Compiled {
        function,
        stages: source.stages,
        folds: source.folds,
        has_tallies: source.has_tallies,
        _module: module,
    })
}
