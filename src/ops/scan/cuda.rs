//! The launch of `kernels/scan.cu`.

use bytemuck::NoUninit;

use crate::device::tuning::WARP;
use crate::device::{ByType, Gpu, Grid, Kernel, twin};
use crate::ops::board::{Board, RawBoard};
use crate::rows::RawRows;
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

twin! {
    "scan.cu", "Scan<u64>";
    #[derive(Clone, Copy, NoUninit)]
    struct Arguments {
        from: RawRows,
        to: RawRows,
        option: u64,
        exclusive: u64,
        board: RawBoard,
    }
}

/// `to` has the shape of `from`, and the type of the kernel's results.
pub fn scan<T: Number, L: Layout>(
    gpu: &Gpu,
    (kernel, option): (ByType<Kernel>, u64),
    exclusive: bool,
    from: &ArrayRef<T, L>,
    to: &mut DeviceArray<impl Number, L>,
) -> Result<()> {
    if from.elements() == 0 {
        return Ok(());
    }
    let (shape, tiles) = (from.shape().planned(gpu)?, from.shape().tiles());
    // A post for each tile, for each 32 of those, and so on.
    let board = Board::for_posts(from.device(), tiles + tiles / (WARP - 1), size_of::<u64>())?;
    let arguments = Arguments {
        from: from.placement().raw(),
        to: to.placement().raw(),
        option,
        exclusive: exclusive.into(),
        board: board.raw(),
    };
    // SAFETY: the kernel takes `(Shape, Scan)`, and `to` is borrowed exclusively, with its padding.
    unsafe { gpu.launch(kernel.of(T::DTYPE), Grid::of(tiles), (shape, arguments)) }
}
