//! Looks for cliffs: the main operations over row lengths, sizes and placements.
//!
//! ```sh
//! cargo bench --features cuda --bench sweep [-- LOG2_ELEMENTS] > sweep.csv
//! python3 benches/peers/chart.py sweep sweep.csv sweep.svg
//! ```
//!
//! A point that is a quarter slower than both of its neighbours is named on standard error.

mod timing;

use std::collections::BTreeMap;
use std::env;

use anyhow::{Result, ensure};
use serrate::*;

use self::timing::median_microseconds;

/// Lengths at which some kernel changes its ways: see `kernels/common/tuning.cuh`.
const THRESHOLDS: [usize; 15] =
    [8, 16, 20, 24, 32, 64, 128, 384, 512, 3072, 4096, 8192, 16_384, 32_768, 131_072];

fn main() -> Result<()> {
    let size = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let power: u32 = size.map_or(Ok(27), |text| text.parse())?;
    ensure!((10..=27).contains(&power), "the size must be from 2^10 to 2^27");
    let (device, usual) = (Device::best()?, 1 << power);
    let values = random_values(&device, 8 * usual + 1)?;
    let mut sweep = Sweep::default();
    println!("sweep,point,op,elements_per_ns");

    let powers = (0..=power - 3).map(|power| 1 << power);
    let mut lengths: Vec<_> =
        powers.chain(THRESHOLDS.iter().flat_map(|at| [at - 1, at + 1])).collect();
    lengths.sort();
    for length in lengths.into_iter().filter(|&length| length <= usual) {
        let rows = usual / length;
        let lengths = DeviceVector::full(&device, rows, length)?;
        sweep.measure("length", length, &values.slice(..rows * length)?.with_lengths(&lengths)?)?;
    }
    for power in 10..=power + 3 {
        let offsets = random_offsets(&device, 1 << power)?;
        sweep.measure("size", 1 << power, &values.slice(..1 << power)?.with_lengths(&offsets)?)?;
    }

    let offsets = random_offsets(&device, usual)?;
    let (aligned, late) = (values.slice(..usual)?, values.slice(1..=usual)?);
    let rows = aligned.with_lengths(&offsets)?;
    let by_length = rows.row_lengths()?.row_sort(Order::Ascending)?;
    sweep.measure("placement", "aligned", &rows)?;
    sweep.measure("placement", "one late", &late.with_lengths(&offsets)?)?;
    sweep.measure("placement", "sorted by length", &aligned.with_lengths(&by_length)?)?;
    sweep.name_cliffs();
    Ok(())
}

/// Whole numbers below 100. A block of them repeats.
fn random_values(device: &Device, len: usize) -> Result<DeviceVector<f32>> {
    const BLOCK: usize = 1_000_003;
    let mut random = fastrand::Rng::with_seed(1);
    let block: Vec<f32> = (0..BLOCK).map(|_| random.u8(..100).into()).collect();
    let block = DeviceVector::from_slice(device, &block)?;
    Ok(DeviceVector::concat(device, &vec![&*block; len.div_ceil(BLOCK)])?)
}

/// Rows of up to 64, which come to exactly `elements`.
fn random_offsets(device: &Device, elements: usize) -> Result<Offsets> {
    let mut random = fastrand::Rng::with_seed(2);
    let next = |&at: &usize| (at < elements).then(|| elements.min(at + random.usize(..=64)));
    Ok(Offsets::new(device, &std::iter::successors(Some(0), next).collect::<Vec<_>>())?)
}

/// The points of each sweep and operation, in order.
#[derive(Default)]
struct Sweep(BTreeMap<(&'static str, &'static str), Vec<(String, f64)>>);

impl Sweep {
    /// Times each call, and checks the end of its result against the last row's on the CPU.
    fn measure(
        &mut self,
        sweep: &'static str,
        point: impl ToString,
        rows: &RaggedRef<f32>,
    ) -> Result<()> {
        macro_rules! each {
            ($($op:literal $call:expr;)*) => {$({
                let call: fn(&RaggedRef<f32>) -> serrate::Result<_> = $call;
                let time = median_microseconds(rows.device(), || call(rows))?;
                let last_row = rows.slice_rows(rows.rows() - 1..)?.to_device(&Device::cpu())?;
                let (found, expected) = (call(rows)?.flatten()?, call(&last_row)?.flatten()?);
                ensure!(ends_alike(&found, &expected)?, "{} is wrong at {sweep} {}", $op, point.to_string());
                self.record(sweep, $op, point.to_string(), rows.elements() as f64 / time / 1e3);
            })*};
        }
        each! {
            "sum" |x| x.row_sum();
            "max" |x| x.row_max();
            "var" |x| x.row_var(0);
            "scan" |x| x.row_cumsum();
            "softmax" |x| x.row_softmax();
            "sort" |x| x.row_sort(Order::Ascending);
            "topk" |x| Ok(x.row_top_k(8)?.0);
        }
        Ok(())
    }

    fn record(&mut self, sweep: &'static str, op: &'static str, point: String, rate: f64) {
        println!("{sweep},{point},{op},{rate:.2}");
        self.0.entry((sweep, op)).or_default().push((point, rate));
    }

    fn name_cliffs(&self) {
        for ((sweep, op), points) in &self.0 {
            for [(_, before), (point, rate), (_, after)] in points.array_windows() {
                if *rate < 0.75 * before.min(*after) {
                    eprintln!(
                        "{op} at {sweep} {point}: {rate:.1}, between {before:.1} and {after:.1}"
                    );
                }
            }
        }
    }
}

fn ends_alike(found: &VectorRef<f32>, expected: &VectorRef<f32>) -> Result<bool> {
    let end = found.slice(found.len() - expected.len()..)?.to_ndarray()?;
    let expected = expected.to_ndarray()?;
    Ok(approx::relative_eq!(end, expected, epsilon = 1e-6, max_relative = 1e-2))
}
