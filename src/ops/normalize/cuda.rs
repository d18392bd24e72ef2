//! The launches of `kernels/normalize.cu`.

use crate::device::tuning::{
    CHUNK, LEAST_TEAM, STATE_BYTES, TEAM_FILL_PERCENT, THREADS, WARP, WARP_ROW, WIDE_THREADS,
};
use crate::device::{Buffer, Gpu, Grid, Kernel};
use crate::ops::any_rows::AnyRows;
use crate::ops::reduce::cuda::{edges, join};
use crate::rows::Shape;
use crate::{ArrayRef, DeviceArray, Float, Layout, Result};

/// `to` has the shape of `from`.
pub fn normalize<T: Float, L: Layout>(
    gpu: &Gpu,
    (name, option): (&'static str, u64),
    from: &ArrayRef<T, L>,
    to: &mut DeviceArray<T, L>,
) -> Result<()> {
    if from.elements() == 0 {
        return Ok(());
    }
    let (device, shape) = (from.device(), from.shape());
    let (from, to) = (AnyRows::of(from), AnyRows::of(to));
    let kernel = Kernel::new("normalize", name).of(T::KIND.widened().0);
    if let Some(team) = team_for(shape) {
        let grid = Grid::covering(shape.rows() * team, if team <= WARP { THREADS } else { team });
        let arguments = (shape.planned(gpu)?, from, to, option, team);
        // SAFETY: the kernel takes these arguments, and a team holds any row. `to` is borrowed
        // exclusively, with its padding.
        return unsafe { gpu.launch(kernel.step("rows"), grid, arguments) };
    }
    let (planned, tiles, edges) = (shape.planned(gpu)?, shape.tiles(), edges(device, shape)?);
    let totals = Buffer::new::<[u8; STATE_BYTES]>(device, tiles)?;
    // SAFETY: the kernels take these arguments, and `to` is borrowed exclusively, with its padding.
    // The two scratch buffers have room for each tile's states.
    unsafe {
        gpu.launch(
            kernel.step("edges"),
            Grid::covering(WARP * tiles, THREADS),
            (planned, from, option, edges.address(), totals.address()),
        )?;
        if shape.longest() > WARP_ROW {
            join(gpu, kernel, shape, edges.address(), option, totals.address())?;
        }
        gpu.launch(kernel, Grid::of(tiles), (planned, from, to, option, totals.address()))
    }
}

/// The threads that it takes to hold a row, if that is the better way.
fn team_for(shape: &Shape) -> Option<usize> {
    let chunks = shape.longest().div_ceil(CHUNK);
    let team =
        if chunks <= WARP { chunks.next_power_of_two() } else { chunks.next_multiple_of(WARP) };
    let busy = || 100 * shape.elements() >= TEAM_FILL_PERCENT * shape.rows() * team * CHUNK;
    ((LEAST_TEAM..=WIDE_THREADS).contains(&team) && busy()).then_some(team)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, Offsets};

    #[test]
    fn teams_take_only_rows_that_keep_them_busy() {
        let team = |lengths: &[usize]| {
            team_for(&Shape::Ragged(Offsets::from_lengths(&Device::cpu(), lengths).unwrap()))
        };
        assert_eq!(team(&[141, 100]), Some(16));
        assert_eq!(team(&[141, 40, 20]), None);
        assert_eq!([64, 65, 513].map(|length| team(&[length])), [None, Some(8), Some(64)]);
        assert_eq!([16_384, 16_385].map(|length| team(&[length])), [Some(1024), None]);
    }
}
