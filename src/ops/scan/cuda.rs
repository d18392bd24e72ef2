//! The launch of `kernels/scan.cu`.

use bytemuck::NoUninit;

use crate::device::tuning::WARP;
use crate::device::{Gpu, Grid, Kernel};
use crate::ops::any_rows::AnyRows;
use crate::ops::board::{Board, RawBoard};
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

/// The twin of `Scan` in `kernels/scan.cu`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Arguments {
    from: AnyRows,
    to: AnyRows,
    option: u64,
    exclusive: u64,
    board: RawBoard,
}

/// `to` has the shape of `from`, and a type that widens to the same.
pub fn scan<T: Number, L: Layout>(
    gpu: &Gpu,
    (name, option): (&'static str, u64),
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
        from: AnyRows::of(from),
        to: AnyRows::of(to),
        option,
        exclusive: exclusive.into(),
        board: board.raw(),
    };
    let kernel = Kernel::new("scan", name).of(T::KIND.widened().0);
    // SAFETY: the kernel takes `(Shape, Scan)`, and `to` is borrowed exclusively, with its padding.
    unsafe { gpu.launch(kernel, Grid::of(tiles), (shape, arguments)) }
}
