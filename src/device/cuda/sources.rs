//! Compiling source at run time, beside the headers of `kernels/`.

use super::Gpu;
use super::nvrtc::Nvrtc;
use crate::Result;

macro_rules! sources {
    ($($folder:literal: $($file:literal)*;)*) => {
        /// The name and text of each file that may be included. NVRTC sees them all in one folder.
        static SOURCES: &[(&str, &str)] =
            &[$($(($file, include_str!(concat!("../../../kernels/", $folder, "/", $file))),)*)*];
        /// The paths by which they include each other.
        static FOLDERS: &[&str] = &[$(concat!("../", $folder, "/")),*];
    };
}

sources! {
    "arithmetic": "scaled.cuh";
    "common": "block.cuh" "dtypes.cuh" "ends.cuh" "first_bad.cuh" "fragment.cuh" "half.cuh" "load.cuh"
        "locate.cuh" "number.cuh" "nvrtc.cuh" "pack.cuh" "rows.cuh" "share.cuh" "tile.cuh" "tuning.cuh" "types.cuh";
    "elementwise": "functions.cuh";
    "expressions": "map.cu" "prelude.cuh" "row_map.cu" "row_reduce.cu";
    "programs": "assignment.cuh" "effects.cuh" "folds.cuh" "pieces.cuh" "program.cuh" "teams.cuh" "window.cuh";
    "reduce": "carries.cuh" "items.cuh" "join.cuh" "queue.cuh" "reduce.cuh";
}

impl Gpu {
    /// Fails unless there is an NVRTC that suits this GPU.
    pub fn find_compiler(&self) -> Result<()> {
        Nvrtc::for_gpu(self).map(drop)
    }

    /// The PTX of some CUDA C++17, which may include the headers by their names.
    pub fn compile(
        &self,
        source: &str,
        headers: &[(&str, &str)],
        options: &[&str],
    ) -> Result<String> {
        let (nvrtc, target) = Nvrtc::for_gpu(self)?;
        let (target, mut options) =
            (format!("--gpu-architecture=compute_{target}"), options.to_vec());
        for (spellings, default) in
            [(["-arch", "--gpu-arch"], &*target), (["-std", "--std"], "--std=c++17")]
        {
            if !options.iter().any(|own| spellings.iter().any(|start| own.starts_with(start))) {
                options.push(default);
            }
        }
        // Plain C functions and generic lambdas then compile as they are.
        options.push("-default-device");
        nvrtc.compile(("source.cu", source), headers, &options)
    }

    /// The same for a source of ours, which may include our files too.
    pub fn compile_own(
        &self,
        source: &str,
        headers: &[(&str, &str)],
        options: &[&str],
    ) -> Result<String> {
        let flat = |text: &str| {
            FOLDERS.iter().fold(text.to_owned(), |text, folder| text.replace(folder, ""))
        };
        let texts: Vec<_> = SOURCES.iter().map(|&(name, text)| (name, flat(text))).collect();
        let own = texts.iter().map(|(name, text)| (*name, &**text));
        self.compile(source, &own.chain(headers.iter().copied()).collect::<Vec<_>>(), options)
    }
}
