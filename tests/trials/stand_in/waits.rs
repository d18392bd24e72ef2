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
