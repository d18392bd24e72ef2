//! Compiling users' source at run time.

use std::collections::BTreeMap;

use super::{HEADER, Module};
use crate::{Device, Result};

/// Compiles CUDA C++17 with NVRTC. The source may `#include <serrate.cuh>`.
///
/// ```
/// # use serrate::{custom::*, *};
/// let device = Device::cuda(0)?;
/// let source = r#"
///     #include <serrate.cuh>
///     extern "C" __global__ void poke(serrate::Ragged<int> data) { data[1][POSITION] = 7; }
/// "#;
/// let module = Compiler::new().with_checks(true).with_option("-DPOSITION=2").compile(&device, source)?;
/// let mut data = RaggedDeviceArray::<i32>::zeros(&device, &[3, 2])?;
/// // SAFETY: the parameter matches, and a checked kernel stays within its arrays.
/// let error = unsafe { module.kernel("poke")?.launch(Grid::covering(1), (&mut data,)) };
/// assert_eq!(
///     error.unwrap_err().to_string(),
///     "`poke` used position 2 of row 1, whose positions are 0..2"
/// );
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Compiler {
    checked: bool,
    options: Vec<String>,
    headers: BTreeMap<String, String>,
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// Unchecked, and with no options.
    pub fn new() -> Self {
        let bare = Self { checked: false, options: Vec::new(), headers: BTreeMap::new() };
        bare.with_header("serrate.cuh", HEADER)
    }

    /// Whether to check every index: see [`Module::is_checked`].
    pub fn with_checks(self, checked: bool) -> Self {
        Self { checked, ..self }
    }

    /// Adds one of NVRTC's options, such as `-DWIDTH=4`, `-I/some/folder` or `--use_fast_math`.
    pub fn with_option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Adds a text that the source may include by this name.
    pub fn with_header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.insert(name.into(), text.into());
        self
    }

    /// Compiles the source for this GPU, and loads it.
    ///
    /// # Errors
    /// [`Compile`](crate::Error::Compile) with the compiler's log,
    /// [`NoNvrtc`](crate::Error::NoNvrtc) or [`NeedsGpu`](crate::Error::NeedsGpu).
    pub fn compile(&self, device: &Device, source: &str) -> Result<Module> {
        let mut options: Vec<&str> = self.options.iter().map(String::as_str).collect();
        options.extend(self.checked.then_some("-DSERRATE_CHECKED"));
        let headers: Vec<_> = self.headers.iter().map(|(name, text)| (&**name, &**text)).collect();
        // Editors on Windows begin a file with a byte-order mark.
        let source = source.trim_start_matches('\u{feff}');
        Module::from_ptx(device, &device.expect_gpu()?.compile(source, &headers, &options)?)
    }
}

impl Module {
    /// Compiles CUDA C++ with a default [`Compiler`].
    ///
    /// ```
    /// # use serrate::{custom::*, *};
    /// let device = Device::cuda(0)?;
    /// let source = r#"
    ///     #include <serrate.cuh>
    ///     extern "C" __global__ void scale(serrate::Ragged<float> data, float by) {
    ///       data.for_each([=](size_t, size_t, float& element) { element *= by; });
    ///     }
    /// "#;
    /// let scale = Module::compile(&device, source)?.kernel("scale")?;
    /// let mut data = RaggedDeviceArray::from_rows(&device, [vec![1.0f32, 2.0], vec![3.0]])?;
    /// // SAFETY: the parameters match, and the loop visits each element once.
    /// unsafe { scale.launch(Grid::balanced(&data), (&mut data, 2.0f32))? };
    /// assert_eq!(data.to_vec()?, [2.0, 4.0, 6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Compiler::compile`].
    pub fn compile(device: &Device, source: &str) -> Result<Self> {
        Compiler::new().compile(device, source)
    }
}
