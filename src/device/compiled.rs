//! Our own sources that are compiled at run time, and the cache that row programs and one-liners share.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Arguments, Function, Gpu, Grid, LoadedModule, Ptx, Signature, c_text};
use crate::{Error, Result};

/// The most modules in the cache, for all GPUs together.
const CACHED_MODULES: usize = 128;

/// CUDA C++ that may include the files of `kernels/`.
pub struct Source<Info> {
    pub text: String,
    /// The name and the text of each further file that it includes.
    pub headers: Vec<(&'static str, String)>,
    /// The kernels' names. [`Compiled::launch`] takes a position in this list.
    pub kernels: Vec<String>,
    /// What the caller needs in order to launch them.
    pub info: Info,
}

/// A [`Source`] that is loaded on one GPU. Dropping it waits for that GPU.
pub struct Compiled<Info> {
    pub info: Info,
    kernels: Vec<(Function, Signature)>,
    _module: LoadedModule,
}

impl<Info: Any + Send + Sync> Compiled<Info> {
    /// The cached module whose key `is_wanted`. If there is none, `generate` gives the key and the
    /// source to compile.
    ///
    /// A hit only compares keys, so the caller need not build, clone or hash one.
    pub fn cached<Key: Any + Send>(
        gpu: &Gpu,
        is_wanted: impl Fn(&Key) -> bool,
        generate: impl FnOnce() -> Result<(Key, Source<Info>)>,
    ) -> Result<Arc<Self>> {
        let found = cache().find(|entry| {
            let (ordinal, key, module) = entry.downcast_ref::<(usize, Key, Arc<Self>)>()?;
            (*ordinal == gpu.ordinal() && is_wanted(key)).then(|| module.clone())
        });
        if let Some(module) = found {
            return Ok(module);
        }
        let (key, source) = generate()?;
        let module = Arc::new(Self::new(gpu, source)?);
        // It is dropped outside the lock, so that only this thread waits for it to unload.
        let _evicted = cache().insert(Box::new((gpu.ordinal(), key, module.clone())));
        Ok(module)
    }

    fn new(gpu: &Gpu, Source { text, headers, kernels, info }: Source<Info>) -> Result<Self> {
        let headers: Vec<_> = headers.iter().map(|(name, text)| (*name, &**text)).collect();
        let ptx = Ptx::new(gpu.compile_own(&text, &headers, &[])?);
        let module = load_ptx(gpu, &ptx)?;
        let find = |name: &String| {
            let function = module.function(&c_text(name)?)?;
            Ok((function, ptx.signature(name).expect("the driver found it there").clone()))
        };
        let kernels = kernels.iter().map(find).collect::<Result<_>>()?;
        Ok(Self { info, kernels, _module: module })
    }

    /// Queues the source's `kernel`th kernel on the stream.
    ///
    /// # Safety
    /// As for [`Gpu::launch`], and the module is loaded on this GPU.
    pub unsafe fn launch(
        self: &Arc<Self>,
        gpu: &Gpu,
        kernel: usize,
        grid: Grid,
        arguments: impl Arguments,
    ) -> Result<()> {
        let (function, signature) = &self.kernels[kernel];
        gpu.keep_for_graph(self);
        // SAFETY: the caller's promise. Unloading the module waits for the kernel.
        unsafe { gpu.launch_checked(*function, signature, grid, arguments) }
    }
}

/// Loads PTX that NVRTC or a user's nvcc has made.
pub fn load_ptx(gpu: &Gpu, ptx: &Ptx) -> Result<LoadedModule> {
    LoadedModule::new(gpu, &c_text(ptx.text())?).map_err(with_advice)
}

/// The driver's log names the two versions of PTX, but not what to do about them.
fn with_advice(error: Error) -> Error {
    match error {
        Error::Compile { log } if log.contains("Unsupported .version") => Error::Compile {
            log: format!(
                "{log}\nThe NVRTC or nvcc that made this PTX is newer than the NVIDIA driver. Update \
                 the driver, or use a compiler no newer than the CUDA version that nvidia-smi shows. \
                 SERRATE_NVRTC chooses an NVRTC by its name or path"
            ),
        },
        other => other,
    }
}

/// Each entry is a GPU's ordinal, a key and a module.
fn cache() -> MutexGuard<'static, Lru<Box<dyn Any + Send>>> {
    static CACHE: Mutex<Lru<Box<dyn Any + Send>>> = Mutex::new(Lru(Vec::new()));
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Entries, from the least recently used. A hash map would hash a program's whole graph at each run.
struct Lru<Entry>(Vec<Entry>);

impl<Entry> Lru<Entry> {
    /// The first result of `select`, from the most recent entry on. That entry becomes the most recent.
    fn find<T>(&mut self, select: impl Fn(&Entry) -> Option<T>) -> Option<T> {
        let mut entries = self.0.iter().enumerate().rev();
        let (position, found) = entries.find_map(|(at, entry)| Some((at, select(entry)?)))?;
        self.0[position..].rotate_left(1);
        Some(found)
    }

    /// Returns the entry that it evicts.
    fn insert(&mut self, entry: Entry) -> Option<Entry> {
        self.0.push(entry);
        (self.0.len() > CACHED_MODULES).then(|| self.0.remove(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_is_evicted() {
        let mut lru = Lru(Vec::new());
        let has = |lru: &mut Lru<usize>, key| lru.find(|&it| (it == key).then_some(())).is_some();
        assert!((0..CACHED_MODULES).all(|key| lru.insert(key).is_none()));
        assert!(has(&mut lru, 0));
        assert_eq!(lru.insert(CACHED_MODULES), Some(1));
        assert_eq!([0, 1].map(|key| has(&mut lru, key)), [true, false]);
    }

    #[test]
    fn only_ptx_that_is_too_new_gets_advice() {
        let log = "fatal   : Unsupported .version 8.8; current version is '8.4'";
        let said = with_advice(Error::Compile { log: log.into() }).to_string();
        assert!(said.contains(log) && said.contains("SERRATE_NVRTC"), "{said}");

        let syntax = Error::Compile { log: "fatal   : Parsing error near ';'".into() };
        assert_eq!(with_advice(syntax.clone()), syntax);
    }
}
