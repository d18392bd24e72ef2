//! What users are told when the GPU does not start, or stops.

use serrate::custom::*;
use serrate::*;

use super::probe::{failing, pretend};
use crate::alone;
use crate::support::message;

#[track_caller]
fn assert_says(message: String, parts: [&str; 2]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_gpu_that_does_not_start_gives_the_cause_and_the_remedy() {
    alone(|| {
        let refused = |call, code| message(failing(call, 1, code, Device::best).0);
        assert_says(refused(c"cuInit", 34), ["stub library", "out of LD_LIBRARY_PATH"]);
        assert_says(refused(c"cuInit", 803), ["does not match", "reboot"]);
        assert_says(refused(c"cuDevicePrimaryCtxRetain", 46), ["busy", "nvidia-smi"]);
        assert_says(refused(c"cuInit", 802), ["not ready", "nvidia-fabricmanager"]);
        assert_says(refused(c"cuInit", 12345), ["12345", "does not say"]);
        assert_says(message(Device::cuda(2)), ["no GPU 2: the driver reports 2", "nvidia-smi"]);

        let (without_gpu, _) = failing(c"cuInit", 1, 100, Device::best);
        assert_eq!(without_gpu.unwrap().fallback(), Some(Fallback::NoGpu));

        // Each is checked before those above it.
        let (version, major, pools) = (0, 75, 115);
        pretend(pools, 0);
        assert_says(message(Device::best()), ["memory pools", "another GPU"]);
        pretend(major, 6);
        assert_says(message(Device::best()), ["compute capability 7.0", "another GPU"]);
        pretend(version, 12020);
        assert_says(message(Device::best()), ["too old", "550"]);
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn ptx_that_is_too_new_says_so() {
    alone(|| {
        let device = Device::cuda(0).unwrap();
        let (refused, _) = failing(c"cuModuleLoad", 1, 222, || DeviceVector::arange(&device, 0..3));
        assert_says(message(refused), ["too old for the PTX", "550"]);
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn only_a_kernels_own_fault_is_sent_to_the_sanitizer() {
    alone(|| {
        let device = Device::cuda(0).unwrap();
        for code in [214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911] {
            let said = message(failing(c"cuStreamSynchronize", 1, code, || device.synchronize()).0);
            assert!(said.contains("context is lost"), "{said}");
            let is_fault = (700..800).contains(&code) && code != 702;
            assert_eq!(said.contains("compute-sanitizer"), is_fault, "{said}");
            assert_eq!(said.contains("time limit"), code == 702, "{said}");
        }
    });
}

/// It would pass on a real GPU too, but a fault there is no kindness to whoever shares the card.
#[test]
#[ignore = "needs the stand-in driver"]
fn after_a_fault_every_call_says_that_the_context_is_lost() {
    alone(|| {
        assert_eq!(super::probe::census().mistakes, 0);
        let device = Device::cuda(0).unwrap();
        let earlier = DeviceVector::full(&device, 3, 1u32).unwrap();
        let source = "extern \"C\" __global__ void give_up(int) { __trap(); }";
        let kernel = Compiler::new().compile(&device, source).unwrap().kernel("give_up").unwrap();
        // SAFETY: it touches no memory.
        unsafe { kernel.launch(Grid::covering(1), (0,)) }.unwrap();
        for said in
            [message(device.synchronize()), message(earlier.to_vec()), message(earlier.row_sum())]
        {
            assert_says(said, ["context is lost", "until the process restarts"]);
        }
        let other = DeviceVector::full(&Device::cuda(1).unwrap(), 3, 1u32).unwrap();
        drop((earlier, kernel));
        assert_eq!((other.device().synchronize(), other.get(2)), (Ok(()), Ok(1)));
    });
}
