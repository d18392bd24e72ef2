//! The trials behind docs/guarantees.md. Like `behaviour`, they run on the CPU, or with the `cuda`
//! feature on a GPU or the stand-in driver.

mod allocator;
mod errands;
mod graphs;
mod host_memory;
mod hostile;
mod model;
#[cfg(feature = "cuda")]
#[path = "../peak/pool.rs"]
mod pool;
mod range;
mod repeats;
#[cfg(feature = "cuda")]
mod scratch;
#[cfg(feature = "nvrtc")]
mod shared_memory;
#[cfg(feature = "nvrtc")]
mod stand_in;
#[allow(unused, reason = "the other tests use the rest")]
#[path = "../behaviour/support.rs"]
mod support;
mod threads;
#[path = "../tour/mod.rs"]
mod tour;

use std::process::Command;
use std::{env, thread};

/// Runs the calling test again in a process of its own, where nothing else counts or suffers.
fn alone(trial: impl FnOnce()) {
    const MARK: &str = "SERRATE_TRIAL_ALONE";
    if env::var_os(MARK).is_some() {
        return trial();
    }
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture"])
        .envs([(MARK, "1"), ("SERRATE_COPY_THREADS", "1")])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    print!("{said}");
}

/// The digest of each operation.
fn digests(operations: &[tour::Operation]) -> Vec<u64> {
    operations.iter().map(|operation| operation.digest().expect(operation.name)).collect()
}

/// A size for the stand-in driver, which is slow, and one for anything else.
fn by_speed<T>(slow: T, fast: T) -> T {
    if support::device().name().contains("stand-in") { slow } else { fast }
}
