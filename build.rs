//! Embeds the committed PTX, shares the kernels' tables with Rust, and satisfies the linker.

mod build {
    #[cfg(all(unix, feature = "cuda"))]
    pub mod link;
    pub mod ptx;
    pub mod tables;
}

use std::path::PathBuf;
use std::{env, fs};

use build::{ptx, tables};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-changed=ptx");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Dependents' build scripts read this as DEP_SERRATE_INCLUDE.
    println!("cargo::metadata=include={}", env::current_dir()?.join("kernels/include").display());
    ptx::refuse_stale()?;
    fs::write(out.join("modules.rs"), ptx::list_modules()?)?;
    fs::write(out.join("tuning.rs"), tables::constants()?)?;
    fs::write(out.join("dtypes.rs"), tables::dtypes()?)?;
    fs::write(out.join("functions.rs"), tables::functions()?)?;
    #[cfg(all(unix, feature = "cuda"))]
    build::link::provide_libcuda(&out)?;
    Ok(())
}
