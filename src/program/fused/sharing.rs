//! How many threads a row gets.

use bytemuck::{Pod, Zeroable};

use crate::device::tuning::WARP;
use crate::device::{Address, twin};
use crate::program::dag::Cost;
use crate::program::pass::Pass;

twin! {
    "programs/pieces.cuh", "Sharing";
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct Sharing {
        pub rows: u64,
        pub rows_per_warp: u64,
        pub room: u64,
        pub stage: u64,
        pub counts: Address,
        pub pieces: Address,
        pub folds: Address,
    }
}

/// The last warp to finish a row merges its pieces alone.
pub const MOST_PIECES: usize = 4096;
/// About the turns of outermost loops that a warp takes before it looks for more rows.
const TURNS_PER_WARP: usize = 1024;

/// The greatest size of a row that a thread, a small team and a warp take, and that of a piece.
pub struct Limits {
    pub by_thread: usize,
    pub by_team: usize,
    pub by_warp: usize,
    pub piece: usize,
}

impl Limits {
    /// Only nested loops with long functions have tables. Each thread then brings room for `by_thread` entries, which is
    /// odd so that neighbours' entries lie in different banks.
    pub fn of(Cost { degree, has_long_function }: Cost) -> Self {
        let nested =
            |each| Self { by_thread: each, by_team: 8 * each, by_warp: WARP * each, piece: WARP };
        match degree {
            0 | 1 => Self { by_thread: 12, by_team: 96, by_warp: 2048, piece: 2048 },
            2 => nested(if has_long_function { 7 } else { 15 }),
            _ => nested(5),
        }
    }

    /// It changes no result.
    pub fn rows_per_warp(&self, pass: &Pass) -> usize {
        let mean = pass.total_size / pass.rows;
        // Rows that will be in pieces are only listed.
        if mean > self.by_warp { WARP } else { (TURNS_PER_WARP / mean.max(1)).clamp(1, WARP) }
    }

    pub fn room_for_pieces(&self, pass: &Pass) -> usize {
        if pass.longest <= self.by_warp {
            return 0;
        }
        let long_rows = pass.rows.min(pass.total_size / self.by_warp);
        let most_each = pass.longest.div_ceil(self.piece).min(MOST_PIECES);
        (pass.total_size / self.piece + long_rows).min(long_rows.saturating_mul(most_each))
    }
}
