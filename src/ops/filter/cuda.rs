//! Filtering on a GPU. `kernels/filter/mask.cu` counts, the host waits for the result's size, and one more
//! kernel writes both the values and the offsets.

use bytemuck::{Pod, Zeroable};

use super::allocate;
use crate::device::tuning::{THREADS, TILE, WARP, WIDE_THREADS};
use crate::device::{Address, Buffer, Gpu, Grid, kernels, twin};
use crate::ops::reduce::cuda::tile_grid;
use crate::rows::{RawRows, RawShape, Rows, Shape};
use crate::{DeviceArray, Element, Layout, Offsets, RaggedDeviceArray, RaggedRef, Result};

twin! {
    "filter/mask.cu", "Tally";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Tally {
        kept: usize,
        longest: usize,
        head: usize,
        tail: usize,
    }
}

twin! {
    "filter/compact.cuh", "Marks";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct RawMarks {
        chunks: Address,
        tiles: usize,
    }
}

impl RawMarks {
    const TILE_BYTES: usize = TILE / 8;

    fn of(marks: &Buffer) -> Self {
        Self { chunks: marks.address(), tiles: marks.bytes() / Self::TILE_BYTES }
    }
}

twin! {
    "filter/compact.cuh", "Compaction";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct RawCompaction {
        shape: RawShape,
        mask: RawRows,
        marks: RawMarks,
        before_groups: Address,
        before_tiles: Address,
        offsets: Address,
    }
}

/// What `mask` keeps of `values`, or with none, of its own positions.
///
/// # Safety
/// `mask` holds bytes, and `values` holds `T`s in rows as long. With no values, `T` is `u64`.
pub unsafe fn keep<T: Element, L: Layout>(
    gpu: &Gpu,
    mask: &Rows,
    values: Option<&Rows>,
) -> Result<DeviceArray<T, L>> {
    // The marks may take half of the scratch memory that any operation is allowed.
    let input_bytes = mask.shape.elements() * (1 + values.map_or(0, |values| values.element_bytes));
    let allowed_bytes = input_bytes / 50 + 16 * mask.shape.rows();
    let counted = Counted::new(gpu, mask, allowed_bytes / 2)?;
    let kept = allocate::<T, L>(counted.offsets.clone())?;
    // SAFETY: the caller's promise, and `kept` is new and has room for all that was counted.
    unsafe { counted.compact(gpu, mask, values, kept.placement())? };
    Ok(kept)
}

/// All that is known of a result before it is written.
struct Counted {
    marks: Buffer,
    before_groups: Buffer,
    before_tiles: Buffer,
    /// Not to be read until `compact` has written them.
    offsets: Offsets,
}

impl Counted {
    /// Waits.
    fn new(gpu: &Gpu, mask: &Rows, most_mark_bytes: usize) -> Result<Self> {
        let (device, shape, tiles) = (&mask.device, mask.shape.planned(gpu)?, mask.shape.tiles());
        Offsets::check_rows(mask.shape.rows())?;
        let marks = Buffer::new::<u8>(device, most_mark_bytes.min(tiles * RawMarks::TILE_BYTES))?;
        let tallies = Buffer::new::<Tally>(device, tiles)?;
        let (kernel, grid) = (kernels::mask::tally_tiles, Grid::covering(tiles * WARP, THREADS));
        let arguments = (shape, mask.raw(), RawMarks::of(&marks), tallies.address());
        // SAFETY: the kernel takes `(Shape, Rows, Marks, Tally*)`, and writes a tally per tile.
        unsafe { gpu.launch(kernel, grid, arguments)? };
        let (before_tiles, groups) = add_tallies(gpu, &tallies, WIDE_THREADS)?;
        let (before_groups, total) = add_tallies(gpu, &groups, tiles)?;
        let bounds = Buffer::new::<u64>(device, mask.shape.rows() + 1)?;
        let Tally { kept, longest, .. } = total.read(0, 1)?[0];
        // SAFETY: `compact` writes offsets that match this tally before anything reads them.
        let offsets = unsafe { Offsets::unchecked(bounds, kept, longest) };
        Ok(Self { marks, before_groups, before_tiles, offsets })
    }

