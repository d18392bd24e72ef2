//! Removes a half-written file when the command ends without unwinding, as it does on Ctrl-C.

use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{io, ptr};

use libc::{SIG_DFL, SIG_IGN, SIGABRT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

/// Null, or a C string that is never freed, since a handler may read it at any time.
static DRAFT: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());

/// From now on, a signal or an exit removes whatever has this name. It replaces any earlier name.
pub fn remove_at_end(draft: &Path) -> io::Result<()> {
    let name = CString::new(draft.as_os_str().as_bytes())?;
    if !DRAFT.swap(name.into_raw(), Ordering::AcqRel).is_null() {
        return Ok(());
    }
    // SAFETY: both functions have the signatures that C expects, and make only calls that are
    // allowed in a signal handler.
    unsafe {
        libc::atexit(remove);
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGXCPU, SIGXFSZ] {
            // What the caller ignores, as `nohup` does a hangup, must stay ignored.
            if libc::signal(signal, remove_and_end as *const () as usize) == SIG_IGN {
                libc::signal(signal, SIG_IGN);
            }
        }
    }
    Ok(())
}

extern "C" fn remove() {
    // SAFETY: `DRAFT` was set before this function was registered, and its string is never freed.
    unsafe { libc::unlink(DRAFT.load(Ordering::Acquire)) };
}

/// Dies of the same signal, so that a shell's loop stops too.
extern "C" fn remove_and_end(signal: c_int) {
    remove();
    // SAFETY: neither call takes a pointer, and both are allowed in a signal handler.
    unsafe {
        libc::signal(signal, SIG_DFL);
        libc::raise(signal);
    }
}
