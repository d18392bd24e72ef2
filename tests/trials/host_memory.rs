//! The host runs out of memory at each point in turn.

use serrate::custom::*;
use serrate::*;

use crate::allocator::{large_blocks_in_use, refuse_large_block};
use crate::errands::whole_tour;
use crate::tour::{Inputs, skewed_lengths};
use crate::{alone, digests};

/// Calls `attempt` with each of its large blocks refused, and then with none. It is told which.
fn starve<R>(mut attempt: impl FnMut() -> R, mut check: impl FnMut(R, bool)) {
    for nth in 1.. {
        refuse_large_block(nth);
        let outcome = attempt();
        let starved = refuse_large_block(0) == 0;
        check(outcome, starved);
        if !starved {
            break;
        }
    }
}

#[test]
fn any_large_block_may_be_refused() {
    alone(|| {
        let inputs = Inputs::new(&Device::cpu(), &skewed_lengths(70_000)).unwrap();
        let mut tour = whole_tour(&inputs);
        // A program's nodes take a large block, but not one that grows with the data.
        tour.retain(|operation| !operation.name.contains("program"));
        let expected = digests(&tour);
        let (blocks, mut refusals) = (large_blocks_in_use(), 0);
        for (operation, expected) in tour.iter().zip(expected) {
            let name = operation.name;
            starve(
                || operation.digest(),
                |outcome, starved| match outcome {
                    Err(Error::OutOfMemory { bytes, .. }) if starved && bytes > 0 => refusals += 1,
                    outcome => assert_eq!((outcome, starved), (Ok(expected), false), "{name}"),
                },
            );
            assert!(large_blocks_in_use() <= blocks, "{name} leaks");
        }
        assert!(refusals > tour.len());
    });
}

#[test]
fn rows_that_cannot_grow_keep_what_they_held() {
    alone(|| {
        let mut rows = GrowableRows::uniform(&Device::cpu(), 2000, 1).unwrap();
        assert!(rows.on_cpu().unwrap().push(7, 70u32).unwrap());
        let rows = std::cell::RefCell::new(rows);
        starve(
            || {
                grow_until_it_fits(&mut *rows.borrow_mut(), |rows| {
                    let stacks = rows.on_cpu()?;
                    (1..4).try_for_each(|value| stacks.push(7, value).map(drop))
                })
            },
            |outcome, starved| {
                let held = rows.borrow().freeze().unwrap().to_vec().unwrap();
                assert_eq!(outcome.is_err(), starved);
                assert_eq!(held, [70, 1, 2, 3][..if starved { 1 } else { 4 }]);
            },
        );
    });
}
