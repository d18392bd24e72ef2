//! The launches of `kernels/programs/steps.cu`, and the plain operations that do the other steps.

use bytemuck::{Pod, Zeroable};

use crate::device::tuning::{THREADS, WARP};
use crate::device::{Address, Buffer, Gpu, Grid, kernels, twin};
use crate::program::dag::{Action, Reduction};
use crate::rows::{Rows, Shape, Starts};
use crate::{DType, Element, Result, VectorView, View};

twin! {
    "programs/steps.cu", "Folding";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Folding {
        lanes: u64,
        owners: Address,
        values: Address,
        places: Address,
        first_words: Address,
        second_words: Address,
        results: Address,
    }
}

fn view<T: Element>(column: &Buffer, len: usize) -> VectorView<'_, T> {
    assert!(len * size_of::<T>() <= column.bytes());
    let starts = Starts::Packed { base: column.address() };
    // SAFETY: it has that many, and is not written once it is filled.
    unsafe { View::from_rows(Rows::new(column.device(), Shape::flat(len), starts, size_of::<T>())) }
}

/// # Safety
/// As for [`Machine::load`](super::Machine::load), and `out` is new.
pub unsafe fn load(
    gpu: &Gpu,
    bytes: usize,
    base: Address,
    at: &Buffer,
    valid: Option<&Buffer>,
    out: &Buffer,
    len: usize,
) -> Result<()> {
    let arguments =
        (len, bytes as u32, base, at.address(), valid.map_or(0, Buffer::address), out.address());
    // SAFETY: the caller's promise, and the kernel takes these.
    unsafe { gpu.launch(kernels::steps::load_lanes, Grid::covering(len, THREADS), arguments) }
}

/// # Safety
/// As for [`Machine::write`](super::Machine::write).
pub unsafe fn write(
    gpu: &Gpu,
    action: Action,
    bytes: usize,
    base: Address,
    [at, values]: [&Buffer; 2],
    len: usize,
) -> Result<()> {
    let arguments = (len, bytes as u32, action as u32, base, at.address(), values.address());
    // SAFETY: the caller's promise, and the kernel takes these.
    unsafe { gpu.launch(kernels::steps::write_lanes, Grid::covering(len, THREADS), arguments) }
}

pub fn kept(condition: &Buffer, len: usize) -> Result<(Buffer, usize)> {
    let lanes = view::<u8>(condition, len).row_nonzero()?;
    let count = lanes.len();
    Ok((lanes.into_buffer(), count))
}

pub fn running_sum(each: &Buffer, len: usize) -> Result<(Buffer, u64)> {
    let each = view::<u64>(each, len);
    let sums = each.wrapping().row_cumsum_exclusive()?;
    Ok((sums.into_buffer(), each.wrapping().row_sum()?.get(0)?))
}

/// # Safety
/// `firsts` has `loops` words that ascend from zero, and `parents` is new.
pub unsafe fn find_parents(
    gpu: &Gpu,
    firsts: &Buffer,
    loops: usize,
    first: u64,
    parents: &Buffer,
    len: usize,
) -> Result<()> {
    let arguments = (len, first, firsts.address(), loops, parents.address());
    // SAFETY: the caller's promise, and the kernel takes these.
    unsafe { gpu.launch(kernels::steps::find_parents, Grid::covering(len, THREADS), arguments) }
}

/// # Safety
/// The inputs have `len` words, which is not zero. The owners ascend, and number words of the states,
/// which nothing else uses.
pub unsafe fn fold(
    gpu: &Gpu,
    reduction: Reduction,
    dtype: DType,
    inputs: [&Buffer; 3],
    states: [&Buffer; 3],
    len: usize,
) -> Result<()> {
    let grid = Grid::covering(states[0].bytes() / size_of::<u64>() * WARP, THREADS);
    let [[owners, values, places], [first_words, second_words, results]] =
        [inputs, states].map(|all| all.map(Buffer::address));
    let folding =
        Folding { lanes: len as u64, owners, values, places, first_words, second_words, results };
    // SAFETY: the caller's promise, and the kernel takes these.
    unsafe {
        gpu.launch(kernels::steps::fold_lanes, grid, (folding, reduction as u32, dtype as u32))
    }
}
