//! The GPU runs out of memory.

use serrate::*;

use super::probe::{census, limit_memory};
use crate::errands::whole_tour;
use crate::tour::{Inputs, skewed_lengths};
use crate::{alone, digests};

#[test]
#[ignore = "needs the stand-in driver"]
fn every_operation_may_run_out() {
    alone(|| {
        let device = Device::cuda(0).unwrap();
        let inputs = Inputs::new(&device, &skewed_lengths(500)).unwrap();
        let tour = whole_tour(&inputs);
        let expected = digests(&tour);
        device.release_unused_memory().unwrap();
        let (held, live, mut refusals) = (device.pool_bytes().unwrap(), census().live, 0);
        for (operation, expected) in tour.iter().zip(expected) {
            let (name, mut room) = (operation.name, 0);
            let found = loop {
                device.release_unused_memory().unwrap();
                limit_memory(held + room);
                let outcome = operation.digest();
                assert_eq!((census().live, census().mistakes), (live, 0), "{name}");
                match outcome {
                    Err(Error::OutOfMemory { bytes, .. }) => room += bytes.div_ceil(2),
                    outcome => break outcome,
                }
                refusals += 1;
            };
            assert_eq!(found, Ok(expected), "{name}");
        }
        assert!(refusals > 2 * tour.len());
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn the_pool_gives_memory_back_when_asked_and_before_a_refusal() {
    alone(|| {
        const BYTES: usize = 1 << 20;
        let device = Device::cuda(0).unwrap();
        let fill_pool = || {
            drop(DeviceVector::<u8>::zeros(&device, BYTES).unwrap());
            device.synchronize().unwrap();
            assert_eq!(device.pool_bytes(), Ok(BYTES));
        };
        limit_memory(BYTES);
        fill_pool();
        device.release_unused_memory().unwrap();
        assert_eq!(device.pool_bytes(), Ok(0));

        fill_pool();
        let _outside_the_pool = PitchedDeviceArray::<u8>::zeros(&device, 1024, 1024).unwrap();
        let refused = DeviceVector::<u8>::zeros(&device, 5).unwrap_err();
        assert_eq!(refused.to_string(), "cuda:0 has no room for 5 bytes");
    });
}
