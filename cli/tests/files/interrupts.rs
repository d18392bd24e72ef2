//! Writes that a signal or a lack of memory cuts short.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM, c_int, sighandler_t};

use crate::Folder;

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// One row of ones, a byte each.
fn long_row(length: usize) -> Folder {
    let text = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({length},)}}\n");
    let header = [b"\x93NUMPY\x01\0", &[text.len() as u8, 0][..], text.as_bytes()].concat();
    Folder::with("row.npy", [header, vec![1; length]].concat())
}

/// Sends `signal` to a command that was started with `handling` for it, once its draft is there.
fn signal_during_write(signal: c_int, handling: sighandler_t) -> (Folder, ExitStatus) {
    let folder = long_row(2_000_000);
    fs::write(folder.path("a.csv"), "earlier").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_serrate"));
    command.args("apply scan row.npy --device cpu -o a.csv".split(' ')).current_dir(&folder.0);
    // SAFETY: `signal` is allowed between a fork and an exec, and takes no pointer here.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, handling);
            Ok(())
        })
    };
    let mut child = command.spawn().unwrap();
    while names(&folder).len() == 2 {
        assert_eq!(child.try_wait().unwrap(), None, "it ended before its draft was seen");
    }
    // SAFETY: it takes no pointer, and the child keeps its id until it is waited for.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
    let status = child.wait().unwrap();
    (folder, status)
}

#[test]
fn a_signal_leaves_the_earlier_file_and_nothing_else() {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let (folder, status) = signal_during_write(signal, SIG_DFL);
        assert_eq!(status.signal(), Some(signal));
        assert_eq!(names(&folder), ["a.csv", "row.npy"]);
        assert_eq!(folder.text("a.csv"), "earlier");
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let (folder, status) = signal_during_write(SIGHUP, SIG_IGN);
    assert!(status.success());
    assert!(folder.text("a.csv").ends_with(",2000000\n"));
}

#[test]
fn a_limit_on_file_size_leaves_nothing() {
    let folder = long_row(10_000);
    let (_, out, _) =
        folder.run("ulimit -c 0; ulimit -f 4; apply scan row.npy -o a.csv; kill -l $?");
    assert_eq!(out, "XFSZ\n");
    assert_eq!(names(&folder), ["row.npy"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_row_fits_in_parquet_or_fails_with_a_message() {
    let folder = long_row(20_000_000);
    // With one arena, the room that is left does not depend on the threads.
    let within =
        |kib| format!("ulimit -v {kib}; MALLOC_ARENA_MAX=1 apply scan row.npy -o a.parquet");
    folder.assert_fails(&within(520_000), "cannot write a.parquet: there is not enough memory");
    assert_eq!(names(&folder), ["row.npy"]);
    folder.printed(&within(750_000));
    assert_eq!(folder.printed("apply sum a.parquet"), "200000010000000\n");
}
