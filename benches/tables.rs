//! A cut on five columns of a table, on rows of every shape, as a share of the memory's limit.
//!
//! `cargo bench --features cuda --bench tables`

mod timing;

use anyhow::Result;
use serrate::layouts::{Dataset, Shape};
use serrate::*;

use self::timing::median_microseconds;

const COLUMNS: usize = 5;

fn main() -> Result<()> {
    let device = Device::best()?;
    let elements = if device.is_cuda() { 1 << 27 } else { 1 << 22 };
    println!(
        "On {}, in µs: a selection of half the elements, and {COLUMNS} columns",
        device.name()
    );
    for &shape in Shape::STANDARD {
        let data = Dataset::generate(shape, elements)?;
        let x = RaggedDeviceArray::from_offsets(&device, data.values(), data.offsets())?;
        let mut table = Table::new(&device);
        (0..COLUMNS)
            .try_for_each(|number| table.insert(&format!("jets.{number}"), x.to_array()?))?;
        let p = Program::new(&device);
        let mask =
            p.eval(p.zip(&x).enumerate().map(|(at, _)| p.random_at::<f32>(1, at).less(0.5)))?;

        let cut = || table.select_within(&["jets"], &Selection::filter(&mask)?);
        let kept = cut()?.ragged::<f32>("jets.4")?.to_array()?;
        anyhow::ensure!(kept == x.filter(&mask)?, "the cut is wrong on {shape}");
        let (time, copy) = (
            median_microseconds(&device, cut)?,
            median_microseconds(&device, || x.values().to_array())?,
        );
        // The floor counts each input and output once, and 4 bytes a row for each of the two offsets.
        let bytes = x.elements() + 4 * COLUMNS * (x.elements() + kept.elements()) + 8 * x.rows();
        let floor = copy * bytes as f64 / (8 * x.elements()) as f64;
        println!("{shape:9}{time:8.0} ({:3.0}%)", 100.0 * (floor / time).min(1.0));
    }
    Ok(())
}
