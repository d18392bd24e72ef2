//! A pipeline's peak memory, counted by the driver or by the allocator. It has a process to itself,
//! since other tests would count too.

mod peak;

use serrate::*;

#[test]
fn ten_times_the_budget_passes_through_within_it() {
    const BUDGET_BYTES: usize = 2 << 20;
    let device = if cfg!(feature = "cuda") { Device::cuda(0).unwrap() } else { Device::cpu() };
    // Rows of 64, around one that takes three quarters of the budget.
    let (len, long) = (10 * BUDGET_BYTES / 4, 3 * BUDGET_BYTES / 16);
    let is_bound = |at: &usize| !(len / 2 + 1..len / 2 + long).contains(at);
    let offsets: Vec<_> = (0..=len).step_by(64).filter(is_bound).collect();
    let ones = vec![1u32; len];

    let mut bounds = offsets.windows(2);
    let peak = peak::extra_bytes(&device, || {
        let check = |sums: BatchOutput<u64>| {
            let lengths = bounds.by_ref().take(sums.values().len()).map(|row| row[1] - row[0]);
            assert!(lengths.eq(sums.values().iter().map(|&sum| sum as usize)));
            Ok(())
        };
        let pipeline = Pipeline::new(&device, BUDGET_BYTES);
        pipeline.run([Ok((&ones, &offsets))], |rows| rows.row_sum(), check).unwrap();
    });
    assert_eq!(bounds.len(), 0);
    assert!((4 * long..=BUDGET_BYTES).contains(&peak), "the peak was {peak} bytes");
}
