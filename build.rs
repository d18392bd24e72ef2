//! Embeds the committed PTX, shares the kernels' constants with Rust, and finds the driver.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-changed=ptx");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Dependents' build scripts read this as DEP_SERRATE_INCLUDE.
    println!("cargo::metadata=include={}", env::current_dir()?.join("kernels/include").display());
    refuse_stale_ptx()?;
    fs::write(out.join("modules.rs"), list_modules()?)?;
    fs::write(out.join("tuning.rs"), translate_constants()?)?;
    #[cfg(all(unix, feature = "cuda"))]
    link_driver(&out)?;
    Ok(())
}

/// The files below `folder`, in order, without hidden ones.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path())?);
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

fn refuse_stale_ptx() -> Result {
    let recorded = fs::read_to_string("ptx/sources.sha256")?;
    let mut unseen: Vec<&str> = recorded.lines().collect();
    let stale = |what: &str| println!("cargo::error=ptx/ is stale: {what}. Run scripts/ptx");
    for path in files_in(Path::new("kernels"))? {
        let name = path.to_string_lossy().replace('\\', "/");
        let line = format!("{:x}  {name}", Sha256::digest(fs::read(&path)?));
        if !unseen.contains(&line.as_str()) {
            stale(&format!("{name} has changed"));
        }
        unseen.retain(|recorded| !recorded.ends_with(&name));
    }
    if !unseen.is_empty() {
        stale("a file of kernels/ is gone");
    }
    Ok(())
}

/// A slice of each module's name and text.
fn list_modules() -> Result<String> {
    let mut list = String::from("&[");
    for path in files_in(&env::current_dir()?.join("ptx"))? {
        if let Some(name) = path.file_stem().filter(|_| path.extension() == Some("ptx".as_ref())) {
            writeln!(list, "({name:?}, include_str!({path:?})),")?;
        }
    }
    Ok(list + "]")
}

/// Turns each `constexpr u32 NAME = VALUE;` into a Rust constant.
fn translate_constants() -> Result<String> {
    let mut constants = String::new();
    for line in fs::read_to_string("kernels/common/tuning.cuh")?.lines() {
        if let Some((name, value)) =
            line.strip_prefix("constexpr u32 ").and_then(|l| l.split_once(" ="))
        {
            writeln!(constants, "pub const {name}: usize ={value}")?;
        }
    }
    Ok(constants)
}

/// The linker wants `libcuda.so`, but without a toolkit there may be only `libcuda.so.1`.
#[cfg(all(unix, feature = "cuda"))]
fn link_driver(out: &Path) -> Result {
    const DRIVER: &str = "libcuda.so.1";
    let search_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let cache = std::process::Command::new("/sbin/ldconfig").arg("-p").output();
    let cache = String::from_utf8(cache.map(|output| output.stdout).unwrap_or_default())?;
    let installed = cache.lines().filter_map(|line| line.split(" => ").nth(1)).map(PathBuf::from);
    let mut candidates =
        env::split_paths(&search_path).map(|folder| folder.join(DRIVER)).chain(installed);

    let link = out.join("libcuda.so");
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    // With no driver the link is missing, so that cargo looks again next time.
    let Some(driver) = candidates.find(|path| path.ends_with(DRIVER) && path.exists()) else {
        println!("cargo::rerun-if-changed={}", link.display());
        println!(
            "cargo::warning=there is no NVIDIA driver ({DRIVER}) here, and a program with the `cuda` \
             feature does not start without one. Install version 550 or later, or turn the feature off"
        );
        return Ok(());
    };
    std::os::unix::fs::symlink(std::path::absolute(&driver)?, link)?;
    println!("cargo::rerun-if-changed={}", driver.display());
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}
