//! The launches of `kernels/order/sort.cu`.
//!
//! Merging needs spare room as large as what it sorts. Where that would be too much, the tiles are
//! sorted in several ranges: each takes half of those that are left, with the other half as its
//! room.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::counting::{count_long_rows, sort_by_counting, suits_counting};
use super::{Codec, Packed, levels};
use crate::Result;
use crate::device::tuning::{MERGE_WAYS, THREADS, TILE};
use crate::device::{Address, Buffer, Gpu, Grid, kernels, twin};
use crate::ops::board::Board;
use crate::ops::scratch::allowance;
use crate::rows::{RawRows, Rows};

twin! {
    "order/sorting.cuh", "TileRange<u32>";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct TileRange {
        out: RawRows,
        spare: Address,
        first_tile: u32,
        tiles: u32,
    }
}

/// The size of `Partition` in `kernels/order/merge.cuh`.
type Partition = [u64; 2 + MERGE_WAYS];

/// `out` is like `rows`. Takes as much again in spare room.
pub unsafe fn sort(gpu: &Gpu, rows: &Rows, codec: Codec, out: &Rows) -> Result<()> {
    if suits_counting(rows) {
        // SAFETY: the caller's promise, and these are bytes.
        return unsafe { sort_by_counting(gpu, rows, codec, out) };
    }
    if rows.element_bytes == 1 && rows.shape.longest() > TILE {
        // Counting takes the place of merging. With no spare room, the kernel skips those rows.
        let (planned, tiles) = (rows.shape.planned(gpu)?, rows.shape.tiles());
        let all = TileRange { out: out.raw(), spare: 0, first_tile: 0, tiles: tiles as u32 };
        let kernel = kernels::sort::sort_runs.of_size(1);
        // SAFETY: the caller's promise, and these are bytes.
        return unsafe {
            gpu.launch(kernel, Grid::of(tiles), (planned, rows.raw(), all, codec))?;
            count_long_rows(gpu, rows, codec, out)
        };
    }
    // SAFETY: the caller's promise, and with no limit there is one range.
    unsafe { sort_within(gpu, rows, codec, out, usize::MAX, |_| Ok(())) }
}

/// Takes little more memory than it gives.
pub fn sorted_copy(gpu: &Gpu, rows: &Rows, codec: Codec) -> Result<Packed> {
    let copy = Packed::like(rows, rows.element_bytes)?;
    // SAFETY: the copy is new, and packed.
    unsafe { sort_within(gpu, rows, codec, &copy.rows, spare_allowance(rows), |_| Ok(()))? };
    Ok(copy)
}

/// The bytes of spare room that leave enough of the allowance for partitions and cuts.
pub fn spare_allowance(keys: &Rows) -> usize {
    allowance(keys.shape.elements() * keys.element_bytes) / 4 * 3
}

/// Allocates at most `spare_bytes` of spare room, which must hold four tiles. If that is less than
/// `out` takes, its rows must be packed. It may be `rows`, if `fill` writes each range of tiles that
/// it is called with.
pub unsafe fn sort_within(
    gpu: &Gpu,
    rows: &Rows,
    codec: Codec,
    out: &Rows,
    spare_bytes: usize,
    fill: impl Fn(Range<usize>) -> Result<()>,
) -> Result<()> {
    let Rows { shape, element_bytes, .. } = rows;
    if shape.elements() == 0 {
        return Ok(());
    }
    let spare_elements =
        if shape.longest() > TILE { spare_bytes / element_bytes } else { usize::MAX };
    ranges(shape.elements(), spare_elements).try_for_each(|tiles| {
        fill(tiles.clone())?;
        // SAFETY: the caller's promise, and the ranges come in order.
        unsafe { sort_range(gpu, rows, codec, out, tiles) }
    })
}

/// The first element of any run that ends in this tile or later.
fn reach_back(tile: usize) -> usize {
    tile.saturating_sub(1) * TILE
}

/// Each but the last is followed by more whole tiles than it has. The last needs at most
/// `spare_elements`.
fn ranges(elements: usize, spare_elements: usize) -> impl Iterator<Item = Range<usize>> {
    debug_assert!(spare_elements >= 4 * TILE);
    let tiles = elements.div_ceil(TILE);
    let from = move |first: usize| {
        let fits = elements - reach_back(first) <= spare_elements;
        first..if fits { tiles } else { first + (tiles - first - 2) / 2 }
    };
    std::iter::successors(Some(from(0)), move |last| (last.end < tiles).then(|| from(last.end)))
}

