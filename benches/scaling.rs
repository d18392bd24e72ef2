//! Whether cost grows with the job: every operation at one size and at ten times that, and on a GPU
//! the row sum past 2^32 elements.
//!
//! ```sh
//! cargo bench [--features cuda] --bench scaling
//! ```

#[path = "../tests/peak/mod.rs"]
mod peak;
mod timing;
#[path = "../tests/tour/mod.rs"]
#[allow(dead_code, reason = "the trials use the rest")]
mod tour;

use std::iter::zip;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use serrate::{Device, RaggedDeviceArray};

use self::timing::median_microseconds;
use self::tour::{Inputs, skewed_lengths};

fn main() -> Result<()> {
    let device = Device::best()?;
    let usual = 1 << 21;
    println!("Growth from {usual} elements to ten times that, on {}", device.name());
    println!("{:>10}{:>10}{:>7}{:>7}", "µs", "µs", "time", "memory");
    for (small, large) in zip(costs(&device, usual)?, costs(&device, 10 * usual)?) {
        let time = large.microseconds / small.microseconds;
        let memory = large.bytes as f64 / small.bytes as f64;
        let (before, after, name) = (small.microseconds, large.microseconds, small.name);
        println!("{before:>10.0}{after:>10.0}{time:>7.1}{memory:>7.1}  {name}");
    }
    if device.is_cuda() {
        println!("\nThe row sum's share of the limit, at 2^27 elements and past 2^32");
        [0..=8, 1..=512, 1 << 24..=1 << 24]
            .into_iter()
            .try_for_each(|lengths| past_32_bits(&device, lengths))?;
    }
    Ok(())
}

struct Cost {
    name: &'static str,
    microseconds: f64,
    /// The most that it held at once.
    bytes: usize,
}

fn costs(device: &Device, elements: usize) -> Result<Vec<Cost>> {
    let inputs = Inputs::new(device, &skewed_lengths(elements))?;
    let cost = |operation: &tour::Operation| {
        let microseconds = median_microseconds(device, &operation.run)?;
        let bytes = peak::extra_bytes(device, || drop((operation.run)()));
        Ok(Cost { name: operation.name, microseconds, bytes })
    };
    inputs.operations()?.iter().map(cost).collect()
}

fn past_32_bits(device: &Device, lengths: RangeInclusive<usize>) -> Result<()> {
    const COPIES: usize = 33;
    let mut random = fastrand::Rng::with_seed(1);
    let rows = (2 << 27) / (lengths.start() + lengths.end());
    let drawn: Vec<_> = (0..rows).map(|_| random.usize(lengths.clone())).collect();
    let values: Vec<_> = (0..drawn.iter().sum()).map(|_| f32::from(random.bool())).collect();
    let usual = RaggedDeviceArray::from_lengths(device, &values, &drawn)?;
    let huge = RaggedDeviceArray::concat(device, &[&*usual; COPIES])?;
    ensure!(huge.elements() > 1 << 32);
    let differing = huge.row_sum()?.slice((COPIES - 1) * rows..)?.not_equal(&usual.row_sum()?)?;
    ensure!(differing.row_any()?.get(0)? == 0, "the sums past 2^32 are wrong");

    // In the time of a flat sum, memory gives the values. A row adds its offset and its result.
    let share = |array: &RaggedDeviceArray<f32>| {
        let flat = median_microseconds(device, || array.values().row_sum())?;
        let floor = flat * (1.0 + 2.0 * array.rows() as f64 / array.elements() as f64);
        let share = 100.0 * floor / median_microseconds(device, || array.row_sum())?;
        anyhow::Ok(format!("{share:.0}% of {:.0} GB/s", 4e-3 * array.elements() as f64 / flat))
    };
    println!("rows of {lengths:?}: {}, and {}", share(&usual)?, share(&huge)?);
    Ok(())
}
