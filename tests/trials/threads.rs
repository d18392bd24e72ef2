//! Sixteen threads share arrays, devices and streams.

use std::thread;
use std::time::{Duration, Instant};

use serrate::*;

use crate::allocator::bytes_in_use;
use crate::errands::whole_tour;
use crate::support::device;
use crate::tour::{Inputs, Output, skewed_lengths};
use crate::{alone, by_speed, digests};

const THREADS: u64 = 16;

/// Works in rounds until `enough` says so. Gives the pool's and the host's bytes after each.
fn share(elements: usize, calls: usize, enough: impl Fn(usize) -> bool) -> Vec<[usize; 2]> {
    let device = device();
    let inputs = Inputs::new(&device, &skewed_lengths(elements)).unwrap();
    let tour = whole_tour(&inputs);
    let expected = digests(&tour);
    let streams: Vec<_> = (0..3).map(|_| device.new_stream().unwrap()).collect();
    let relayed = relay(&inputs.x, [&device; 3]).unwrap();

    let mut memory = Vec::with_capacity(1 << 12);
    while !enough(memory.len()) {
        let work = |mut random: fastrand::Rng| {
            for which in (0..calls).map(|_| random.usize(..tour.len())).collect::<Vec<_>>() {
                assert_eq!(tour[which].digest(), Ok(expected[which]), "{}", tour[which].name);
                let legs = [(); 3].map(|()| &streams[random.usize(..streams.len())]);
                assert_eq!(relay(&inputs.x, legs), Ok(relayed));
            }
        };
        thread::scope(|scope| {
            for seed in (0..THREADS).map(|thread| THREADS * memory.len() as u64 + thread) {
                scope.spawn(move || work(fastrand::Rng::with_seed(seed)));
            }
        });
        device.release_unused_memory().unwrap();
        memory.push([device.pool_bytes().unwrap(), bytes_in_use()]);
    }
    memory
}

/// Each stream goes on from where the last left off, and the host waits only at the end.
fn relay(x: &RaggedRef<f32>, streams: [&Device; 3]) -> Result<u64> {
    let mut baton = x.to_array()?;
    for stream in streams {
        baton.move_to(stream)?;
        baton = baton.row_cumsum()?.row_reverse()?;
    }
    baton.digest()
}

#[track_caller]
fn assert_flat(memory: &[[usize; 2]]) {
    let ([first_pool, first_host], [pool, host]) = (memory[0], memory[memory.len() - 1]);
    println!(
        "{} rounds: pool {first_pool} to {pool} bytes, host {first_host} to {host}",
        memory.len()
    );
    assert!(pool <= first_pool && host <= first_host + (1 << 16));
}

#[test]
fn briefly() {
    alone(|| assert_flat(&share(by_speed(500, 20_000), 3, |rounds| rounds == 3)));
}

#[test]
#[ignore = "is meant for a real GPU"]
fn for_a_minute() {
    alone(|| {
        let end = Instant::now() + Duration::from_secs(60);
        assert_flat(&share(100_000, 20, |rounds| rounds >= 2 && Instant::now() > end));
    });
}