/// `tiles` is one of the [`ranges`], and those before it are sorted.
unsafe fn sort_range(
    gpu: &Gpu,
    rows: &Rows,
    codec: Codec,
    out: &Rows,
    tiles: Range<usize>,
) -> Result<()> {
    let Rows { device, shape, element_bytes, .. } = rows;
    let (first, is_last) = (reach_back(tiles.start), tiles.end == shape.tiles());
    let if_merging = |count| if shape.longest() > TILE { count } else { 0 };
    let own_room = if is_last { if_merging(shape.elements() - first) } else { 0 };
    let own_room = Buffer::new::<u8>(device, own_room * element_bytes)?;
    let room = match is_last {
        true => own_room.address(),
        false => out.advance(out.contiguous().expect("the rows are packed"), tiles.end * TILE),
    };
    let range = TileRange {
        out: out.raw(),
        spare: room.wrapping_sub((first * element_bytes) as Address),
        first_tile: tiles.start as u32,
        tiles: tiles.len() as u32,
    };

    let partitions = Buffer::new::<Partition>(device, if_merging(tiles.len()))?;
    let longest = shape.longest().min(tiles.end * TILE - first);
    let (planned, grid) = (shape.planned(gpu)?, Grid::of(tiles.len()));
    let (size, partitions) = (*element_bytes, partitions.address());
    // SAFETY: the kernels take these arguments. If any row is longer than a run, the spare room holds
    // every element of the range's runs, and there is a partition for each tile.
    unsafe {
        gpu.launch(
            kernels::sort::sort_runs.of_size(size),
            grid,
            (planned, rows.raw(), range, codec),
        )?;
        for run in levels(TILE, MERGE_WAYS, longest) {
            let lanes = Grid::covering(tiles.len() * MERGE_WAYS, THREADS);
            gpu.launch(
                kernels::sort::find_partitions.of_size(size),
                lanes,
                (planned, range, codec, run, partitions),
            )?;
            gpu.launch(
                kernels::sort::merge_runs.of_size(size),
                grid,
                (planned, partitions, range, codec, run),
            )?;
        }
    }
    if tiles.start == 0 {
        return Ok(());
    }

    let count = shape.longest().div_ceil(TILE).min(tiles.end);
    let cuts = Buffer::new::<u64>(device, count + 1)?;
    let board = Board::new(device, count * size_of::<u32>())?;
    // SAFETY: the kernels take these arguments, and no row has more than `count` partitions so far.
    unsafe {
        let arguments = (planned, range, codec, cuts.address());
        gpu.launch(
            kernels::sort::cut_parts.of_size(size),
            Grid::covering(count + 1, THREADS),
            arguments,
        )?;
        let arguments = (planned, range, codec, cuts.address(), board.raw());
        gpu.launch(kernels::sort::merge_in_place.of_size(size), Grid::of(count), arguments)
    }
}

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use super::*;
    use crate::{Device, Number, Order, RaggedDeviceArray};

    /// Sorts with the least spare room, so that a few tiles make several ranges.
    fn check<T: Number + Ord>(lengths: &[usize], mut value: impl FnMut(usize) -> T) {
        let device = Device::cuda(0).unwrap();
        let mut rows: Vec<Vec<T>> =
            lengths.iter().map(|&length| (0..length).map(&mut value).collect()).collect();
        let array = RaggedDeviceArray::from_rows(&device, &rows).unwrap();
        let sorted = array.allocate_like::<T>().unwrap();
        assert!(ranges(array.elements(), 4 * TILE).count() > 2);
        let (gpu, codec) = (device.gpu().unwrap(), Codec::new::<T>(Order::Ascending));
        let (from, to, spare) = (array.placement(), sorted.placement(), 4 * TILE * size_of::<T>());
        // SAFETY: `sorted` is new, and packed.
        unsafe { sort_within(gpu, from, codec, to, spare, |_| Ok(())).unwrap() };
        rows.iter_mut().for_each(|row| row.sort_unstable());
        assert!(sorted.to_rows().unwrap() == rows, "{lengths:?}");
    }

    #[test]
    fn one_row_is_sorted_in_ranges() {
        let mut random = fastrand::Rng::with_seed(1);
        check(&[37 * TILE + 5], |_| random.u32(..));
        check(&[0, 1, 12 * TILE], |_| random.i64(..));
        check(&[TILE - 1, 12 * TILE + 1], |_| random.u8(..3));
        // The earlier part stays where it is, or all of it moves.
        check(&[12 * TILE], |i| i as u32);
        check(&[12 * TILE], |i| -(i as i32));
    }

    #[test]
    fn rows_may_start_and_end_anywhere_about_a_ranges_edge() {
        let mut random = fastrand::Rng::with_seed(2);
        // The ranges of 12 tiles start at tiles 5, 7, 8 and 9.
        for early in [0, 1, TILE - 1, TILE, TILE + 1] {
            for length in [1, TILE + 1, 2 * TILE + 2] {
                let lengths = [5 * TILE - early, 0, length, 0, 7 * TILE + early - length];
                check(&lengths, |_| random.u32(..));
            }
        }
        check(&[vec![TILE + 1], vec![37; 1200]].concat(), |_| random.u32(..));
    }
}
