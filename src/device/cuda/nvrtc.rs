//! NVRTC, opened on first use.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{env, ptr};

use libloading::Library;

use super::Gpu;
use crate::device::ptx::c_text;
use crate::{Error, Result};

const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"]
} else {
    &[
        "libnvrtc.so",
        "libnvrtc.so.13",
        "libnvrtc.so.12",
        "/usr/local/cuda/lib64/libnvrtc.so",
        "libnvrtc.so.11.2",
    ]
};

/// Versions are as the driver gives its own: 11080 is 11.8.
const OLDEST: i32 = 11080;
const OLDEST_PREFERRED: i32 = 12000;

/// Files to try after those that the system finds by name.
static OFFERED: Mutex<Vec<OsString>> = Mutex::new(Vec::new());

pub fn offer_nvrtc(library: PathBuf) {
    OFFERED.lock().unwrap_or_else(PoisonError::into_inner).push(library.into());
}

type Program = *mut c_void;
type Text = *const c_char;

macro_rules! functions {
    ($($field:ident = $symbol:ident($($parameter:ty),*) -> $result:ty;)*) => {
        pub struct Nvrtc {
            $($field: unsafe extern "C" fn($($parameter),*) -> $result,)*
            _library: Library,
        }

        impl Nvrtc {
            fn open(name: OsString) -> Result<Self, libloading::Error> {
                // SAFETY: the library is NVRTC, whose functions have these types in `nvrtc.h`. It
                // stays open for as long as the pointers to them.
                unsafe {
                    let library = Library::new(name)?;
                    Ok(Self {
                        $($field: *library.get(stringify!($symbol).as_bytes())?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

functions! {
    create = nvrtcCreateProgram(*mut Program, Text, Text, c_int, *const Text, *const Text) -> c_int;
    destroy = nvrtcDestroyProgram(*mut Program) -> c_int;
    compile = nvrtcCompileProgram(Program, c_int, *const Text) -> c_int;
    log_size = nvrtcGetProgramLogSize(Program, *mut usize) -> c_int;
    log = nvrtcGetProgramLog(Program, *mut c_char) -> c_int;
    ptx_size = nvrtcGetPTXSize(Program, *mut usize) -> c_int;
    ptx = nvrtcGetPTX(Program, *mut c_char) -> c_int;
    version = nvrtcVersion(*mut c_int, *mut c_int) -> c_int;
    target_count = nvrtcGetNumSupportedArchs(*mut c_int) -> c_int;
    targets = nvrtcGetSupportedArchs(*mut c_int) -> c_int;
    describe = nvrtcGetErrorString(c_int) -> Text;
}

impl Nvrtc {
    /// The NVRTC for this GPU, and the compute capability to compile for.
    pub fn for_gpu(gpu: &Gpu) -> Result<(&'static Self, i32)> {
        static CHOSEN: Mutex<BTreeMap<usize, (&Nvrtc, i32)>> = Mutex::new(BTreeMap::new());
        let mut chosen = CHOSEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&choice) = chosen.get(&gpu.ordinal()) {
            return Ok(choice);
        }
        let names = match env::var_os("SERRATE_NVRTC") {
            Some(path) => vec![path],
            None => {
                let offered = OFFERED.lock().unwrap_or_else(PoisonError::into_inner);
                NAMES.iter().map(OsString::from).chain(offered.iter().cloned()).collect()
            }
        };
        let candidates = names.into_iter().map(|name| {
            let nvrtc = Self::open(name).map_err(|cause| cause.to_string())?;
            let abilities = nvrtc.abilities().map_err(|cause| cause.to_string())?;
            Ok((nvrtc, abilities))
        });
        let (nvrtc, target) =
            choose(candidates, gpu.driver_version()?, gpu.compute_capability() as i32)?;
        Ok(*chosen.entry(gpu.ordinal()).or_insert((Box::leak(Box::new(nvrtc)), target)))
    }

    fn abilities(&self) -> Result<Abilities> {
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: each pointer is to one `int`, and the last to as many as it says there are.
        unsafe {
            self.check((self.version)(&raw mut major, &raw mut minor), "")?;
            self.check((self.target_count)(&raw mut count), "")?;
            let mut targets = vec![0; count as usize];
            self.check((self.targets)(targets.as_mut_ptr()), "")?;
            Ok(Abilities { version: 1000 * major + 10 * minor, targets })
        }
    }

    /// Compiles a source to PTX. It and each header come as a name and a text.
    pub fn compile(
        &self,
        (name, source): (&str, &str),
        headers: &[(&str, &str)],
        options: &[&str],
    ) -> Result<String> {
        let (name, source) = (c_text(name)?, c_text(source)?);
        let names = Texts::new(headers.iter().map(|header| header.0))?;
        let texts = Texts::new(headers.iter().map(|header| header.1))?;
        let options = Texts::new(options.iter().copied())?;
        let mut program = ptr::null_mut();
        // SAFETY: every text ends in a zero and outlives its call, each list has the length given,
        // and the program is used only between its making and its end.
        unsafe {
            let (source, name) = (source.as_ptr(), name.as_ptr());
            let made = (self.create)(
                &raw mut program,
                source,
                name,
                texts.len(),
                texts.list(),
                names.list(),
            );
            self.check(made, "")?;
            let status = (self.compile)(program, options.len(), options.list());
            let ptx = self
                .read(program, self.log_size, self.log)
                .and_then(|log| self.check(status, &log))
                .and_then(|()| self.read(program, self.ptx_size, self.ptx));
            (self.destroy)(&raw mut program);
            ptx
        }
    }

    /// # Safety
    /// The program is alive, and `size` gives the bytes that `copy` writes.
    unsafe fn read(
        &self,
        program: Program,
        size: unsafe extern "C" fn(Program, *mut usize) -> c_int,
        copy: unsafe extern "C" fn(Program, *mut c_char) -> c_int,
    ) -> Result<String> {
        let mut bytes = 0;
        // SAFETY: the caller's promise.
        self.check(unsafe { size(program, &raw mut bytes) }, "")?;
        let mut text = vec![0u8; bytes];
        // SAFETY: the caller's promise.
        self.check(unsafe { copy(program, text.as_mut_ptr().cast()) }, "")?;
        Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').into())
    }

    fn check(&self, status: c_int, log: &str) -> Result<()> {
        match (status, log.trim()) {
            (0, _) => Ok(()),
            (_, "") => {
                // SAFETY: it gives a static string for any status.
                let meaning = unsafe { CStr::from_ptr((self.describe)(status)) };
                Err(Error::Compile { log: meaning.to_string_lossy().into() })
            }
            (_, log) => Err(Error::Compile { log: log.into() }),
        }
    }
}

struct Abilities {
    version: i32,
    /// The compute capabilities that it compiles for.
    targets: Vec<i32>,
}

impl Abilities {
    /// The newest target whose PTX runs on this GPU, or why this NVRTC cannot serve.
    fn target_for(&self, driver: i32, capability: i32) -> Result<i32, String> {
        let name = format!("version {}.{}", self.version / 1000, self.version % 1000 / 10);
        if self.version < OLDEST {
            return Err(format!("{name} is too old"));
        }
        if self.version / 1000 > driver / 1000 {
            return Err(format!("{name} is too new for a driver of CUDA {}", driver / 1000));
        }
        let newest = self.targets.iter().copied().filter(|&target| target <= capability).max();
        newest.ok_or(format!(
            "{name} is too new for compute capability {}.{}",
            capability / 10,
            capability % 10
        ))
    }
}

/// The first that is sure to work, with its target. Failing that, an old one; and last, one that
/// is a minor version ahead of the driver, whose PTX the driver may still know.
fn choose<N>(
    candidates: impl Iterator<Item = Result<(N, Abilities), String>>,
    driver: i32,
    capability: i32,
) -> Result<(N, i32)> {
    let (mut fallbacks, mut causes) = (Vec::new(), Vec::new());
    for candidate in candidates {
        let suited = candidate.and_then(|(nvrtc, abilities)| {
            Ok((abilities.version, (nvrtc, abilities.target_for(driver, capability)?)))
        });
        match suited {
            Ok((version, choice)) if (OLDEST_PREFERRED..=driver).contains(&version) => {
                return Ok(choice);
            }
            Ok(fallback) => fallbacks.push(fallback),
            Err(cause) => causes.push(cause),
        }
    }
    let oldest = fallbacks.into_iter().min_by_key(|&(version, _)| version);
    oldest.map(|(_, choice)| choice).ok_or_else(|| Error::NoNvrtc { cause: causes.join("; ") })
}

/// Strings, as C takes a list of them.
struct Texts {
    pointers: Vec<Text>,
    _owners: Vec<CString>,
}

impl Texts {
    fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Self> {
        let owners = texts.map(c_text).collect::<Result<Vec<_>>>()?;
        Ok(Self { pointers: owners.iter().map(|text| text.as_ptr()).collect(), _owners: owners })
    }

    fn len(&self) -> c_int {
        self.pointers.len() as c_int
    }

    fn list(&self) -> *const Text {
        self.pointers.as_ptr()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The version that is chosen, and its target.
    fn chosen(versions: &[i32], driver: i32, capability: i32) -> Result<(i32, i32)> {
        let candidate = |&version: &i32| {
            let targets = if version < 13000 { vec![70, 75, 90] } else { vec![75, 90, 100] };
            Ok((version, Abilities { version, targets }))
        };
        choose(versions.iter().map(candidate), driver, capability)
    }

    #[test]
    fn the_choice_suits_the_driver_and_the_card() {
        assert_eq!(chosen(&[13000, 12040], 13000, 100), Ok((13000, 100)));
        assert_eq!(chosen(&[13000, 12040], 12080, 90), Ok((12040, 90)));
        assert_eq!(chosen(&[13000, 12040], 13000, 70), Ok((12040, 70)));
        assert_eq!(chosen(&[12090, 12040], 12060, 86), Ok((12040, 75)));
        assert_eq!(chosen(&[12060], 12050, 90), Ok((12060, 90)));
    }

    #[test]
    fn an_old_one_hides_no_good_one() {
        assert_eq!(chosen(&[11020, 11080, 12040], 12040, 90), Ok((12040, 90)));
        assert_eq!(chosen(&[12090, 11080], 12040, 90), Ok((11080, 90)));
        let said = chosen(&[11020, 13000], 12040, 90).unwrap_err().to_string();
        assert!(said.contains("11.2 is too old; version 13.0 is too new for a driver of CUDA 12"));
    }
}
