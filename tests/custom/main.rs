//! Users' own kernels. With the `nvrtc` feature all of these run, on a GPU or the stand-ins. Without
//! it, those of the containers run on the CPU device, with closures in place of kernels.

mod arenas;
#[cfg(feature = "nvrtc")]
mod checked;
#[cfg(feature = "nvrtc")]
mod expressions;
mod growable;
#[cfg(feature = "nvrtc")]
mod handles;
#[cfg(feature = "nvrtc")]
mod launching;
mod structs;
#[allow(unused, reason = "the other tests use the rest")]
#[path = "../behaviour/support.rs"]
mod support;
mod threads;
