//! The kernels that were compiled last.

use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError};

use super::sharing::Needs;
use super::source::Source;
use crate::Result;
use crate::device::{Function, Gpu, LoadedModule};
use crate::program::dag::Job;

const MOST_KERNELS: usize = 128;

pub struct Compiled {
    pub function: Function,
    pub needs: Needs,
    _module: LoadedModule,
}

/// Values with their keys, from the one used longest ago.
struct Recent<K, V>(Vec<(K, V)>);

impl<K, V: Clone> Recent<K, V> {
    fn find(&mut self, is_wanted: impl Fn(&K) -> bool) -> Option<V> {
        let found = self.0.iter().rposition(|(key, _)| is_wanted(key))?;
        self.0[found..].rotate_left(1);
        self.0.last().map(|(_, value)| value.clone())
    }

    /// Gives back the one that it has no more room for.
    fn keep(&mut self, key: K, value: V) -> Option<(K, V)> {
        self.0.push((key, value));
        (self.0.len() > MOST_KERNELS).then(|| self.0.remove(0))
    }
}

/// A GPU's number, whether the kernel is for pieces, and its job.
type Key = (usize, bool, Job);

static CACHE: Mutex<Recent<Key, Arc<Compiled>>> = Mutex::new(Recent(Vec::new()));

pub fn compiled(gpu: &Gpu, job: &Job, in_pieces: bool) -> Result<Arc<Compiled>> {
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let known = cache().find(|key| (key.0, key.1, &key.2) == (gpu.ordinal(), in_pieces, job));
    if let Some(kernel) = known {
        return Ok(kernel);
    }
    let kernel = Arc::new(compile(gpu, &Source::new(job, in_pieces)?)?);
    // It outlives the lock, since unloading it waits for the GPU, which other threads need not.
    let _oldest = cache().keep((gpu.ordinal(), in_pieces, job.clone()), kernel.clone());
    Ok(kernel)
}

fn compile(gpu: &Gpu, source: &Source) -> Result<Compiled> {
    let ptx = gpu.compile_own(&source.text, &[], &[])?;
    let module = LoadedModule::new(gpu, &CString::new(ptx).expect("PTX has no zero byte"))?;
    let function = module.function(c"program")?;
    Ok(Compiled { function, needs: source.needs, _module: module })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_one_used_longest_ago_makes_room() {
        let mut recent = Recent(Vec::new());
        assert!((0..MOST_KERNELS).all(|key| recent.keep(key, key).is_none()));
        assert_eq!(recent.find(|&key| key == 0), Some(0));
        assert_eq!(recent.keep(MOST_KERNELS, 9), Some((1, 1)));
        assert_eq!([0, 1].map(|wanted| recent.find(|&key| key == wanted)), [Some(0), None]);
    }
}
