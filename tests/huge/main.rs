//! Sizes past 32 bits. Those that take gigabytes run only with `--ignored --test-threads 1`, as
//! `scripts/test --long` does.

mod families;
mod wrapping;

use serrate::*;

fn device() -> Device {
    if cfg!(feature = "cuda") { Device::cuda(0).unwrap() } else { Device::cpu() }
}

#[cfg(feature = "cuda")]
#[test]
#[ignore = "takes all of the GPU's memory"]
fn a_full_gpu_refuses_and_recovers() {
    const PIECE: usize = 1 << 30;
    let ones = DeviceVector::full(&device(), PIECE / 2, 1u8).unwrap();
    let pieces: Vec<_> =
        std::iter::from_fn(|| DeviceVector::<u8>::zeros(&device(), PIECE).ok()).collect();
    let refused = ones.row_cumsum().unwrap_err().to_string();
    assert_eq!(refused, format!("cuda:0 has no room for {} bytes", 4 * PIECE));
    drop(pieces);
    // This is from outside the pool, which must first give back what it holds.
    drop(PitchedDeviceArray::<u8>::zeros(&device(), 4096, 1 << 20).unwrap());
    assert_eq!(ones.row_cumsum().unwrap().get(PIECE / 2 - 1).unwrap(), PIECE as u64 / 2);
    device().release_unused_memory().unwrap();
    assert!(device().pool_bytes().unwrap() < PIECE);
}

/// Small enough to run always. A GPU merges a row of over 2^25 elements in groups of 2^22.
#[test]
fn a_row_of_many_groups_of_tiles_is_joined_in_order() {
    let lengths = [(1 << 22) + 5, (1 << 25) + 7, 3];
    let mut ones = RaggedDeviceArray::full(&device(), &lengths, 1u8).unwrap();
    for group in [2, 3, 7] {
        ones.set(1, group << 22, 2).unwrap();
    }
    assert_eq!(ones.row_sum().unwrap().to_vec().unwrap(), [(1 << 22) + 5, (1 << 25) + 10, 3]);
    assert_eq!(ones.row_argmax().unwrap().to_options().unwrap(), [0, 2 << 22, 0].map(Some));
}
