//! Row sum, max and argmax on the CPU device, on one thread and on two: the best of several runs,
//! checked. `benches/peers/cpu_peers.py` sets them beside NumPy and Awkward.
//!
//! `cargo bench --bench cpu -- tiny few` runs those shapes alone.

use std::time::Duration;

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serrate::Device;
use serrate::layouts::{Bench, Dataset, Op, Pattern, Shape, Storage};

const ELEMENTS: usize = 1 << 25;
const RUNS: usize = 5;
const OPS: [Op; 3] = [Op::Sum, Op::Max, Op::Argmax];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
    let pools = [pool(1)?, pool(2)?];

    println!("shape     op       one_thread_ms  two_threads_ms");
    for &shape in Shape::STANDARD {
        if wanted.is_empty() || wanted.contains(&shape.to_string()) {
            let data = Dataset::generate(shape, ELEMENTS)?;
            let bench = Bench::new(&Device::cpu(), &data)?;
            let (one, two) = (best_ms(&bench, &pools[0])?, best_ms(&bench, &pools[1])?);
            for ((op, one), two) in OPS.iter().zip(one).zip(two) {
                println!("{shape:9} {op:8} {one:13.2} {two:15.2}");
            }
        }
    }
    Ok(())
}

/// A time for each of `OPS`.
fn best_ms(bench: &Bench, pool: &ThreadPool) -> Result<Vec<f64>> {
    pool.install(|| {
        let mut stored = bench.store(Storage::Ragged)??;
        let time = |&op| {
            let mut trial = bench.trial(&mut stored, op, Pattern::Balanced)??;
            let mut best = Duration::MAX;
            for _ in 0..RUNS {
                best = best.min(trial.time()?);
            }
            trial.check()?;
            Ok(best.as_secs_f64() * 1e3)
        };
        OPS.iter().map(time).collect()
    })
}
