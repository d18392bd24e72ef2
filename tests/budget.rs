//! A pipeline's peak memory, counted by the driver or by the allocator. It has a process to itself,
//! since other tests would count too.

#[cfg(feature = "cuda")]
mod peak;

use serrate::*;

#[cfg(feature = "cuda")]
fn peak_bytes(device: &Device, work: impl FnOnce()) -> usize {
    peak::measure(device, cust::sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_HIGH, work)
}

#[cfg(not(feature = "cuda"))]
use counting::peak_bytes;

#[cfg(not(feature = "cuda"))]
mod counting {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    static USED: AtomicUsize = AtomicUsize::new(0);
    static PEAK: AtomicUsize = AtomicUsize::new(0);

    #[global_allocator]
    static ALLOCATOR: Counting = Counting;

    struct Counting;

    // SAFETY: it only counts what the system's allocator does.
    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            PEAK.fetch_max(USED.fetch_add(layout.size(), SeqCst) + layout.size(), SeqCst);
            // SAFETY: the caller's promise.
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
            USED.fetch_sub(layout.size(), SeqCst);
            // SAFETY: the caller's promise.
            unsafe { System.dealloc(start, layout) }
        }
    }

    pub fn peak_bytes(_: &serrate::Device, work: impl FnOnce()) -> usize {
        // rayon's threads start first, so that they do not count.
        rayon::broadcast(|_| ());
        let before = USED.load(SeqCst);
        PEAK.store(before, SeqCst);
        work();
        PEAK.load(SeqCst) - before
    }
}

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
    let peak = peak_bytes(&device, || {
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
