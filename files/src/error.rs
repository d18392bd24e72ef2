//! Why a file could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::name_of;
use crate::read::Choices;

/// The outcome of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Its message gives the file, the place in it and the cause. Where an option would help, the message
/// spells it as the command does: `--skip-lines 1` is [`skip_lines(1)`](crate::Reader::skip_lines).
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    path: PathBuf,
    message: String,
    choices: Vec<String>,
}

/// The causes that a program may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused.
    #[error("{0}")]
    Io(io::ErrorKind),
    /// The file is damaged, ambiguous or unsupported, or does not hold what was asked for.
    #[error("the file does not hold what was asked for")]
    Content,
    /// The file expands further than [`max_expansion`](crate::Reader::max_expansion) allows.
    #[error(
        "it expands past {} MiB, the limit for its size; \
         if it is not damaged, pass a higher --max-expansion",
        limit >> 20
    )]
    Expansion {
        /// In bytes.
        limit: u64,
    },
    /// The host or the device has no room for it.
    #[error("there is not enough memory for this file")]
    OutOfMemory,
}

impl Error {
    /// What kind of cause it has.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The columns to choose from, if the cause is that none was named.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    pub(crate) fn reading(path: &Path, cause: anyhow::Error) -> Self {
        let message = format!("{}: {cause:#}", name_of(path));
        let choices = cause.downcast_ref().map_or(Vec::new(), |it: &Choices| it.names.clone());
        Self { kind: kind_of(&cause), path: path.to_owned(), message, choices }
    }

    pub(crate) fn writing(path: &Path, cause: anyhow::Error) -> Self {
        let message = format!("cannot write {}: {cause:#}", name_of(path));
        Self { kind: kind_of(&cause), path: path.to_owned(), message, choices: Vec::new() }
    }
}

fn kind_of(cause: &anyhow::Error) -> ErrorKind {
    if let Some(error) = cause.downcast_ref::<io::Error>() {
        // Decoders report bad data as I/O errors too, but not with the system's codes.
        let inner = error.get_ref().and_then(|inner| inner.downcast_ref().copied());
        let from_system = error.raw_os_error().map(|_| ErrorKind::Io(error.kind()));
        return inner.or(from_system).unwrap_or(ErrorKind::Content);
    }
    match cause.downcast_ref() {
        Some(serrate::Error::OutOfMemory { .. }) => ErrorKind::OutOfMemory,
        _ => cause.downcast_ref().copied().unwrap_or(ErrorKind::Content),
    }
}
