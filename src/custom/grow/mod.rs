//! Containers that kernels fill, and growing them when they run out of room.

mod appended;
mod arena;
mod cpu;
mod repeatable;
pub(super) mod restart;
mod rows;

pub use appended::AppendedRows;
pub use arena::{Arena, NONE};
pub use cpu::{CpuAppender, CpuArena, CpuStacks};
pub use restart::{Restartable, grow_until_it_fits};
pub use rows::GrowableRows;

use crate::{Error, Result};

/// Fails if anything was refused, so that a partial result cannot pass for a whole one.
fn expect_none_refused(refused: usize) -> Result<()> {
    if refused == 0 { Ok(()) } else { Err(Error::Refused { refused }) }
}
