//! What a program says of how it would run.

use std::fmt;

use super::pass::Mode;

/// How a program would run, from [`Program::plan`](crate::Program::plan). It prints as a summary, and
/// then the loops that each row goes through.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) mode: Mode,
    pub(super) waits: bool,
    pub(super) code: String,
}

impl Plan {
    /// Whether it runs as a kernel of its own.
    pub fn is_fused(&self) -> bool {
        matches!(self.mode, Mode::Fused)
    }

    /// Whether it waits on a GPU, and so cannot be in a [`Graph`](crate::Graph).
    pub fn waits(&self) -> bool {
        self.waits
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.mode {
            Mode::Fused => write!(f, "Fused into one kernel.")?,
            Mode::Stepwise { reason } => write!(f, "Step by step, since {reason}.")?,
        }
        write!(f, " It {}.\n\n{}", if self.waits { "waits" } else { "does not wait" }, self.code)
    }
}
