//! The CPU's own steps. The twins of `kernels/programs/steps.cu`.

use std::iter::zip;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Element;
use crate::device::{Address, Buffer, host_slice_mut};
use crate::program::dag::Action;

/// A batch adds up the first so many tallies locally, so that threads seldom contend for them.
const LOCAL_TALLIES: usize = 512;

pub fn values<T: Element>(column: &Buffer, len: usize) -> &[T] {
    &column.on_host()[..len]
}

/// # Safety
/// Nothing else uses the column meanwhile.
#[allow(clippy::mut_from_ref, reason = "columns are shared only once they are filled")]
pub unsafe fn values_mut<T: Element>(column: &Buffer, len: usize) -> &mut [T] {
    assert!(len <= column.on_host::<T>().len());
    // SAFETY: the caller's promise, and it has that many.
    unsafe { host_slice_mut(column.address(), len) }
}

fn element<T>(base: Address, at: u64) -> *mut T {
    ptr::with_exposed_provenance_mut(
        base.wrapping_add(at.wrapping_mul(size_of::<T>() as u64)) as usize
    )
}

macro_rules! by_word {
    ($bytes:expr, $function:ident $arguments:tt) => {
        match $bytes {
            1 => $function::<u8> $arguments,
            2 => $function::<u16> $arguments,
            4 => $function::<u32> $arguments,
            _ => $function::<u64> $arguments,
        }
    };
}

/// # Safety
/// As for [`Machine::load`](super::Machine::load), and `out` is new.
pub unsafe fn load(
    bytes: usize,
    base: Address,
    at: &Buffer,
    valid: Option<&Buffer>,
    out: &Buffer,
    len: usize,
) {
    unsafe fn words<W: Element>(base: Address, at: &[u64], valid: Option<&[u8]>, out: &Buffer) {
        // If the compiler saw the zero, it would branch around the load.
        let zero = W::zeroed();
        let zero = std::hint::black_box(&raw const zero);
        // SAFETY: the promise of `load`'s caller.
        unsafe {
            let places = zip(values_mut::<W>(out, at.len()), at);
            match valid {
                None => places.for_each(|(slot, &at)| *slot = *element(base, at)),
                Some(valid) => zip(places, valid).for_each(|((slot, &at), &valid)| {
                    *slot = *std::hint::select_unpredictable(
                        valid != 0,
                        element::<W>(base, at).cast_const(),
                        zero,
                    );
                }),
            }
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        by_word!(bytes, words(base, values(at, len), valid.map(|valid| values(valid, len)), out))
    }
}

/// # Safety
/// Those bytes can be read and written, and lie apart.
pub unsafe fn copy(from: Address, to: Address, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { ptr::copy_nonoverlapping(element::<u8>(from, 0), element(to, 0), bytes) }
}

/// # Safety
/// As for [`Machine::write`](super::Machine::write).
pub unsafe fn write(
    action: Action,
    bytes: usize,
    base: Address,
    [at, new]: [&Buffer; 2],
    len: usize,
) {
    unsafe fn store<W: Element>(base: Address, at: &[u64], new: &Buffer) {
        // SAFETY: the promise of `write`'s caller.
        zip(at, values::<W>(new, at.len()))
            .for_each(|(&at, &value)| unsafe { *element(base, at) = value });
    }
    // SAFETY: the caller's promise. All who share the word use it as an atomic.
    let shared = |at| unsafe { AtomicU64::from_ptr(element(base, at)) };
    let at = values(at, len);
    match action {
        // SAFETY: the caller's promise.
        Action::Store => unsafe { by_word!(bytes, store(base, at, new)) },
        Action::Report => {
            values::<u64>(new, len).iter().for_each(|bad| _ = shared(0).fetch_max(!bad, Relaxed))
        }
        Action::Tally => {
            let mut local = [0u64; LOCAL_TALLIES];
            for (&at, &amount) in zip(at, values::<u64>(new, len)) {
                match local.get_mut(at as usize) {
                    Some(sum) => *sum = sum.wrapping_add(amount),
                    None => _ = shared(at).fetch_add(amount, Relaxed),
                }
            }
            zip(0.., local)
                .filter(|&(_, sum)| sum != 0)
                .for_each(|(at, sum)| _ = shared(at).fetch_add(sum, Relaxed));
        }
    }
}

pub fn kept(condition: &[u8], lanes: &mut [u64]) -> usize {
    // Multiplying by this gathers the low bit of each of eight bytes into the top byte.
    const PACKER: u64 = 0x0102_0408_1020_4080;
    let ((groups, rest), mut count) = (condition.as_chunks::<64>(), 0);
    let mut keep = |lane| (lanes[count], count) = (lane, count + 1);
    for (group, first) in zip(groups, (0..).step_by(64)) {
        let eights = group.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
        let mut bits = eights.rfold(0, |bits, eight| bits << 8 | eight.wrapping_mul(PACKER) >> 56);
        while bits != 0 {
            keep(first + u64::from(bits.trailing_zeros()));
            bits &= bits - 1;
        }
    }
    zip(64 * groups.len() as u64.., rest)
        .filter(|(_, holds)| **holds != 0)
        .for_each(|(lane, _)| keep(lane));
    count
}

pub fn running_sum(each: &[u64], sums: &mut [u64]) -> u64 {
    let mut total = 0;
    for (sum, value) in zip(sums, each) {
        *sum = total;
        total += value;
    }
    total
}

/// Finds the outer lane of each iteration from `first` on. It counts the loops that start at each
/// iteration and scans the counts, so that no branch depends on a loop's length.
pub fn find_parents(firsts: &[u64], first: u64, parents: &mut [u64]) {
    let [begun, reached] = [first + 1, first + parents.len() as u64]
        .map(|iteration| firsts.partition_point(|&own| own < iteration));
    parents.fill(0);
    firsts[begun..reached].iter().for_each(|own| parents[(own - first) as usize] += 1);
    let mut parent = begun as u64 - 1;
    for slot in parents {
        parent += *slot;
        *slot = parent;
    }
}
