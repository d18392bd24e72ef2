//! The launches of `kernels/normalize/normalize.cu`.

use crate::device::tuning::{
    CHUNK, LEAST_TEAM, MOST_PIECES, PIECES_BEHIND, STATE_BYTES, TEAM_FILL_PERCENT, THREADS, TILE,
    WARP, WARP_ROW, WIDE_THREADS,
};
use crate::device::{Buffer, ByType, Gpu, Grid, Kernel};
use crate::ops::board::Board;
use crate::ops::reduce::cuda::{edges, join};
use crate::rows::Shape;
use crate::{ArrayRef, DeviceArray, Float, Layout, Result};

/// The kernels of a `NORMALIZATION`, and their option.
pub type Launch = (ByType<[Kernel; 5]>, u64);

/// `to` has the shape of `from`. The kernels write its padding too.
pub fn normalize<T: Float, L: Layout>(
    gpu: &Gpu,
    (steps, option): Launch,
    from: &ArrayRef<T, L>,
    to: &mut DeviceArray<T, L>,
) -> Result<()> {
    if from.elements() == 0 {
        return Ok(());
    }
    let (device, shape) = (from.device(), from.shape());
    let (from, to) = (from.placement().raw(), to.placement().raw());
    let [by_tiles, at_edges, joining, by_rows, by_pieces] = steps.of(T::DTYPE);
    match Way::for_rows(shape) {
        Way::Teams(team) => {
            let grid =
                Grid::covering(shape.rows() * team, if team <= WARP { THREADS } else { team });
            // SAFETY: the kernel takes these arguments, and a team holds any row.
            unsafe { gpu.launch(by_rows, grid, (shape.paced(gpu), from, to, option, team)) }
        }
        Way::Pieces(pieces) => {
            let count = shape.rows() * pieces;
            let lag = count.min(pieces + PIECES_BEHIND);
            let board = Board::for_posts(device, count, 4 * size_of::<T::Real>())?;
            let arguments = (shape.raw(), from, to, option, board.raw(), pieces, lag);
            // SAFETY: the kernel takes these arguments. The pieces hold any row, and each has a post.
            unsafe { gpu.launch(by_pieces, Grid::of(count + lag), arguments) }
        }
        Way::Tiles => {
            let (planned, tiles, edges) =
                (shape.planned(gpu)?, shape.tiles(), edges(device, shape)?);
            let totals = Buffer::new::<[u8; STATE_BYTES]>(device, tiles)?;
            let (edges, totals) = (edges.address(), totals.address());
            // SAFETY: the kernels take these arguments, and both buffers have each tile's states.
            unsafe {
                let warps = Grid::covering(WARP * tiles, THREADS);
                gpu.launch(at_edges, warps, (planned, from, option, edges, totals))?;
                if shape.longest() > WARP_ROW {
                    join(gpu, joining, shape, edges, option, totals)?;
                }
                gpu.launch(by_tiles, Grid::of(tiles), (planned, from, to, option, totals))
            }
        }
    }
}

/// How threads share the rows.
#[derive(Debug, PartialEq)]
enum Way {
    /// This many hold each row.
    Teams(usize),
    /// This many blocks take each row.
    Pieces(usize),
    Tiles,
}

impl Way {
    fn for_rows(shape: &Shape) -> Self {
        let (chunks, pieces) = (shape.longest().div_ceil(CHUNK), shape.longest().div_ceil(TILE));
        let team =
            if chunks <= WARP { chunks.next_power_of_two() } else { chunks.next_multiple_of(WARP) };
        let fill = |room| 100 * shape.elements() >= TEAM_FILL_PERCENT * shape.rows() * room;
        match team {
            LEAST_TEAM..=WIDE_THREADS if fill(team * CHUNK) => Self::Teams(team),
            _ if team > WIDE_THREADS && pieces <= MOST_PIECES && fill(pieces * TILE) => {
                Self::Pieces(pieces)
            }
            _ => Self::Tiles,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, Offsets};

    #[test]
    fn teams_and_pieces_take_only_rows_that_keep_them_busy() {
        use Way::{Pieces, Teams, Tiles};
        let way = |lengths: &[usize]| {
            Way::for_rows(&Shape::Ragged(Offsets::from_lengths(&Device::cpu(), lengths).unwrap()))
        };
        assert_eq!([way(&[141, 100]), way(&[141, 40, 20])], [Teams(16), Tiles]);
        assert_eq!([way(&[20_000, 9]), way(&[20_000, 9, 9])], [Pieces(5), Tiles]);
        assert_eq!(
            [64, 65, 513, 16_384, 16_385, 1 << 20, (1 << 20) + 1].map(|length| way(&[length])),
            [Tiles, Teams(8), Teams(64), Teams(1024), Pieces(5), Pieces(256), Tiles]
        );
    }
}
