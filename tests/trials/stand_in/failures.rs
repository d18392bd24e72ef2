//! Each driver call fails in turn.

use std::fmt::Debug;

use serrate::custom::*;
use serrate::*;

use super::probe::{census, failing};
use crate::errands::whole_tour;
use crate::tour::{Inputs, Output, operations, skewed_lengths};
use crate::{alone, digests};

const UNKNOWN: i32 = 999;

/// Fails each call of `work`, expecting an error every time, and gives the result of a clean run.
fn sweep<R: Debug>(name: &str, work: impl Fn() -> Result<R>) -> R {
    for nth in 1.. {
        match failing(c"cu", nth, UNKNOWN, &work) {
            (Err(Error::Driver { code: 999, .. }), true) => {}
            (Ok(result), false) if nth > 1 => return result,
            (outcome, _) => panic!("with call {nth} failing, {name} gave {outcome:?}"),
        }
    }
    unreachable!()
}

fn compiled(x: &RaggedRef<f32>) -> Result<DeviceVector<u32>> {
    let source = "#include <serrate.cuh>
        extern \"C\" __global__ void push(serrate::Pusher<unsigned> rows) { rows.push(0, 7); }";
    static PUSH: std::sync::OnceLock<Kernel> = std::sync::OnceLock::new();
    let push = PUSH.get_or_init(|| {
        Compiler::new().compile(x.device(), source).unwrap().kernel("push").unwrap()
    });
    let mut rows = GrowableRows::<u32>::uniform(x.device(), 1, 1)?;
    // SAFETY: the parameters match, and the row exists.
    grow_until_it_fits(&mut rows, |rows| unsafe { push.launch(Grid::covering(3), (rows,)) })?;
    rows.freeze()?.flatten()
}

#[test]
#[ignore = "needs the stand-in driver"]
fn any_call_of_the_tour_may_fail() {
    alone(|| {
        let device = Device::cuda(0).unwrap();
        let inputs = Inputs::new(&device, &skewed_lengths(64)).unwrap();
        let (large, ptx) =
            (&vec![7u32; 600_000], include_str!("../../../examples/ptx/stencil.ptx"));
        let (x, mut tour) = (&inputs.x, whole_tour(&inputs));
        tour.extend(operations![
            0: DeviceVector::from_slice(x.device(), large)?,
            0: Module::from_ptx(x.device(), ptx).map(|module| vec![u8::from(module.is_checked())])?,
            0: compiled(x)?,
        ]);
        let expected = digests(&tour);
        let before = census();
        for (operation, expected) in tour.iter().zip(expected) {
            // A failure in a destructor has nowhere to go until then.
            let found = sweep(operation.name, || {
                let digest = operation.digest();
                digest.and_then(|digest| device.synchronize().map(|()| digest))
            });
            let (name, now) = (operation.name, census());
            assert_eq!((found, now.live, now.mistakes), (expected, before.live, 0), "{name}");
        }
        println!("{} operations, {} driver calls", tour.len(), census().calls - before.calls);
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn any_call_of_a_start_may_fail() {
    alone(|| {
        let first_sum = |device: &Device| {
            let digest = RaggedDeviceArray::full(device, &[2, 1], 3u8)?.row_sum()?.digest()?;
            device.synchronize().map(|()| digest)
        };
        let expected = first_sum(&Device::cuda(0).unwrap()).unwrap();
        let of_one_gpu = census().live;
        let second = sweep("starting", || Device::cuda(1));
        assert_eq!(sweep("the first sum", || first_sum(&second)), expected);
        assert_eq!((census().live, census().mistakes), (2 * of_one_gpu, 0));
    });
}
