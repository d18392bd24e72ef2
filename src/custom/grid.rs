//! How many threads a launch has.

use crate::device::tuning::{CHUNK, THREADS, WARP};
use crate::{ArrayRef, Element, Error, Layout, Result};

/// The blocks of a launch, and the threads in each. A grid with no blocks does nothing.
///
/// ```
/// # use serrate::custom::Grid;
/// assert_eq!(Grid::covering(1000), Grid::new([4, 1, 1], [256, 1, 1]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    blocks: [usize; 3],
    threads: [usize; 3],
    pub(super) shared_bytes: u32,
}

impl Grid {
    /// As `<<<blocks, threads>>>`, each along x, y and z.
    pub fn new(blocks: [usize; 3], threads: [usize; 3]) -> Self {
        Self { blocks, threads, shared_bytes: 0 }
    }

    /// A thread for each of `items`, rounded up to blocks of 256. In the kernel, loop over
    /// `serrate::grid_stride(items)`.
    pub fn covering(items: usize) -> Self {
        Self::new([items.div_ceil(THREADS), 1, 1], [THREADS, 1, 1])
    }

    /// The quickest grid for the array's `for_each`.
    pub fn balanced<T: Element, L: Layout>(array: &ArrayRef<T, L>) -> Self {
        Self::covering(array.elements().div_ceil(WARP * CHUNK) * WARP)
    }

    /// Gives each block this much `extern __shared__` memory. The driver allows up to 48 KiB.
    #[must_use]
    pub fn with_shared_bytes(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes.try_into().unwrap_or(u32::MAX), ..self }
    }

    pub(super) fn is_empty(self) -> bool {
        self.blocks.contains(&0)
    }

    /// The blocks and the threads. The driver would refuse too many with no more than "invalid".
    pub(super) fn checked(self) -> Result<[[u32; 3]; 2]> {
        let Self { blocks, threads, .. } = self;
        let in_block = threads.into_iter().fold(1, usize::saturating_mul);
        let blocks_fit = blocks[0] < 1 << 31 && blocks[1].max(blocks[2]) < 1 << 16;
        if !(blocks_fit && (1..=1024).contains(&in_block) && threads[2] <= 64) {
            return Err(Error::BadGrid { blocks, threads });
        }
        Ok([blocks, threads].map(|sizes| sizes.map(|size| size as u32)))
    }
}
