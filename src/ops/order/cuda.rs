//! Launches of `kernels/{sort,select,order}.cu`, which know a key only by its size and its codec.
//!
//! # Safety
//! Each function that takes rows to write needs them to be new, on the same GPU as the rows that it
//! reads, and of the element size and the shape that it names.

use bytemuck::{Pod, Zeroable};

use super::Order;
use super::keys::Codec;
use crate::device::tuning::{
    MERGE_WAYS, SELECTED, SELECTION_BLOCKS, SELECTION_FAN, SELECTION_LEAF, SELECTION_ROWS,
    SELECTION_THREADS, THREADS, TILE,
};
use crate::device::{Address, Buffer, Gpu, Grid, Kernel, Word};
use crate::rows::{RawRows, Rows, Shape, Starts};
use crate::{DeviceVector, Offsets, Result};

/// The kernel for the widest word that divides the elements of `rows`.
pub fn kernel(source: &'static str, name: &'static str, rows: &Rows) -> Kernel {
    Kernel::new(source, name).of_word(word(rows))
}

fn word(rows: &Rows) -> Word {
    Word::dividing(rows.element_bytes, size_of::<u64>())
}

/// `first`, `first * factor` and so on, while that is less than the longest row.
fn levels(shape: &Shape, first: usize, factor: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |size| size.checked_mul(factor))
        .take_while(|&size| size < shape.longest())
}

/// The twin of `Buffers` in `kernels/order/sorting.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Buffers {
    out: RawRows,
    spare: Address,
}

/// The size of `Stretch` in `kernels/order/merge.cuh`.
type Stretch = [u64; 3 + MERGE_WAYS];

/// `out` is like `rows`, and may be `rows`.
pub unsafe fn sort(gpu: &Gpu, rows: &Rows, codec: Codec, out: &Rows) -> Result<()> {
    let Rows { device, shape, .. } = rows;
    if shape.elements() == 0 {
        return Ok(());
    }
    let (planned, tiles) = (shape.planned(gpu)?, shape.tiles());
    let if_merging = |count| if shape.longest() > TILE { count } else { 0 };
    let spare = Buffer::new::<u8>(device, if_merging(shape.elements() * rows.element_bytes))?;
    let stretches = Buffer::new::<Stretch>(device, if_merging(tiles))?;
    let buffers = Buffers { out: out.raw(), spare: spare.address() };
    let (kernel, stretches) = (|name| kernel("sort", name, rows), stretches.address());
    // SAFETY: the kernels take these arguments. If any row is longer than a run, `spare` has room
    // for every element and there is a stretch for each tile.
    unsafe {
        gpu.launch(kernel("sort_runs"), Grid::of(tiles), (planned, rows.raw(), buffers, codec))?;
        for run in levels(shape, TILE, MERGE_WAYS) {
            let arguments = (planned, buffers, codec, run, stretches);
            let grid = Grid::covering(tiles * MERGE_WAYS, THREADS);
            gpu.launch(kernel("find_stretches"), grid, arguments)?;
            gpu.launch(kernel("merge_runs"), Grid::of(tiles), (stretches, buffers, codec, run))?;
        }
    }
    Ok(())
}

