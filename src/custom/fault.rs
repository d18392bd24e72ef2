//! What a checked kernel reports. The twin of `detail::Fault` in `kernels/include/serrate.cuh`.

use bytemuck::{Pod, Zeroable};

use crate::device::twin;
use crate::{Error, Result};

/// The kernel that the header adds to a checked module. It takes a `Fault*`.
pub const TAKE_FAULT: &str = "serrate_take_fault";

twin! {
    "include/serrate.cuh", "detail::Fault";
    #[derive(Clone, Copy, Pod, Zeroable)]
    pub struct Fault {
        kind: u64,
        // Signed, since an index that is too low is most often just below zero.
        row: i64,
        position: i64,
        first: usize,
        count: usize,
    }
}

impl Fault {
    pub fn check(self, kernel: &str) -> Result<()> {
        let Self { kind, row, position, first, count } = self;
        let valid = first..first.saturating_add(count);
        match kind {
            0 => Ok(()),
            1 => Err(Error::RowInKernel { kernel: kernel.into(), row, rows: valid }),
            _ => Err(Error::PositionInKernel {
                kernel: kernel.into(),
                row,
                position,
                positions: valid,
            }),
        }
    }
}
