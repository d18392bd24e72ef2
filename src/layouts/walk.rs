//! Which cells each access pattern visits. The twin of `kernels/layouts/patterns.cu`.

use super::shapes::splitmix64;
use super::{Dataset, Pattern, Skipped};
use crate::device::tuning::{THREADS, WARP};

/// Enough threads to fill any GPU.
const WALKERS: usize = 1 << 18;
const DRAWS: usize = 16;
/// A GPU thread takes about 100 ns a step, so this is a fifth of a second.
const MOST_STEPS: usize = 1 << 21;

/// A pattern laid over some rows. Each walker visits its cells and, when reading, gives their sum.
#[derive(Clone, Copy)]
pub(super) enum Walk {
    /// A walker is a row, shared by this many threads.
    Rows {
        rows: usize,
        threads: usize,
    },
    Columns {
        rows: usize,
        width: usize,
        rows_per_walker: usize,
    },
    Random {
        rows: usize,
        walkers: usize,
        draws: usize,
    },
}

impl Walk {
    pub fn new(pattern: Pattern, data: &Dataset) -> Self {
        let (rows, width) = (data.rows(), data.longest());
        match pattern {
            Pattern::ThreadPerRow => Self::Rows { rows, threads: 1 },
            Pattern::WarpPerRow => Self::Rows { rows, threads: WARP },
            Pattern::BlockPerRow => Self::Rows { rows, threads: THREADS },
            Pattern::Balanced => Self::Rows { rows, threads: usize::MAX },
            Pattern::ColumnWalk => {
                let rows_per_walker = rows.div_ceil(WALKERS.div_ceil(width)).max(rows.min(DRAWS));
                Self::Columns { rows, width, rows_per_walker }
            }
            Pattern::Random => Self::Random {
                rows,
                walkers: data.values().len().div_ceil(DRAWS).min(WALKERS),
                draws: DRAWS,
            },
        }
    }

    pub fn walkers(self) -> usize {
        match self {
            Self::Rows { rows, .. } => rows,
            Self::Columns { rows, width, rows_per_walker } => {
                rows.div_ceil(rows_per_walker) * width
            }
            Self::Random { walkers, .. } => walkers,
        }
    }

    /// The most cells that one thread visits for a walker.
    pub fn steps(self, length: usize) -> usize {
        match self {
            Self::Rows { threads, .. } => length.div_ceil(threads),
            Self::Columns { rows_per_walker, .. } => rows_per_walker,
            Self::Random { draws, .. } => draws,
        }
    }

    /// The reason to skip the case, if it would take too long.
    pub fn refuse(self, data: &Dataset, on_gpu: bool) -> Option<Skipped> {
        let (steps, most_cells) =
            (self.steps(data.longest()), if on_gpu { 1 << 32 } else { 1 << 28 });
        match self {
            Self::Columns { rows, width, .. } if rows.saturating_mul(width) > most_cells => {
                Some(Skipped(format!("{width} columns of {rows} rows would take many seconds")))
            }
            _ if on_gpu && steps > MOST_STEPS => {
                Some(Skipped(format!("one thread would walk {steps} elements alone")))
            }
            _ => None,
        }
    }

    /// The row and position of each of a walker's cells, in order.
    #[inline]
    pub fn cells(
        self,
        walker: usize,
        length_of: impl Fn(usize) -> usize,
    ) -> impl Iterator<Item = (usize, usize)> {
        let scale = |draw: usize, bound: usize| {
            ((u128::from(splitmix64(draw as u64)) * bound as u128) >> 64) as usize
        };
        let (steps, column) = match self {
            Self::Rows { .. } => (0..length_of(walker), 0),
            Self::Columns { rows, width, rows_per_walker } => {
                let first = walker / width * rows_per_walker;
                (first..rows.min(first + rows_per_walker), walker % width)
            }
            Self::Random { draws, .. } => (walker * draws..(walker + 1) * draws, 0),
        };
        steps.filter_map(move |step| match self {
            Self::Rows { .. } => Some((walker, step)),
            Self::Columns { .. } => (column < length_of(step)).then_some((step, column)),
            Self::Random { rows, .. } => {
                let row = scale(2 * step, rows);
                (length_of(row) > 0).then(|| (row, scale(2 * step + 1, length_of(row))))
            }
        })
    }
}