/// Sorts words that hold a key above its position. Keys too wide for that take several rounds, from
/// their lowest bits up. `out` holds `u64`s, in the shape of `keys`.
pub unsafe fn argsort(gpu: &Gpu, keys: &Rows, codec: Codec, out: &Rows) -> Result<()> {
    let Rows { device, shape, .. } = keys;
    if shape.elements() == 0 {
        return Ok(());
    }
    let position_bits = shape.longest().next_power_of_two().ilog2();
    let shifts = (0..8 * keys.element_bytes as u32).step_by((u64::BITS - position_bits) as usize);
    let spare = Buffer::new::<u64>(device, if shifts.len() > 1 { shape.elements() } else { 0 })?;
    let other = out.rearranged(shape.clone(), Starts::Packed { base: spare.address() });
    let (planned, grid) = (shape.planned(gpu)?, Grid::of(shape.tiles()));

    let mut order = None;
    for (shift, rounds_left) in shifts.clone().zip((0..shifts.len()).rev()) {
        let tagged = if rounds_left % 2 == 0 { out } else { &other };
        let arguments =
            (planned, keys.raw(), codec, optional(order), shift, position_bits, tagged.raw());
        // SAFETY: the kernel takes these arguments. `tagged` is new and `order` is another buffer,
        // which holds positions within each row, as the low bits of `tagged` then do.
        unsafe {
            gpu.launch(kernel("order", "tag_keys", keys), grid, arguments)?;
            sort(gpu, tagged, Codec::new::<u64>(Order::Ascending), tagged)?;
            take(gpu, order, tagged, (1 << position_bits) - 1, tagged)?;
        }
        order = Some(tagged);
    }
    Ok(())
}

fn optional(rows: Option<&Rows>) -> RawRows {
    rows.map(Rows::raw).unwrap_or_default()
}

/// Sets `out[row][i] = from[row][order[row][i] & mask]`, or with no `from` to that position itself.
/// The positions are within the rows of `from`. `out` has rows no longer than those of `order`, and
/// may be `order`.
pub unsafe fn take(
    gpu: &Gpu,
    from: Option<&Rows>,
    order: &Rows,
    mask: u64,
    out: &Rows,
) -> Result<()> {
    if out.shape.elements() == 0 {
        return Ok(());
    }
    let (shape, words) = (out.shape.planned(gpu)?, word(out).per_element);
    let from_shape = from.unwrap_or(order).shape.raw();
    let arguments =
        (shape, from_shape, optional(from), order.shape.raw(), order.raw(), mask, words, out.raw());
    // SAFETY: the kernel takes these arguments, and the rest is the caller's promise.
    unsafe {
        gpu.launch(kernel("order", "take_in_order", out), Grid::of(out.shape.tiles()), arguments)
    }
}

/// The offsets of ragged rows cut to `most` elements, which is at most [`SELECTED`]. Waits.
pub fn kept_offsets(gpu: &Gpu, rows: &Rows, most: usize) -> Result<Offsets> {
    let Rows { device, shape, .. } = rows;
    let lengths = DeviceVector::<u32>::allocate(device, Shape::flat(shape.rows()))?;
    let (kernel, grid) =
        (kernel("top_k", "kept_lengths", rows), Grid::striding(shape.rows(), THREADS));
    // SAFETY: the kernel takes `(Shape, u64, u32*)`, and writes a length for each row.
    unsafe { gpu.launch(kernel, grid, (shape.raw(), most, lengths.address()))? };
    Offsets::from_lengths(device, &lengths)
}

/// Rows must be shorter than this for [`select`], which counts positions in 32 bits.
pub const SELECTABLE: usize = 1 << 31;

/// `values` and `positions` share the shape of `rows`, cut to at most [`SELECTED`].
pub unsafe fn select(
    gpu: &Gpu,
    rows: &Rows,
    codec: Codec,
    values: &Rows,
    positions: &Rows,
) -> Result<()> {
    let Rows { device, shape, .. } = rows;
    if values.shape.elements() == 0 {
        return Ok(());
    }
    let spans = || levels(shape, SELECTION_LEAF, SELECTION_FAN);
    let level_bytes =
        |span| shape.elements().div_ceil(span) * SELECTED * 2 * rows.element_bytes.max(4);
    let nodes = Buffer::new::<u8>(device, spans().map(level_bytes).sum())?;
    let (mut children, mut level) = (0, nodes.address());
    for span in spans() {
        let grid = Grid::covering(shape.elements().div_ceil(span), SELECTION_THREADS);
        let arguments = (shape.planned(gpu)?, rows.raw(), codec, span, children, level);
        // SAFETY: the kernel takes these arguments, and the level has a node for each `span`.
        unsafe { gpu.launch(kernel("top_k", "select_nodes", rows), grid, arguments)? };
        (children, level) = (level, level + level_bytes(span) as Address);
    }

    let each = (shape.rows() / SELECTION_BLOCKS)
        .next_multiple_of(SELECTION_THREADS)
        .clamp(SELECTION_THREADS, SELECTION_ROWS);
    let grid = Grid { blocks: shape.rows().div_ceil(each), threads: SELECTION_THREADS };
    let kept = values.shape.raw();
    let arguments =
        (shape.raw(), rows.raw(), codec, nodes.address(), kept, values.raw(), positions.raw());
    // SAFETY: the kernel takes these arguments, and no block gets more rows than it can list.
    unsafe { gpu.launch(kernel("top_k", "select_rows", rows), grid, arguments) }
}

