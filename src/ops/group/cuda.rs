//! Grouping on a GPU: an argsort, and the launches of `kernels/group.cu`.

use crate::device::tuning::THREADS;
use crate::device::{Buffer, Gpu, Grid, kernels};
use crate::ops::order::{Keys, argsort};
use crate::rows::Shape;
use crate::rows::sealed::Indices as _;
use crate::{Index, Offsets, RaggedDeviceArray, Result, VectorRef};

/// The entries of each group. Every key is below `groups`, which is at most [`Offsets::MAX_ROWS`].
pub fn group(
    gpu: &Gpu,
    keys: &VectorRef<impl Index>,
    groups: usize,
    spare_per_key: usize,
) -> Result<RaggedDeviceArray<u64>> {
    let (device, entries) = (keys.device(), keys.allocate_like()?);
    // SAFETY: `entries` is new, and one row of as many `u64`s.
    unsafe { argsort(gpu, Keys::small(keys.placement()), entries.placement(), spare_per_key)? };
    let bounds = Buffer::new::<u64>(device, groups + 1)?;
    let arguments =
        (keys.list().on(device)?.raw(), entries.address(), keys.len(), groups, bounds.address());
    // SAFETY: the kernel takes these arguments, and the entries are positions among the keys. Each
    // bound counts the keys below a group's.
    let offsets = unsafe {
        gpu.launch(kernels::group::bound_groups, Grid::striding(groups, THREADS), arguments)?;
        Offsets::adopt(gpu, bounds)?
    };
    RaggedDeviceArray::from_parts(entries, offsets)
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
    unsafe {
        gpu.launch(kernels::group::find_rows, Grid::striding(elements.len(), THREADS), arguments)
    }
}
