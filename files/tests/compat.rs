//! Programs written against each release. They lie with the library's, which cannot use this crate.

#[path = "../../tests/compat/v0_2/files.rs"]
mod v0_2;
