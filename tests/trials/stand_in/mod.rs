//! Trials that only the stand-in driver can stage. They run with `--ignored`, and fail on a real one.

mod failures;
mod memory;
mod messages;
pub mod probe;
mod two_gpus;
mod waits;
