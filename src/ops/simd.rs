//! Using the CPU's wider vector instructions, where it has them.

/// Whether `mul_add` is an instruction in the loops below. Otherwise it is a slow call.
pub fn has_fused_multiply_add() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_arch = "aarch64")
}

/// Has a loop compiled for AVX2 too, which compares and converts what the baseline does one by one.
/// Mark the closure `#[inline(always)]`. Its results have the same bits either way.
#[inline(always)]
pub fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if has_fused_multiply_add() {
        #[target_feature(enable = "avx2,fma")]
        fn run<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has them.
        return unsafe { run(work) };
    }
    work()
}

/// The same, and for AVX-512. A third copy pays only where arithmetic is the limit, and not memory.
#[inline(always)]
pub fn with_widest_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512vl") {
        #[target_feature(enable = "avx512dq,avx512vl")]
        fn run<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has them.
        return unsafe { run(work) };
    }
    with_wide_vectors(work)
}
