//! What the blocks of one launch tell each other. The twin of `kernels/common/board.cuh`.

use bytemuck::NoUninit;

use crate::device::{Address, Buffer, twin};
use crate::{Device, Result};

/// The ticket counter has a cache line to itself.
const TICKET_BYTES: usize = 128;

twin! {
    "common/board.cuh", "Board";
    #[derive(Clone, Copy, NoUninit)]
    pub struct RawBoard {
        tickets: Address,
        notices: Address,
    }
}

/// A ticket counter and room for notices, all zero. It serves one launch.
pub struct Board(Buffer);

impl Board {
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        Ok(Self(Buffer::new::<u8>(device, TICKET_BYTES + bytes)?.zeroed()?))
    }

    /// Each word of a post has a flag as large as itself.
    pub fn for_posts(device: &Device, posts: usize, state_bytes: usize) -> Result<Self> {
        Self::new(device, posts * 2 * state_bytes)
    }

    pub fn raw(&self) -> RawBoard {
        let tickets = self.0.address();
        RawBoard { tickets, notices: tickets + TICKET_BYTES as Address }
    }
}
