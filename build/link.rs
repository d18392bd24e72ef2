//! cust has the linker look for `libcuda.so`. We open the driver at run time, so only a program that
//! calls cust's own wrappers takes anything from that file.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;

const DRIVER: &str = "libcuda.so.1";
const LOADER_CACHE: &str = "/etc/ld.so.cache";

/// Leaves a toolkit's stub to serve, or else offers the driver, or else an empty linker script.
pub fn provide_libcuda(out: &Path) -> Result {
    let link = out.join("libcuda.so");
    if link.symlink_metadata().is_ok() {
        fs::remove_file(&link)?;
    }
    let toolkits = find_cuda_helper::find_cuda_lib_dirs();
    if toolkits.iter().any(|folder| folder.join("libcuda.so").exists()) {
        return Ok(());
    }
    if let Some(driver) = find_driver()? {
        std::os::unix::fs::symlink(std::path::absolute(&driver)?, link)?;
        println!("cargo::rerun-if-changed={}", driver.display());
    } else {
        fs::write(link, "/* There was no NVIDIA driver to link with. */\n")?;
        println!("cargo::rerun-if-env-changed=LD_LIBRARY_PATH");
        if Path::new(LOADER_CACHE).exists() {
            println!("cargo::rerun-if-changed={LOADER_CACHE}");
        }
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}

fn find_driver() -> Result<Option<PathBuf>> {
    let search_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let cache = Command::new("/sbin/ldconfig").arg("-p").output();
    let cache = String::from_utf8(cache.map(|output| output.stdout).unwrap_or_default())?;
    let installed = cache.lines().filter_map(|line| line.split(" => ").nth(1)).map(PathBuf::from);
    let mut candidates =
        env::split_paths(&search_path).map(|folder| folder.join(DRIVER)).chain(installed);
    Ok(candidates.find(|path| path.ends_with(DRIVER) && path.exists()))
}
