//! `command.sh`, beside these, does the same for the flags.

mod arrays;
#[cfg(feature = "nvrtc")]
mod kernels;
mod operations;
