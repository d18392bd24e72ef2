//! The same input gives the same bits.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{iter, thread};

use serrate::*;

use crate::support::{TILE, device};
use crate::tour::{Inputs, Operation, skewed_lengths};
use crate::{alone, by_speed, digests};

/// Names the operations whose bits have changed.
fn changed(tour: &[Operation], expected: &[u64]) -> Vec<&'static str> {
    let differs = |(_, (found, expected)): &(_, (u64, &u64))| found != *expected;
    let compared = iter::zip(tour, iter::zip(digests(tour), expected));
    compared.filter(differs).map(|(operation, _)| operation.name).collect()
}

/// A GPU's threads take their turns as they come, and the stand-in's as it is told.
fn vary_the_order_of_threads() {
    #[cfg(feature = "nvrtc")]
    if by_speed(true, false) {
        use std::sync::atomic::AtomicUsize;
        static RUNS: AtomicUsize = AtomicUsize::new(0);
        let orders = [c"forward", c"reversed", c"shuffled"];
        crate::stand_in::probe::choose_order(orders[RUNS.fetch_add(1, Relaxed) % orders.len()]);
    }
}

/// Half of the runs have another stream competing for the GPU.
fn repeats(elements: usize, runs: usize) {
    let inputs = Inputs::new(&device(), &skewed_lengths(elements)).unwrap();
    let tour = inputs.operations().unwrap();
    vary_the_order_of_threads();
    let expected = digests(&tour);
    let run = |_| {
        vary_the_order_of_threads();
        changed(&tour, &expected)
    };
    let all_changed = || (0..runs / 2).flat_map(run).collect::<Vec<_>>();
    assert_eq!(all_changed(), [""; 0]);

    let noise =
        DeviceVector::full(&device().new_stream().unwrap(), by_speed(TILE, 4 * elements), 1f32)
            .unwrap();
    let done = AtomicBool::new(false);
    let under_load = thread::scope(|scope| {
        let busy = || {
            while !done.load(Relaxed) {
                noise.row_softmax().unwrap().row_cumsum().unwrap().get(0).unwrap();
            }
        };
        scope.spawn(busy);
        let outcome = scope.spawn(all_changed).join();
        done.store(true, Relaxed);
        outcome.unwrap()
    });
    assert_eq!(under_load, [""; 0]);
}

#[test]
fn on_every_run() {
    // A quarter of the elements are one row, which then reaches into three tiles.
    alone(|| repeats(by_speed(8 * TILE + 40, 50_000), 2));
}

#[test]
#[ignore = "is meant for a real GPU"]
fn on_a_hundred_long_runs() {
    repeats(1 << 19, 100);
}

#[cfg(not(feature = "cuda"))]
#[test]
fn at_any_thread_count() {
    let inputs = Inputs::new(&Device::cpu(), &skewed_lengths(300_000)).unwrap();
    let tour = inputs.operations().unwrap();
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let expected = pool(1).install(|| digests(&tour));
    for threads in [2, 3, 16] {
        assert_eq!(pool(threads).install(|| changed(&tour, &expected)), [""; 0]);
    }
}
