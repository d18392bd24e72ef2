//! Grouping on a GPU: a radix sort of only the bits that keys can have. The launches of
//! `kernels/group/group.cu` and `kernels/group/radix.cu`.

use bytemuck::{Pod, Zeroable};

use crate::device::tuning::{GROUP_DIGIT_BITS, THREADS, TILE};
use crate::device::{Address, Buffer, Gpu, Grid, kernels, twin};
use crate::rows::{FirstBad, IndexType, Integers, RawIntegers, Shape};
use crate::{Error, Offsets, Result, VectorRef};

twin! {
    "group/radix.cuh", "RadixPass";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct RadixPass {
        keys: RawIntegers,
        count: usize,
        section_tiles: u32,
        sections: u32,
        of_sections: Address,
        before_tiles: Address,
        shift: u32,
        bits: u32,
    }
}

/// Values of 1, 2, 4 or 8 bytes in the order of their keys, and the bounds of the groups. With no
/// `values`, each key's is its number. `groups` is at most [`Offsets::MAX_ROWS`]. Waits twice.
///
/// # Safety
/// `values` starts a value for each key, on the keys' GPU.
pub unsafe fn group(
    gpu: &Gpu,
    keys: &Integers,
    groups: usize,
    values: Option<Address>,
    value_bytes: usize,
) -> Result<(Buffer, Offsets)> {
    let (device, count) = (keys.device(), keys.len());
    // A section's counts have 32 bits, and no GPU has room for 2^32 keys to each.
    let tiles = count.div_ceil(TILE);
    let section_tiles = tiles.div_ceil(SECTIONS).max(1);
    let sections = tiles.div_ceil(section_tiles);
    let of_sections = Buffer::new::<u64>(device, THREADS * (sections + 1))?;
    let before_tiles = Buffer::new::<u32>(device, THREADS * tiles)?;
    let first_bad = FirstBad::new(device)?;

    let key_bits = groups.next_power_of_two().ilog2() as usize;
    let passes = key_bits.div_ceil(GROUP_DIGIT_BITS).max(1);
    let mut sorted: Option<[Buffer; 2]> = None;
    for number in 0..passes {
        let [shift, end] =
            [number, number + 1].map(|number| (number * key_bits).div_ceil(passes) as u32);
        let (from, values) = match &sorted {
            // SAFETY: the last pass wrote that many.
            Some([keys, values]) => (
                unsafe { Integers::at(device, keys.address(), count, IndexType::of::<u32>()) }
                    .raw(),
                values.address(),
            ),
            None => (keys.raw(), values.unwrap_or(0)),
        };
        let pass = RadixPass {
            keys: from,
            count,
            section_tiles: section_tiles as u32,
            sections: sections as u32,
            of_sections: of_sections.address(),
            before_tiles: before_tiles.address(),
            shift,
            bits: end - shift,
        };
        let to =
            [Buffer::new::<u32>(device, count)?, Buffer::new::<u8>(device, count * value_bytes)?];
        let scatter = kernels::radix::scatter_by_digit.of_size(value_bytes);
        // SAFETY: the kernels take these arguments. Any key has a digit, and the counts of those give
        // each its own place.
        unsafe {
            gpu.launch(
                kernels::group::count_digits,
                Grid::of(sections),
                (pass, groups, first_bad.address()),
            )?;
            gpu.launch(kernels::group::add_up_digits, Grid::of(THREADS), (pass,))?;
            gpu.launch(scatter, Grid::of(tiles), (pass, values, to[0].address(), to[1].address()))?;
        }
        if let Some(entry) = (number == 0).then(|| first_bad.read()).transpose()?.flatten() {
            return Err(Error::IndexOutOfRange { entry, index: keys.fetch(entry)?, len: groups });
        }
        sorted = Some(to);
    }
    let [keys, values] = sorted.expect("there is always a pass");
    // SAFETY: they are sorted, and below `groups`.
    Ok((values, unsafe { bounds(gpu, &keys, count, groups)? }))
}

/// Enough for a last wave that is partly empty to cost little.
const SECTIONS: usize = 4096;

/// # Safety
/// `keys` holds `count` ascending `u32`s below `groups`.
unsafe fn bounds(gpu: &Gpu, keys: &Buffer, count: usize, groups: usize) -> Result<Offsets> {
    let (bounds, blocks) =
        (Buffer::new::<u64>(keys.device(), groups + 1)?, groups.div_ceil(THREADS));
    let (keys, to) = (keys.address(), bounds.address());
    // SAFETY: the kernels take these arguments, and each bound counts the keys below a group's.
    unsafe {
        gpu.launch(
            kernels::group::bound_blocks,
            Grid::covering(blocks.max(1), THREADS),
            (keys, count, groups, to),
        )?;
        gpu.launch(kernels::group::bound_groups, Grid::of(blocks), (keys, groups, to))?;
        Offsets::adopt(bounds)
    }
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
