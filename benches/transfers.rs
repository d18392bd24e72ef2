//! Copies and pipelines beside bare copies through cust. Every result is checked.
//!
//! ```sh
//! cargo bench --features cuda --bench transfers [-- MEBIBYTES]
//! ```

#[path = "../tests/peak/pool.rs"]
mod peak;

use std::ops::Range;
use std::time::Instant;
use std::{env, iter};

use anyhow::{Result, ensure};
use serrate::cust::context::CurrentContext;
use serrate::cust::memory::{CopyDestination, DeviceBuffer};
use serrate::cust::sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH as RESERVED;
use serrate::{BatchOutput, Device, DeviceVector, PinnedArray, Pipeline};

const MEBIBYTE: usize = 1 << 20;
/// How many times the budget a pipeline is fed.
const PASSES: usize = 10;

fn main() -> Result<()> {
    let size = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let mebibytes: usize = size.map_or(Ok(512), |text| text.parse())?;
    ensure!((1..=4096).contains(&mebibytes), "the size must be from 1 to 4096 MiB");
    let (device, len) = (Device::cuda(0)?, mebibytes * MEBIBYTE / size_of::<f32>());

    // Small whole numbers, whose sums are exact in any order.
    let mut random = fastrand::Rng::with_seed(1);
    let mut ordinary: Vec<f32> = iter::repeat_with(|| random.u8(..).into()).take(len).collect();
    let mut pinned = PinnedArray::from_slice(&device, &ordinary)?;
    let mut bench = Bench { device, scratch: vec![-1.0; len] };

    println!("{mebibytes} MiB on {}, median GB/s", bench.device.name());
    println!("{:<40}{:>9}{:>9}{:>8}{:>8}", "", "serrate", "baseline", "ratio", "target");
    let pinned_rate = bench.copies("pinned", &mut pinned, [Some(0.9); 2])?;
    let staged_rate = bench.copies("ordinary", &mut ordinary, [Some(2.0), None])?;
    for kibibytes in [4, 1024, 2048, 8192, 32768].into_iter().filter(|size| size * 256 < len) {
        let part = &mut ordinary[..kibibytes * 256];
        bench.copies(&format!("ordinary, {kibibytes} KiB"), part, [None; 2])?;
    }

    println!("\nRow sums over {PASSES} times a budget of {mebibytes} MiB, beside our upload");
    for lengths in [16..49, 1..513] {
        let rows = Rows::cut(&ordinary, lengths, &mut random);
        bench.pipeline("ordinary", &ordinary, &rows, staged_rate)?;
        bench.pipeline("pinned", &pinned, &rows, pinned_rate)?;
    }
    Ok(())
}

struct Bench {
    device: Device,
    /// Ordinary memory whose pages are already mapped.
    scratch: Vec<f32>,
}

impl Bench {
    /// Times both directions, and gives our upload's rate. `host` ends as it began.
    fn copies(&mut self, name: &str, host: &mut [f32], targets: [Option<f64>; 2]) -> Result<f64> {
        let (bytes, expected) = (size_of_val(host), &mut self.scratch[..host.len()]);
        let runs = (64 * MEBIBYTE / bytes).clamp(3, 31);
        expected.copy_from_slice(host);
        let mut ours = DeviceVector::zeros(&self.device, host.len())?;
        let mut bare = DeviceBuffer::<f32>::zeroed(host.len())?;

        let upload = rate(bytes, runs, || Ok(ours.upload(host)?))?;
        // A bare upload of ordinary memory may return before its last bytes have arrived.
        let bare_upload = rate(bytes, runs, || {
            Ok(bare.copy_from(host).and_then(|()| CurrentContext::synchronize())?)
        })?;

        // Each fetches what the other sent, so that two mistakes cannot cancel.
        let sent_by_us = ours.give_to_cust()?;
        let sent_bare = DeviceVector::take_from_cust(&self.device, &mut bare)?;
        host.fill(-1.0);
        let bare_download = rate(bytes, runs, || Ok(sent_by_us.copy_to(host)?))?;
        ensure!(same(host, expected), "the {name} upload is wrong");
        host.fill(-1.0);
        let download = rate(bytes, runs, || Ok(sent_bare.download(host)?))?;
        ensure!(same(host, expected), "the {name} download is wrong");

        println!("{}", line(&format!("upload, {name}"), upload, bare_upload, targets[0]));
        println!("{}", line(&format!("download, {name}"), download, bare_download, targets[1]));
        Ok(upload)
    }

    fn pipeline(&self, name: &str, values: &[f32], rows: &Rows, upload_rate: f64) -> Result<()> {
        let budget_bytes = size_of_val(values);
        let run = || {
            let mut delivered = 0;
            let check = |sums: BatchOutput<f32>| {
                let expected = &rows.sums[delivered % rows.sums.len()..][..sums.values().len()];
                ensure!(same(sums.values(), expected), "a sum from row {delivered} on is wrong");
                delivered += expected.len();
                Ok(())
            };
            let batches = (0..PASSES).map(|_| Ok((values, &rows.offsets)));
            Pipeline::new(&self.device, budget_bytes).run(
                batches,
                |rows| Ok(rows.row_sum()?),
                check,
            )?;
            ensure!(delivered == PASSES * rows.sums.len(), "only {delivered} sums came back");
            Ok(())
        };
        let bytes = PASSES * (budget_bytes + size_of_val(&rows.offsets[..]));
        let mut measured = Ok(0.0);
        // What the pool took from the driver. Its count of bytes in use can run far above that while
        // several streams free and allocate.
        let peak = peak::measure(&self.device, RESERVED, || measured = rate(bytes, 3, run));

        let name = format!("{name}, rows of {} to {}", rows.lengths.start, rows.lengths.end - 1);
        let line = line(&name, measured?, upload_rate, Some(0.8));
        println!("{line}   peak {}% of the budget", 100 * peak / budget_bytes);
        ensure!(peak <= budget_bytes, "the peak of {peak} bytes is over the budget");
        Ok(())
    }
}

/// Rows over all of some values, with offsets as an Arrow list has them.
struct Rows {
    lengths: Range<usize>,
    offsets: Vec<i32>,
    sums: Vec<f32>,
}

impl Rows {
    fn cut(values: &[f32], lengths: Range<usize>, random: &mut fastrand::Rng) -> Self {
        let (mut offsets, mut sums, mut start) = (vec![0], Vec::new(), 0);
        while start < values.len() {
            let end = values.len().min(start + random.usize(lengths.clone()));
            offsets.push(end as i32);
            sums.push(values[start..end].iter().sum());
            start = end;
        }
        Self { lengths, offsets, sums }
    }
}

/// Gigabytes a second in the median of `runs`, after one more that warms up.
fn rate(bytes: usize, runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    work()?;
    let mut time = || {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    let mut times = (0..runs).map(|_| time()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(bytes as f64 / times[runs / 2].as_secs_f64() / 1e9)
}

/// By bytes, which is quick enough not to hold up a pipeline.
fn same(a: &[f32], b: &[f32]) -> bool {
    bytemuck::cast_slice::<_, u8>(a) == bytemuck::cast_slice::<_, u8>(b)
}

fn line(name: &str, ours: f64, baseline: f64, target: Option<f64>) -> String {
    let ratio = ours / baseline;
    let verdict = target.map_or_else(String::new, |target| {
        format!("{target:>8.2} {}", if ratio >= target { "met" } else { "MISSED" })
    });
    format!("{name:<40}{ours:>9.2}{baseline:>9.2}{ratio:>8.2}{verdict}")
}
