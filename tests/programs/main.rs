//! Row programs: fused where there is a GPU, step by step, and beside plain loops.

mod adaptors;
mod errors;
mod histograms;
mod random;
mod sharing;
#[allow(unused, reason = "the other tests use the rest")]
#[path = "../behaviour/support.rs"]
mod support;
mod terms;
mod values;

use serrate::Program;

/// A program for each way of running on the device under test.
fn programs<'a>() -> Vec<Program<'a>> {
    let device = support::device();
    let stepwise = device.is_cuda().then(|| Program::new(&device).step_by_step());
    [Program::new(&device)].into_iter().chain(stepwise).collect()
}

/// On each side of where a thread, a team, a warp and a piece end, in loops of one level.
fn linear_lengths() -> Vec<usize> {
    let edges = [12, 96, 2048, 4096].into_iter().flat_map(|edge| [edge, edge + 1, 0, 1]);
    (0..70).map(|row| row % 17).chain(edges).chain([20_000, 3]).collect()
}

/// The same for loops within loops.
fn nested_lengths() -> Vec<usize> {
    (0..45).map(|row| row % 10).chain([15, 16, 40, 41, 0, 56, 57, 121, 2, 225, 481]).collect()
}
