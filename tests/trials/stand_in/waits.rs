//! Operations wait as often as the manual says, and a warm one asks the driver for no memory.

use serrate::*;

use super::probe::{census, failing};
use crate::tour::{Inputs, skewed_lengths};
use crate::{alone, digests};

#[test]
#[ignore = "needs the stand-in driver"]
fn none_is_hidden() {
    alone(|| {
        let inputs = Inputs::new(&Device::cuda(0).unwrap(), &skewed_lengths(17_000)).unwrap();
        let tour = inputs.operations().unwrap();
        let miscounted = || {
            let count = |operation: &crate::tour::Operation| {
                let before = census().waits;
                drop((operation.run)().unwrap());
                let waits = census().waits - before;
                (waits != operation.waits).then_some((operation.name, waits))
            };
            tour.iter().filter_map(count).collect::<Vec<_>>()
        };
        assert_eq!(miscounted(), []);
        digests(&tour);
        let warm = census().requests;
        digests(&tour);
        assert_eq!(census().requests, warm);
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_warm_sum_is_two_launches() {
    alone(|| {
        let ones = RaggedDeviceArray::full(&Device::cuda(0).unwrap(), &[25; 400], 1f32).unwrap();
        ones.row_sum().unwrap();
        let reaches = |launch| failing(c"cuLaunchKernel", launch, 999, || ones.row_sum()).1;
        assert_eq!([2, 3].map(reaches), [true, false]);
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_replay_is_one_launch() {
    alone(|| {
        let device = Device::cuda(0).unwrap();
        let mut x = RaggedDeviceArray::full(&device, &[3, 5], 1f32).unwrap();
        let start = census();
        let mut graph = Graph::capture(&device, x.view_mut(), |mut x| {
            let next = x.row_softmax()?.row_cumsum()?;
            x.assign(&next)
        })
        .unwrap();
        let captured = census();
        graph.replay().unwrap();
        // The other call makes the context current.
        assert_eq!((census().calls - captured.calls, census().waits), (2, start.waits));
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn new_numbers_and_arrays_compile_nothing() {
    alone(|| {
        let device = Device::cuda(0).unwrap();
        let loads_a_kernel = |lengths: &[usize], cut: f32, scale: f32, bins, is_negated| {
            let x = RaggedDeviceArray::full(&device, lengths, 1f32).unwrap();
            let (p, bins) = (Program::new(&device), Bins::uniform(bins, 0.0..9.0).unwrap());
            let total = p.zip(&x).filter(|x| x.greater(cut)).sum() * scale;
            let filling = || if is_negated { -total } else { total }.histogram(&bins);
            let loads = failing(c"cuModuleLoad", 1, 999, || p.eval(filling())).1;
            p.eval(filling()).unwrap();
            loads
        };
        assert!(loads_a_kernel(&[3, 5], 0.5, 2.0, 10, false));
        assert!(!loads_a_kernel(&[40, 0, 900], 3.0, 3.0, 77, false));
        assert!(loads_a_kernel(&[3, 5], 0.5, 2.0, 10, true));
    });
}

#[test]
#[cfg(feature = "nvrtc")]
#[ignore = "needs the stand-in driver"]
fn a_repeated_one_liner_compiles_nothing() {
    fn loads_a_kernel<R>(work: impl Fn() -> Result<R>) -> bool {
        let loads = failing(c"cuModuleLoad", 1, 999, &work).1;
        work().unwrap();
        loads
    }
    alone(|| {
        let device = Device::cuda(0).unwrap();
        let x = DeviceVector::from_slice(&device, &[1, 2]).unwrap();
        let y = DeviceVector::from_slice(&device.new_stream().unwrap(), &[3, 4, 5]).unwrap();
        let elsewhere = x.to_device(&Device::cuda(1).unwrap()).unwrap();
        // SAFETY: the expressions touch no memory.
        unsafe {
            assert!(loads_a_kernel(|| x.map_expr::<i32>("x + 1")));
            assert!(loads_a_kernel(|| x.map_expr::<i32>("x + 2")));
            assert!(loads_a_kernel(|| x.map_expr::<f32>("x + 1")));
            assert!(loads_a_kernel(|| elsewhere.map_expr::<i32>("x + 1")));
            assert!(!loads_a_kernel(|| y.map_expr::<i32>("x + 1")));
        }
    });
}
