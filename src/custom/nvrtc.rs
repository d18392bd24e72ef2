//! NVRTC, opened on first use.

use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::sync::OnceLock;
use std::{env, ptr};

use libloading::Library;

use super::module::c_text;
use crate::{Error, Result};

const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    &["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"]
};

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
    target_count = nvrtcGetNumSupportedArchs(*mut c_int) -> c_int;
    targets = nvrtcGetSupportedArchs(*mut c_int) -> c_int;
    describe = nvrtcGetErrorString(c_int) -> Text;
}

impl Nvrtc {
    pub fn get() -> Result<&'static Self> {
        static OPEN: OnceLock<Nvrtc> = OnceLock::new();
        if let Some(nvrtc) = OPEN.get() {
            return Ok(nvrtc);
        }
        let names = match env::var_os("SERRATE_NVRTC") {
            Some(path) => vec![path],
            None => NAMES.iter().map(OsString::from).collect(),
        };
        let mut causes = Vec::new();
        for name in names {
            match Self::open(name) {
                Ok(nvrtc) => return Ok(OPEN.get_or_init(|| nvrtc)),
                Err(cause) => causes.push(cause.to_string()),
            }
        }
        Err(Error::NoNvrtc { cause: causes.join("; ") })
    }

    /// The newest compute capability that it knows, of those whose PTX runs on this one.
    pub fn target_for(&self, capability: i32) -> Result<i32> {
        let mut count = 0;
        // SAFETY: it writes one `int`.
        self.check(unsafe { (self.target_count)(&raw mut count) }, "")?;
        let mut targets = vec![0; count as usize];
        // SAFETY: it writes that many.
        self.check(unsafe { (self.targets)(targets.as_mut_ptr()) }, "")?;
        let newest = targets.into_iter().filter(|&target| target <= capability).max();
        newest.ok_or_else(|| Error::Compile {
            log: format!(
                "this NVRTC is too new for compute capability {capability}: use version 12"
            ),
        })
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
