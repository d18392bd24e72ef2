//! What users' own kernels can expect: `cargo bench --features nvrtc --bench custom`. Needs a GPU.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cust::context::{CurrentContext, ResourceLimit};
use rayon::prelude::*;
use serrate::custom::{Arena, Grid, GrowableRows, Module};
use serrate::layouts::{Bench, Dataset, Shape, Storage};
use serrate::{Device, DevicePtr, DeviceVector, RaggedDeviceArray};

const ELEMENTS: usize = 1 << 27;
const RUNS: usize = 7;

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    device.synchronize()?;
    CurrentContext::set_resource_limit(ResourceLimit::MallocHeapSize, 256 << 20)?;
    let module = Module::compile(&device, include_str!("custom.cu"))?;
    println!("{}, medians of {RUNS} runs", device.name());
    allocations(&device, &module)?;
    pushes(&device, &module)?;
    building(&device)?;
    Shape::STANDARD.iter().try_for_each(|&shape| balanced_loop(&device, &module, shape))
}

/// In microseconds, after a warm-up.
fn median(mut run: impl FnMut() -> Result<Duration>) -> Result<f64> {
    let mut times = (0..=RUNS).map(|_| run()).collect::<Result<Vec<_>>>()?.split_off(1);
    times.sort();
    Ok(times[RUNS / 2].as_secs_f64() * 1e6)
}

fn allocations(device: &Device, module: &Module) -> Result<()> {
    const COUNT: usize = 1 << 17;
    const FLOATS: usize = 30;
    let [from_arena, from_heap, back_to_heap] =
        ["from_arena", "from_heap", "back_to_heap"].map(|name| module.kernel(name));
    let (from_arena, from_heap, back_to_heap) = (from_arena?, from_heap?, back_to_heap?);
    let (grid, counts) = (Grid::covering(COUNT), DeviceVector::full(device, COUNT, FLOATS as u32)?);
    let mut blocks = DeviceVector::<DevicePtr<f32>>::zeros(device, COUNT)?;
    let expect_apart = |blocks: Vec<DevicePtr<f32>>| {
        let mut starts: Vec<u64> = blocks.into_iter().map(DevicePtr::address).collect();
        starts.sort_unstable();
        let apart = starts.windows(2).all(|pair| pair[1] - pair[0] >= 4 * FLOATS as u64);
        ensure!(starts[0] != 0 && apart, "some allocations failed or overlap");
        Ok(())
    };

    let mut arena = Arena::<f32>::new(device, COUNT * FLOATS)?;
    let ours = median(|| {
        arena.reset()?;
        // SAFETY: the parameters match, and there is a count for each block.
        let run = || unsafe { from_arena.launch(grid, (&mut arena, &counts, &mut blocks)) };
        let time = device.time(run)?.1;
        expect_apart(blocks.to_vec()?).map(|()| time)
    })?;
    let heap = median(|| {
        // SAFETY: likewise.
        let time = device.time(|| unsafe { from_heap.launch(grid, (&counts, &mut blocks)) })?.1;
        expect_apart(blocks.to_vec()?)?;
        // SAFETY: each block came from `malloc`.
        unsafe { back_to_heap.launch(grid, (&mut blocks,))? };
        Ok(time)
    })?;
    println!("2^17 allocations: arena {ours:.1} µs, malloc {heap:.0} µs, {:.0} times", heap / ours);
    Ok(())
}

fn scramble(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x7FEB_352D);
    let x = (x ^ x >> 15).wrapping_mul(0x846C_A68B);
    x ^ x >> 16
}

fn pushes(device: &Device, module: &Module) -> Result<()> {
    const ROWS: usize = 1 << 20;
    const PUSHES: usize = 16 * ROWS;
    let push = module.kernel("push_at_random")?;
    let mut rows = GrowableRows::<u32>::uniform(device, ROWS, 64)?;
    let time = median(|| {
        rows.reset()?;
        // SAFETY: the parameters match, and the number of rows is a power of two.
        Ok(device.time(|| unsafe { push.launch(Grid::covering(PUSHES), (&mut rows, PUSHES)) })?.1)
    })?;

    let mut sums = vec![0; ROWS];
    (0..PUSHES as u32).for_each(|i| sums[scramble(i) as usize % ROWS] += u64::from(i));
    ensure!(rows.view()?.row_sum()?.to_vec()? == sums, "the rows hold other values");
    println!(
        "2^24 pushes to 2^20 rows: {time:.0} µs, {:.1} billion a second",
        PUSHES as f64 / time / 1e3
    );
    Ok(())
}

/// From values on the host to a table of pointers on the GPU, by the host's clock.
fn building(device: &Device) -> Result<()> {
    const ROWS: usize = 100_000;
    let drawn = Dataset::generate(Shape::Short, 48 * ROWS)?;
    let offsets = &drawn.offsets()[..=ROWS];
    let values = &drawn.values()[..offsets[ROWS]];
    let ours = median(|| {
        let start = Instant::now();
        let array = RaggedDeviceArray::from_offsets(device, values, offsets)?;
        array.row_table()?;
        device.synchronize()?;
        let time = start.elapsed();
        ensure!(array.to_vec()? == values, "the array holds other values");
        Ok(time)
    })?;
    let data = Dataset::new("short", values.to_vec(), offsets.to_vec())?;
    let each = Bench::new(device, &data)?.store(Storage::PerRow)??.footprint().build_time;
    let each = each.as_secs_f64() * 1e6;
    println!(
        "100,000 rows: a pool {ours:.0} µs, row by row {each:.0} µs, {:.0} times",
        each / ours
    );
    Ok(())
}

fn balanced_loop(device: &Device, module: &Module, shape: Shape) -> Result<()> {
    let (shift, data) = (module.kernel("shift")?, Dataset::generate(shape, ELEMENTS)?);
    let original = RaggedDeviceArray::from_offsets(device, data.values(), data.offsets())?;
    let mut array = original.to_array()?;
    let copy = median(|| Ok(device.time(|| array.assign(&original))?.1))?;
    let time = median(|| {
        array.assign(&original)?;
        // SAFETY: the parameter matches.
        Ok(device.time(|| unsafe { shift.launch(Grid::balanced(&array), (&mut array,)) })?.1)
    })?;

    let found = array.to_vec()?;
    let right = data.offsets().par_windows(2).enumerate().all(|(row, bounds)| {
        let shifted = |i: usize| data.values()[i] + ((row + i - bounds[0]) % 4) as f32;
        (bounds[0]..bounds[1]).all(|i| found[i] == shifted(i))
    });
    ensure!(right, "the loop gave a wrong result on {shape}");
    let floor = copy * (1.0 + data.rows() as f64 / (2 * ELEMENTS) as f64);
    println!(
        "the balanced loop on {shape:8}: {time:.0} µs, {:.0}% of the limit",
        100.0 * floor / time
    );
    Ok(())
}
