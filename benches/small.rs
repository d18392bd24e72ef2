//! What a call costs beyond its work: the first one, a small one, and a pipeline of them as a graph.
//!
//! ```sh
//! CUDA_CACHE_DISABLE=1 cargo bench --features cuda --bench small
//! ```

mod timing;

use std::time::Instant;

use anyhow::{Result, ensure};
use serrate::{Device, DeviceVector, Graph, Offsets, RaggedDeviceArray, RaggedRef, VectorRef};

use self::timing::median_microseconds;

const RUNS: u32 = 2000;

/// Each row's entropy, after a softmax of its standardised scores.
fn entropy(scores: &RaggedRef<f32>, out: &mut VectorRef<f32>) -> serrate::Result<()> {
    let shares = scores.row_standardize()?.row_softmax()?;
    out.assign(&shares.ln()?.neg()?.row_dot(&shares)?)
}

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    println!("On {}", device.name());
    first_sum(&device)?;
    small_sums(&device)?;
    [4, 32, 256, 8192].into_iter().try_for_each(|mean| new_offsets(&device, mean))?;
    graphs(&device)
}

fn first_sum(device: &Device) -> Result<()> {
    let start = Instant::now();
    let rows = RaggedDeviceArray::from_lengths(device, &[1f32, 2.0, 3.0], &[2, 1])?;
    ensure!(rows.row_sum()?.to_vec()? == [3.0, 3.0], "the first sum is wrong");
    println!("From a ready context to the first sum: {:.0?}", start.elapsed());
    Ok(())
}

/// The median of 15 rounds. A round's calls are few enough for the driver's queue, so the host never waits for the GPU.
fn small_sums(device: &Device) -> Result<()> {
    const CALLS: u32 = 200;
    let ones = RaggedDeviceArray::full(device, &[25; 400], 1f32)?;
    ensure!(ones.row_sum()?.to_vec()? == [25.0; 400], "a small sum is wrong");
    let round = |_| {
        device.synchronize()?;
        let start = Instant::now();
        (0..CALLS).try_for_each(|_| ones.row_sum().map(drop))?;
        Ok(start.elapsed() / CALLS)
    };
    let mut times = (0..15).map(round).collect::<Result<Vec<_>>>()?;
    times.sort();
    println!("A warm sum of 10,000 elements: {:.1?} of host time", times[times.len() / 2]);
    Ok(())
}

fn new_offsets(device: &Device, mean_length: usize) -> Result<()> {
    let (mut random, mut end) = (fastrand::Rng::with_seed(1), 0);
    let mut next = || {
        let step = random.u32(..=2 * mean_length as u32);
        end += step;
        end - step
    };
    let bounds: Vec<u32> = (0..=(1 << 27) / mean_length).map(|_| next()).collect();
    let bounds = DeviceVector::from_slice(device, &bounds)?;
    let ones = RaggedDeviceArray::full(device, &Offsets::new(device, &bounds)?, 1f32)?;
    let afresh = || ones.values().with_lengths(&Offsets::new(device, &bounds)?)?.row_sum();
    ensure!(afresh()? == ones.row_lengths()?.cast()?, "a sum over new offsets is wrong");
    let (first, warm) =
        (median_microseconds(device, afresh)?, median_microseconds(device, || ones.row_sum())?);
    println!(
        "Rows of about {mean_length}: offsets, plan and sum {first:.0} µs, a warm sum {warm:.0}"
    );
    Ok(())
}

fn graphs(device: &Device) -> Result<()> {
    println!("Microseconds of wall time for a pipeline, the mean of {RUNS}");
    println!("{:>10}{:>9}{:>9}{:>7}", "elements", "plain", "graph", "ratio");
    let mut random = fastrand::Rng::with_seed(1);
    for rows in [30, 300, 3000, 30_000] {
        let lengths: Vec<_> = (0..rows).map(|_| random.usize(16..=48)).collect();
        let values: Vec<_> = (0..lengths.iter().sum()).map(|_| random.f32()).collect();
        let scores = RaggedDeviceArray::from_lengths(device, &values, &lengths)?;
        let mut expected = DeviceVector::zeros(device, rows)?;
        let plain = microseconds(device, || entropy(&scores, &mut expected))?;

        let mut found = DeviceVector::zeros(device, rows)?;
        let arrays = (scores.view(), found.view_mut());
        let mut graph =
            Graph::capture(device, arrays, |(scores, mut out)| entropy(&scores, &mut out))?;
        graph.arrays().1.fill(0.0)?;
        let replayed = microseconds(device, || graph.replay())?;
        ensure!(graph.arrays().1.to_vec()? == expected.to_vec()?, "the replay is wrong");
        println!("{:>10}{plain:>9.1}{replayed:>9.1}{:>7.1}", values.len(), plain / replayed);
    }
    Ok(())
}

fn microseconds(device: &Device, mut run: impl FnMut() -> serrate::Result<()>) -> Result<f64> {
    run()?;
    device.synchronize()?;
    let start = Instant::now();
    (0..RUNS).try_for_each(|_| run())?;
    device.synchronize()?;
    Ok((start.elapsed() / RUNS).as_secs_f64() * 1e6)
}
