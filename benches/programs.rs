//! Row programs on rows of every shape, as a share of the memory's limit, and pairs in a long row.
//!
//! `cargo bench --features cuda --bench programs`

mod timing;

use anyhow::Result;
use serrate::layouts::{Dataset, Shape};
use serrate::*;

use self::timing::median_microseconds;

fn main() -> Result<()> {
    let device = Device::best()?;
    let elements = if device.is_cuda() { 1 << 27 } else { 1 << 22 };
    println!(
        "On {}, in µs\n{:9}{:>17}{:>21}",
        device.name(),
        "",
        "filter, map, sum",
        "(x - mean) / spread"
    );
    for &shape in Shape::STANDARD {
        let data = Dataset::generate(shape, elements)?;
        let x = RaggedDeviceArray::from_offsets(&device, data.values(), data.offsets())?;
        let y = x.row_reverse()?;
        let read = median_microseconds(&device, || x.values().row_sum())?;
        let copy = median_microseconds(&device, || x.values().to_array())?;
        let sums = median_microseconds(&device, || {
            let p = Program::new(&device);
            p.eval(p.zip((&x, &y)).filter(|(_, y)| y.greater(0.0)).map(|(x, y)| x * y).sum())
        })?;
        let scaled = median_microseconds(&device, || {
            let p = Program::new(&device);
            let values = p.zip(&x);
            let (mean, spread) =
                (values.mean(), values.max().unwrap_or(0.0) - values.min().unwrap_or(0.0));
            p.eval(values.map(|x| (x - mean) / spread))
        })?;
        // The floor counts each input and output once, and 4 bytes a row for offsets.
        let rows = x.rows() as f64 / x.elements() as f64;
        let [of_sums, of_scaled] =
            [read * (2.0 + 2.0 * rows) / sums, copy * (1.0 + rows / 2.0) / scaled];
        println!(
            "{shape:9}{sums:10.0} ({:3.0}%){scaled:14.0} ({:3.0}%)",
            100.0 * of_sums.min(1.0),
            100.0 * of_scaled.min(1.0)
        );
    }

    let short: Vec<usize> = (0..elements >> 8).map(|row| 16 + row * 7 % 33).collect();
    for (name, lengths) in
        [("short rows", short.clone()), ("and one of 30,000", [&short[..], &[30_000]].concat())]
    {
        let count = lengths.iter().sum::<usize>();
        let values = DeviceVector::arange(&device, 0..count as u32)?.rem(1000)?.cast::<f32>()?;
        let x = values.with_lengths(&lengths)?;
        let time = median_microseconds(&device, || {
            let p = Program::new(&device);
            p.eval(p.zip(&x).pairs().filter(|(a, b)| (a - b).abs().less(10.0)).count())
        })?;
        let pairs: usize = lengths.iter().map(|length| length * (length - 1) / 2).sum();
        println!("Pairs in {name}: {time:.0} µs, or {:.0} a nanosecond", pairs as f64 / time / 1e3);
    }
    Ok(())
}
