//! How many threads a row gets.

use bytemuck::{Pod, Zeroable};

use crate::device::tuning::WARP;
use crate::device::{Address, Gpu, twin};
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

/// The most pieces of one row. Two rounds can merge this many.
pub const MOST_PIECES: usize = 16384;
/// The most rows that a warp sorts by size and shares among its threads at a time.
pub const MOST_WARP_ROWS: usize = 4 * WARP;
/// About how many iterations of outermost loops a warp runs before it takes more rows.
const ITERATIONS_PER_WARP: usize = 576;
/// About how many pieces a warp lists, if all its rows are cut into pieces.
const LISTED_PER_WARP: usize = 256;
/// The warps that keep a multiprocessor busy.
const ENOUGH_WARPS: usize = 64;

/// What a kernel's launches depend on.
#[derive(Clone, Copy)]
pub struct LaunchInfo {
    /// The threads in a block.
    pub threads: usize,
    /// For a program with no loops: the rows that a thread takes together.
    pub batch: usize,
    /// For pieces: how many launches it takes, and how many folds each piece keeps.
    pub stages: usize,
    pub folds: usize,
    pub has_tallies: bool,
    /// How many values of each ragged result a warp can gather in shared memory before it stores
    /// them, if it gathers any.
    pub window: Option<usize>,
}

/// The largest row that a thread, a small team and a warp each take, and the size of a piece.
pub struct Limits {
    pub by_thread: usize,
    pub by_team: usize,
    pub by_warp: usize,
    pub piece: usize,
}

impl Limits {
    /// Only nested loops with long functions have tables. Each thread then brings room for
    /// `by_thread` entries, which is odd so that neighbours' entries lie in different banks.
    pub fn of(Cost { degree, has_long_function }: Cost) -> Self {
        let nested =
            |each| Self { by_thread: each, by_team: 8 * each, by_warp: WARP * each, piece: WARP };
        match degree {
            0 | 1 => Self { by_thread: 12, by_team: 96, by_warp: 2048, piece: 4096 },
            2 => nested(if has_long_function { 7 } else { 15 }),
            _ => nested(5),
        }
    }

    /// How many rows a warp takes at a time. This affects only speed, never a result.
    pub fn rows_per_warp(&self, gpu: &Gpu, pass: &Pass, info: &LaunchInfo) -> usize {
        if pass.job.cost.degree == 0 {
            return WARP * info.batch;
        }
        if pass.total_size / pass.rows > self.by_warp {
            // Rows that will be in pieces are only listed.
            return (LISTED_PER_WARP * self.piece * pass.rows / pass.total_size).clamp(1, WARP);
        }
        // Most warps' values should fit their windows.
        let iterations = info.window.map_or(ITERATIONS_PER_WARP, |room| room * 7 / 8);
        // Rows that are cut into pieces cost this kernel nothing, so leave their size out. Only the
        // longest row's size is known. Unless it dominates, assume that such rows hold two thirds.
        let rest = match pass.longest {
            longest if longest <= self.by_warp => pass.total_size,
            longest if longest > pass.total_size / 3 => pass.total_size.saturating_sub(longest),
            _ => pass.total_size / 3,
        };
        let rows = iterations * pass.rows / rest.max(1);
        let share = pass.rows / (ENOUGH_WARPS * gpu.multiprocessors());
        let rows = rows.min(share.max(WARP)).clamp(1, MOST_WARP_ROWS);
        // Round down to a multiple of the threads or the small teams in a warp, so that none is
        // idle.
        [WARP, 4, 1]
            .into_iter()
            .find(|&round| round <= rows)
            .map_or(rows, |round| rows / round * round)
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
