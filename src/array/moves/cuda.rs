//! Launches of `kernels/array/moves.cu`, which sees an element as a number of unsigned words.

use bytemuck::{Pod, Zeroable};

use crate::device::{Address, Buffer, Gpu, Grid, kernels, twin};
use crate::rows::{RawShape, Rows, Shape};
use crate::{ArrayRef, Device, Element, Layout, PitchedDeviceArray, Result};

pub const PACK_BYTES: usize = 16;

twin! {
    "array/moves.cu", "Pattern";
    /// One element over and over.
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Pattern {
        pack: [u8; PACK_BYTES],
        packs: Address,
        period: usize,
    }
}

impl Pattern {
    /// The buffer, if there is one, must outlive the launch.
    fn new<T: Element>(device: &Device, value: T) -> Result<(Self, Option<Buffer>)> {
        let bytes = bytemuck::bytes_of(&value);
        let pack = std::array::from_fn(|i| bytes[i % bytes.len()]);
        if PACK_BYTES.is_multiple_of(bytes.len()) {
            return Ok((Self { pack, packs: 0, period: 1 }, None));
        }
        let packs = Buffer::from_slice(device, &bytes.repeat(PACK_BYTES))?;
        Ok((Self { pack, packs: packs.address(), period: bytes.len() }, Some(packs)))
    }
}

/// The shape to work through, which needs no rows or plan if none of the arrays has gaps. It is
/// ragged if any of them is.
fn traversal(gpu: &Gpu, arrays: &[&Rows]) -> Result<(RawShape, Grid)> {
    let ragged = arrays.iter().find(|rows| matches!(rows.shape, Shape::Ragged(_)));
    let shape = &ragged.unwrap_or(&arrays[0]).shape;
    let gapless = arrays.iter().all(|rows| rows.contiguous().is_some());
    let raw = if gapless { Shape::flat(shape.elements()).raw() } else { shape.planned(gpu)? };
    Ok((raw, Grid::of(shape.tiles())))
}

pub fn copy<T: Element>(
    gpu: &Gpu,
    from: &ArrayRef<T, impl Layout>,
    to: &mut ArrayRef<T, impl Layout>,
) -> Result<()> {
    let (from, to) = (from.placement(), to.placement());
    let bytes = from.shape.elements() * size_of::<T>();
    if bytes == 0 {
        return Ok(());
    }
    if let (Some(source), Some(target)) = (from.contiguous(), to.contiguous())
        && !to.device.is_recording()
    {
        // SAFETY: both hold that many bytes, and `to` is borrowed exclusively.
        return unsafe { gpu.copy(source, target, bytes) };
    }
    let (kernel, words) = kernels::moves::copy.with_words(to.element_bytes);
    let (shape, grid) = traversal(gpu, &[from, to])?;
    // SAFETY: the kernel takes `(Shape, Rows, Rows, u64)`. Both have that shape, with rows aligned
    // to the word, and `to` is borrowed exclusively.
    unsafe { gpu.launch(kernel, grid, (shape, from.raw(), to.raw(), words)) }
}

pub fn fill<T: Element>(gpu: &Gpu, to: &mut ArrayRef<T, impl Layout>, value: T) -> Result<()> {
    let to = to.placement();
    if to.shape.elements() == 0 {
        return Ok(());
    }
    let (kernel, words) = kernels::moves::fill.with_words(to.element_bytes);
    let (shape, grid) = traversal(gpu, &[to])?;
    let (pattern, _packs) = Pattern::new(&to.device, value)?;
    // SAFETY: the kernel takes `(Shape, Pattern, Rows, u64)`, and `to` is borrowed exclusively.
    unsafe { gpu.launch(kernel, grid, (shape, pattern, to.raw(), words)) }
}

pub fn pad<T: Element>(
    gpu: &Gpu,
    from: &ArrayRef<T, impl Layout>,
    fill: T,
    to: &mut PitchedDeviceArray<T>,
) -> Result<()> {
    if to.elements() == 0 {
        return Ok(());
    }
    let (kernel, words) = kernels::moves::pad.with_words(to.placement().element_bytes);
    let (pattern, _packs) = Pattern::new(from.device(), fill)?;
    let width = (to.width() * size_of::<T>()).div_ceil(PACK_BYTES);
    let packs = Shape::Uniform { rows: to.rows(), width };
    let target = Rows::new(to.device(), packs.clone(), to.placement().starts.clone(), PACK_BYTES);
    let arguments =
        (from.shape().raw(), from.placement().raw(), pattern, packs.raw(), target.raw(), words);
    // SAFETY: the kernel takes these arguments. An owned array's rows start on whole packs, and
    // their padding has room for the rest of the last.
    unsafe { gpu.launch(kernel, Grid::of(packs.tiles()), arguments) }
}
