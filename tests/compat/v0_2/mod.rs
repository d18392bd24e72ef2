//! Beside these, `files.rs` does the same for `serrate-files`, `*.py` for Python and `command.sh` for the flags.

mod graph;
mod particles;
mod programs;
mod series;
mod tables;
mod vectors;
