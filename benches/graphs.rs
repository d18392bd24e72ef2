//! A small pipeline as plain calls and as a graph, in wall time with the GPU kept busy.
//!
//! ```sh
//! cargo bench --features cuda --bench graphs
//! ```

use std::time::Instant;

use anyhow::{Result, ensure};
use serrate::{Device, DeviceVector, Graph, RaggedDeviceArray, RaggedRef, VectorRef};

const RUNS: u32 = 2000;

/// Each row's entropy, after a softmax of its standardised scores.
fn entropy(scores: &RaggedRef<f32>, out: &mut VectorRef<f32>) -> serrate::Result<()> {
    let shares = scores.row_standardize()?.row_softmax()?;
    out.assign(&shares.ln()?.neg()?.row_dot(&shares)?)
}

fn main() -> Result<()> {
    let device = Device::cuda(0)?;
    println!("Microseconds a run, the mean of {RUNS}, on {}", device.name());
    println!("{:>10}{:>9}{:>9}{:>7}", "elements", "plain", "graph", "ratio");
    let mut random = fastrand::Rng::with_seed(1);
    for rows in [30, 300, 3000, 30_000] {
        let lengths: Vec<_> = (0..rows).map(|_| random.usize(16..=48)).collect();
        let values: Vec<_> = (0..lengths.iter().sum()).map(|_| random.f32()).collect();
        let scores = RaggedDeviceArray::from_lengths(&device, &values, &lengths)?;
        let mut expected = DeviceVector::zeros(&device, rows)?;
        let plain = microseconds(&device, || entropy(&scores, &mut expected))?;

        let mut found = DeviceVector::zeros(&device, rows)?;
        let arrays = (scores.view(), found.view_mut());
        let mut graph =
            Graph::capture(&device, arrays, |(scores, mut out)| entropy(&scores, &mut out))?;
        graph.arrays().1.fill(0.0)?;
        let replayed = microseconds(&device, || graph.replay())?;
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
