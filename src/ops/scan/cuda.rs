//! The launch of `kernels/scan/scan.cuh`.

use bytemuck::NoUninit;

use crate::device::tuning::{RUNNING_STATE_BYTES, WARP};
use crate::device::{Address, ByType, Gpu, Grid, Kernel, twin};
use crate::ops::board::{Board, RawBoard};
use crate::rows::{FirstBad, RawRows};
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

twin! {
    "scan/scan.cuh", "Scan<u32, u64>";
    #[derive(Clone, Copy, NoUninit)]
    struct Arguments {
        from: RawRows,
        to: RawRows,
        option: u64,
        exclusive: u64,
        board: RawBoard,
        overflow: Address,
    }
}

/// `to` has the shape of `from`, and the type of the kernel's results. If the kernel is `checked`,
/// this waits, and gives the first element at which a total overflows.
pub fn scan<T: Number, L: Layout>(
    gpu: &Gpu,
    (kernel, option): (ByType<Kernel>, u64),
    checked: bool,
    exclusive: bool,
    from: &ArrayRef<T, L>,
    to: &mut DeviceArray<impl Number, L>,
) -> Result<Option<usize>> {
    if from.elements() == 0 {
        return Ok(None);
    }
    let (shape, tiles) = (from.shape().planned(gpu)?, from.shape().tiles());
    // A post for each tile, for each 32 of those, and so on.
    let board = Board::for_posts(from.device(), tiles + tiles / (WARP - 1), RUNNING_STATE_BYTES)?;
    let first_bad = checked.then(|| FirstBad::new(from.device())).transpose()?;
    let arguments = Arguments {
        from: from.placement().raw(),
        to: to.placement().raw(),
        option,
        exclusive: exclusive.into(),
        board: board.raw(),
        overflow: first_bad.as_ref().map_or(0, FirstBad::address),
    };
    // SAFETY: the kernel takes `(Shape, Scan)`, and `to` is borrowed exclusively, with its padding.
    // One that is checked has somewhere to report.
    unsafe { gpu.launch(kernel.of(T::DTYPE), Grid::of(tiles), (shape, arguments))? };
    first_bad.map_or(Ok(None), |first_bad| first_bad.read())
}
