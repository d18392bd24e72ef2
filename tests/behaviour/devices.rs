//! Order on the stream, threads, and a lack of memory.

use std::thread;

use serrate::*;

use crate::support::*;

#[test]
fn best_takes_the_gpu_or_says_why_not() {
    let best = Device::best().unwrap();
    assert_eq!(best, device());
    assert_eq!(best.fallback(), (!cfg!(feature = "cuda")).then_some(Fallback::CudaDisabled));
    match Device::cuda(99).unwrap_err() {
        Error::NoSuchGpu { ordinal: 99, count, .. } => assert!(best.is_cuda() && count > 0),
        error => assert!(!best.is_cuda() && error == Error::CudaDisabled),
    }
}

#[test]
fn an_upload_is_done_before_a_kernel_reads_it() {
    // The stand-in orders work exactly, and would take minutes over what gives a real GPU time to race.
    let len = if device().name().contains("stand-in") { 10_000 } else { 1_000_000 };
    let mut host = vec![0; len];
    let sum_copies = |i: u32| {
        host.fill(i);
        vector(&host).row_sum()
    };
    let sums: Vec<_> = (0..200).map(sum_copies).collect();
    for (i, sum) in sums.into_iter().enumerate() {
        assert_eq!(values(sum), [(i * len) as u64]);
    }
}

#[test]
fn an_input_may_be_dropped_while_it_is_in_use() {
    let device = device();
    let offsets = Offsets::from_lengths(&device, &[100_000, 5]).unwrap();
    let ragged_sum =
        RaggedDeviceArray::full(&device, &offsets, 1).unwrap().trim_rows(1, 0).unwrap().row_sum();
    let other = RaggedDeviceArray::full(&device, &offsets, 2).unwrap();
    let pitched_sum = PitchedDeviceArray::full(&device, 2, 50_000, 1).unwrap().row_sum();
    let another = PitchedDeviceArray::full(&device, 2, 50_000, 3).unwrap();
    assert_eq!(values(ragged_sum), [99_999i64, 4]);
    assert_eq!(values(pitched_sum), [50_000i64; 2]);
    assert_eq!((other.get(1, 4).unwrap(), another.get(1, 4).unwrap()), (2, 3));
}

#[test]
fn threads_share_arrays_and_devices() {
    let rows = rows_of(&[3, 9000, 0, 70], small::<i64>);
    let expected: Vec<i64> = rows.iter().map(|row| row.iter().sum()).collect();
    let shared = RaggedDeviceArray::<i64>::from_rows(&device(), &rows).unwrap();
    let copies: Vec<_> = thread::scope(|scope| {
        let work = || {
            assert_eq!(values(shared.row_sum()), expected);
            assert_eq!(shared.row_table().unwrap().len(), 4);
            shared.to_array().unwrap()
        };
        let threads: Vec<_> = (0..8).map(|_| scope.spawn(work)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(thread::spawn(move || copies.iter().all(|copy| *copy == shared)).join().unwrap());
}

#[test]
fn too_much_memory_is_an_error_and_the_next_call_works() {
    let device = device();
    let refused = DeviceVector::<u8>::zeros(&device, 1 << 50);
    assert_eq!(message(refused), format!("{device} has no room for {} bytes", 1u64 << 50));
    assert!(matches!(
        PitchedDeviceArray::<f32>::zeros(&device, 1 << 30, 1 << 20),
        Err(Error::OutOfMemory { .. })
    ));
    assert_eq!(DeviceVector::<u64>::zeros(&device, 1 << 61).unwrap_err(), Error::TooLarge);
    assert_eq!(
        PitchedDeviceArray::<u8>::zeros(&device, 1 << 32, 1 << 32).unwrap_err(),
        Error::TooLarge
    );
    assert_eq!(
        PitchedDeviceArray::<u8>::zeros(&device, 0, usize::MAX).unwrap_err(),
        Error::TooLarge
    );
    assert_eq!(values(vector(&[1, 2]).row_sum()), [3i64]);
}

#[test]
fn timing_returns_the_result() {
    let ones = DeviceVector::full(&device(), 100_000, 1).unwrap();
    let (sum, time) = device().time(|| ones.row_sum()).unwrap();
    assert_eq!(sum.to_vec().unwrap(), [100_000i64]);
    assert!(!time.is_zero());
}

#[cfg(feature = "cuda")]
#[test]
fn devices_do_not_mix_but_arrays_move_between_them() {
    let mut on_gpu = ragged(&[&[1, 2], &[3]]);
    let on_cpu = on_gpu.to_device(&Device::cpu()).unwrap();
    let mismatch = "one array is on cuda:0 and the other on cpu";
    assert_eq!(message(on_gpu.assign(&on_cpu)), mismatch);
    assert_eq!(message(on_gpu.select_rows(&on_cpu.values())), mismatch);
    assert_eq!(message(RaggedDeviceArray::<u8>::zeros(&device(), on_cpu.offsets())), mismatch);
    assert_eq!(values(on_cpu.to_device(&device()).unwrap().row_sum()), [3i64, 3]);
}
