//! The launch of `kernels/scan.cu`.

use bytemuck::NoUninit;

use crate::device::tuning::{POST_BYTES, WARP};
use crate::device::{Address, Buffer, Gpu, Grid, Kernel};
use crate::ops::any_rows::AnyRows;
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

/// The twin of `Scan` in `kernels/scan.cu`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Arguments {
    from: AnyRows,
    to: AnyRows,
    option: u64,
    exclusive: u64,
    tickets: Address,
    posts: Address,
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
    // The ticket counter has a cache line to itself. Then comes a post for each tile, for each 32 of
    // those, and so on.
    const TICKET_BYTES: usize = 128;
    let (shape, tiles) = (from.shape().planned(gpu)?, from.shape().tiles());
    let post_bytes = (tiles + tiles / (WARP - 1)) * POST_BYTES;
    let scratch = Buffer::new::<u8>(from.device(), TICKET_BYTES + post_bytes)?.zeroed()?;
    let arguments = Arguments {
        from: AnyRows::of(from),
        to: AnyRows::of(to),
        option,
        exclusive: exclusive.into(),
        tickets: scratch.address(),
        posts: scratch.address() + TICKET_BYTES as Address,
    };
    let kernel = Kernel::new("scan", name).of(T::KIND.widened().0);
    // SAFETY: the kernel takes `(Shape, Scan)`, and `to` is borrowed exclusively, with its padding.
    unsafe { gpu.launch(kernel, Grid::of(tiles), (shape, arguments)) }
}
