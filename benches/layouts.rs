//! Every case of the layout benchmark under criterion, on device time.
//!
//! `cargo bench --features cuda -- medium/ragged/sum` runs the cases whose names hold that text.
#![allow(missing_docs, reason = "criterion's macros declare public functions")]

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use serrate::Device;
use serrate::layouts::{Bench, Dataset, Op, Pattern, Shape, Storage};

fn layouts(criterion: &mut Criterion) {
    let device = Device::best().expect("the device starts");
    let elements = if device.is_cuda() { 1 << 27 } else { 1 << 22 };
    eprintln!("{elements} f32 on {}", device.name());

    for &shape in Shape::STANDARD {
        let data = Dataset::generate(shape, elements).expect("the data fits the host");
        let bench = Bench::new(&device, &data).expect("the data fits the device");
        for &storage in Storage::ALL {
            let mut stored = match bench.store(storage).expect("the device works") {
                Ok(stored) => stored,
                Err(reason) => {
                    eprintln!("{shape}/{storage} is skipped: {reason}");
                    continue;
                }
            };
            let mut group = criterion.benchmark_group(format!("{shape}/{storage}"));
            group.sampling_mode(SamplingMode::Flat);
            for (op, pattern) in Bench::cases(&device, storage, Op::ALL, Pattern::ALL) {
                let name = format!("{op}/{pattern}");
                match bench.trial(&mut stored, op, pattern).expect("the device works") {
                    Err(reason) => eprintln!("{shape}/{storage}/{name} is skipped: {reason}"),
                    Ok(mut trial) => {
                        let mut ran = false;
                        group.throughput(criterion::Throughput::Bytes(trial.bytes() as u64));
                        group.bench_function(name, |bencher| {
                            ran = true;
                            bencher.iter_custom(|runs| {
                                (0..runs).map(|_| trial.time().expect("it runs")).sum()
                            });
                        });
                        if ran {
                            trial.check().expect("its result is right");
                        }
                    }
                }
            }
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400));
    targets = layouts
}
criterion_main!(benches);