/// `needles` has as many rows as `sorted`, and `out` holds `u64`s in its shape.
pub unsafe fn search(
    gpu: &Gpu,
    sorted: &Rows,
    needles: &Rows,
    codec: Codec,
    after_equals: bool,
    out: &Rows,
) -> Result<()> {
    let (shape, after_equals) = (&needles.shape, u64::from(after_equals));
    if shape.elements() == 0 {
        return Ok(());
    }
    let (planned, sorted_shape) = (shape.planned(gpu)?, sorted.shape.raw());
    let arguments =
        (planned, needles.raw(), sorted_shape, sorted.raw(), codec, after_equals, out.raw());
    // SAFETY: the kernel takes these arguments, and stays within each row even if it is not sorted.
    unsafe { gpu.launch(kernel("order", "search", sorted), Grid::of(shape.tiles()), arguments) }
}

/// The first of each stretch of equal values in sorted rows, a bit for each element.
pub struct Heads<'a> {
    sorted: &'a Rows,
    bits: Buffer,
    /// The heads in each word of bits.
    words: Offsets,
}

impl<'a> Heads<'a> {
    /// Waits.
    pub fn find(gpu: &Gpu, sorted: &'a Rows, codec: Codec) -> Result<Self> {
        let Rows { device, shape, .. } = sorted;
        let words = shape.elements().div_ceil(u32::BITS as usize);
        let bits = Buffer::new::<u32>(device, words)?;
        let counts = DeviceVector::<u32>::allocate(device, Shape::flat(words))?;
        let arguments =
            (shape.planned(gpu)?, sorted.raw(), codec, bits.address(), counts.address());
        let grid = Grid::of(shape.elements().div_ceil(TILE));
        // SAFETY: the kernel takes these arguments, and writes both words for every 32 elements.
        unsafe { gpu.launch(kernel("order", "mark_heads", sorted), grid, arguments)? };
        Ok(Self { sorted, bits, words: Offsets::from_lengths(device, &counts)? })
    }

    pub fn count(&self) -> usize {
        self.words.elements()
    }

    /// Writes each head to `values` and its repeats to `counts`, and gives their offsets. Waits.
    pub unsafe fn collect(&self, gpu: &Gpu, values: Address, counts: Address) -> Result<Offsets> {
        let Rows { device, shape, .. } = self.sorted;
        let bounds = Buffer::new::<u64>(device, shape.rows() + 1)?;
        let heads = [self.bits.address(), self.words.bounds().address()];
        let grid = Grid::of(shape.tiles().max(Grid::striding(shape.rows(), THREADS).blocks));
        let arguments =
            (shape.planned(gpu)?, self.sorted.raw(), heads, values, counts, bounds.address());
        // SAFETY: the kernel takes these arguments, and the caller has room for every head.
        unsafe { gpu.launch(kernel("order", "collect_heads", self.sorted), grid, arguments)? };
        // SAFETY: each bound counts the heads before a row's start.
        unsafe { Offsets::adopt(gpu, bounds) }
    }
}
