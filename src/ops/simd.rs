//! Using the CPU's wider vector instructions, where it has them.

/// Has a loop compiled for AVX2 too, which compares and converts what the baseline does one by one.
/// Mark the closure `#[inline(always)]`. Its results have the same bits either way.
#[inline(always)]
pub fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn run<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has it.
        return unsafe { run(work) };
    }
    work()
}
