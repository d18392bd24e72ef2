//! Files into and out of the command, as a user runs it on a Unix system.
#![cfg(unix)]

mod contents;
mod interrupts;
mod limits;
mod messages;
mod misread;
mod output;
mod streaming;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.path(name), contents).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a shell script in which `apply` is `serrate apply`. Gives its status, output and errors.
    fn run(&self, script: &str) -> (Option<i32>, String, String) {
        let script = format!(r#"apply() {{ "$0" apply --device cpu "$@"; }}; {script}"#);
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_serrate")])
            .env("RAYON_NUM_THREADS", "2")
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        (output.status.code(), text(&output.stdout), text(&output.stderr))
    }

    #[track_caller]
    fn printed(&self, script: &str) -> String {
        let (status, out, err) = self.run(script);
        assert_eq!((status, &*err), (Some(0), ""), "{script}");
        out
    }

    #[track_caller]
    fn assert_fails(&self, script: &str, cause: &str) {
        let (status, out, err) = self.run(script);
        assert_eq!((status, &*out), (Some(1), ""), "{script}: {err}");
        assert!(err.starts_with("error: ") && err.contains(cause), "{script}: {err}");
    }
}
