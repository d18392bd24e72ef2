//! Grouping on a GPU: an argsort, between the launches of `kernels/group.cu`.

use super::{Grouped, out_of_range};
use crate::device::tuning::THREADS;
use crate::device::{Gpu, Grid, Kernel};
use crate::rows::{FirstBad, Integers, Shape};
use crate::{DeviceVector, Order, Result, VectorRef};

/// There are at most [`Offsets::MAX_ROWS`](crate::Offsets::MAX_ROWS) groups, so a key fits a `u32`.
pub fn group(gpu: &Gpu, keys: &Integers, groups: usize) -> Result<Grouped> {
    let (device, count) = (keys.device(), keys.len());
    let narrow = DeviceVector::<u32>::allocate(device, Shape::flat(count))?;
    let first_bad = FirstBad::new(device)?;
    let arguments = (keys.raw(), count, groups, narrow.address(), first_bad.address());
    // SAFETY: the kernel takes these arguments, and both lists have `count` entries.
    unsafe { gpu.launch(kernel("narrow_keys"), Grid::striding(count, THREADS), arguments)? };
    if let Some(entry) = first_bad.read()? {
        return Err(out_of_range(keys, entry, groups)?);
    }

    let entries = narrow.row_argsort(Order::Ascending)?;
    let bounds = DeviceVector::allocate(device, Shape::flat(groups + 1))?;
    let arguments = (narrow.address(), entries.address(), count, groups, bounds.address());
    // SAFETY: the kernel takes these arguments, and the entries are positions among the keys.
    unsafe { gpu.launch(kernel("bound_groups"), Grid::striding(groups, THREADS), arguments)? };
    Ok(Grouped { entries, bounds })
}

/// # Safety
/// `elements` are numbers of elements of `shape`, `rows` is as long, and all are on this GPU.
pub unsafe fn find_rows(
    gpu: &Gpu,
    shape: &Shape,
    elements: &VectorRef<u64>,
    rows: &mut VectorRef<u64>,
) -> Result<()> {
    let arguments = (shape.planned(gpu)?, elements.address(), elements.len(), rows.address());
    // SAFETY: the kernel takes these arguments, and the rest is the caller's promise.
    unsafe { gpu.launch(kernel("find_rows"), Grid::striding(elements.len(), THREADS), arguments) }
}

const fn kernel(name: &'static str) -> Kernel {
    Kernel::new("group", name)
}