    /// # Safety
    /// As for [`keep`], with the mask that was counted. `out` is a pool for all that it keeps.
    unsafe fn compact(
        &self,
        gpu: &Gpu,
        mask: &Rows,
        values: Option<&Rows>,
        out: &Rows,
    ) -> Result<()> {
        let (compaction, grid) = (self.compaction(gpu, mask)?, tile_grid(&mask.shape));
        let pool = out.contiguous().expect("a pool has no gaps");
        let Some(values) = values else {
            // SAFETY: the kernel takes `(Compaction, u64*)`, and the rest is the caller's promise.
            return unsafe { gpu.launch(kernels::mask::keep_positions, grid, (compaction, pool)) };
        };
        // SAFETY: likewise.
        unsafe { keep_values(gpu, compaction, values, pool) }
    }

    fn compaction(&self, gpu: &Gpu, mask: &Rows) -> Result<RawCompaction> {
        Ok(RawCompaction {
            shape: mask.shape.planned(gpu)?,
            mask: mask.raw(),
            marks: RawMarks::of(&self.marks),
            before_groups: self.before_groups.address(),
            before_tiles: self.before_tiles.address(),
            offsets: self.offsets.bounds().address(),
        })
    }
}

/// A mask at a bit an element, with all that it takes to filter by it again.
pub struct Marked {
    counted: Counted,
    /// It writes no offsets, and has all of its marks, so it never reads its mask.
    compaction: RawCompaction,
    /// That which `compaction` describes.
    _shape: Shape,
}

impl Marked {
    /// Waits.
    pub fn new(gpu: &Gpu, mask: &RaggedRef<u8>) -> Result<Self> {
        let counted = Counted::new(gpu, mask.placement(), usize::MAX)?;
        let compaction = counted.compaction(gpu, mask.placement())?;
        // SAFETY: the kernel takes a `Compaction`, and writes the offsets that were counted.
        unsafe { gpu.launch(kernels::mask::keep_offsets, tile_grid(mask.shape()), (compaction,))? };
        let compaction = RawCompaction { mask: RawRows::zeroed(), offsets: 0, ..compaction };
        Ok(Self { counted, compaction, _shape: mask.shape().clone() })
    }

    pub fn offsets(&self) -> &Offsets {
        &self.counted.offsets
    }

    /// # Safety
    /// The values have the mask's row lengths, on its device.
    pub unsafe fn keep<T: Element>(
        &self,
        gpu: &Gpu,
        values: &RaggedRef<T>,
    ) -> Result<RaggedDeviceArray<T>> {
        let kept: RaggedDeviceArray<T> = allocate(self.offsets().clone())?;
        // SAFETY: the caller's promise, and `kept` is new and has room for all that was counted.
        unsafe { keep_values(gpu, self.compaction, values.placement(), kept.values().address())? };
        Ok(kept)
    }
}

/// # Safety
/// The values have the compaction's row lengths, and the pool has room for those that it keeps.
unsafe fn keep_values(
    gpu: &Gpu,
    compaction: RawCompaction,
    values: &Rows,
    pool: Address,
) -> Result<()> {
    let (kernel, words) = kernels::filter::keep_values.with_words(values.element_bytes);
    // SAFETY: the kernel takes `(Compaction, Word*, Rows, u64)`, and the rest is the caller's promise.
    unsafe { gpu.launch(kernel, tile_grid(&values.shape), (compaction, pool, values.raw(), words)) }
}

/// For groups of `each` tallies: the elements that precede each tally in its group, and the totals.
fn add_tallies(gpu: &Gpu, tallies: &Buffer, each: usize) -> Result<(Buffer, Buffer)> {
    let count = tallies.bytes() / size_of::<Tally>();
    let grid = Grid { blocks: count.div_ceil(each), threads: WIDE_THREADS };
    let before = Buffer::new::<u64>(tallies.device(), count)?;
    let totals = Buffer::new::<Tally>(tallies.device(), grid.blocks)?;
    let arguments = (tallies.address(), count, each, before.address(), totals.address());
    // SAFETY: the kernel takes these arguments, and writes a number per tally and a total per block.
    unsafe { gpu.launch(kernels::mask::add_tallies, grid, arguments)? };
    Ok((before, totals))
}
