//! The CPU's own steps. The twins of `kernels/steps.cu`.

use std::iter::zip;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::device::{Address, Buffer, host_slice_mut};
use crate::program::dag::Action;
use crate::{Element, Result};

/// Sums that a batch adds up by itself first, so that threads seldom meet.
const NEAR_TALLIES: usize = 512;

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
        let zero = W::zeroed();
        // SAFETY: the promise of `load`'s caller.
        unsafe {
            let places = zip(values_mut::<W>(out, at.len()), at);
            match valid {
                None => places.for_each(|(slot, &at)| *slot = *element(base, at)),
                Some(valid) => zip(places, valid).for_each(|((slot, &at), &valid)| {
                    *slot = *std::hint::select_unpredictable(
                        valid != 0,
                        element::<W>(base, at).cast_const(),
                        &raw const zero,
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
            let mut near = [0u64; NEAR_TALLIES];
            for (&at, &amount) in zip(at, values::<u64>(new, len)) {
                match near.get_mut(at as usize) {
                    Some(sum) => *sum = sum.wrapping_add(amount),
                    None => _ = shared(at).fetch_add(amount, Relaxed),
                }
            }
            zip(0.., near)
                .filter(|&(_, sum)| sum != 0)
                .for_each(|(at, sum)| _ = shared(at).fetch_add(sum, Relaxed));
        }
    }
}

pub fn kept(condition: &Buffer, len: usize) -> Result<(Buffer, usize)> {
    let (mut out, mut count) = (Buffer::new::<u64>(condition.device(), len)?, 0);
    let lanes = out.on_host_mut::<u64>();
    for (lane, &holds) in zip(0.., values::<u8>(condition, len)) {
        lanes[count] = lane;
        count += usize::from(holds != 0);
    }
    Ok((out, count))
}

pub fn running_sum(each: &Buffer, len: usize) -> Result<(Buffer, u64)> {
    let (mut out, mut total) = (Buffer::new::<u64>(each.device(), len)?, 0);
    for (sum, value) in zip(out.on_host_mut::<u64>(), values::<u64>(each, len)) {
        *sum = total;
        total += value;
    }
    Ok((out, total))
}

/// Counts the loops that start at each turn, and adds those up, so that no branch depends on a length.
///
/// # Safety
/// The last two columns are new, and so hold zeros.
pub unsafe fn number_turns(
    [firsts, parents, numbers]: [&Buffer; 3],
    loops: usize,
    first: u64,
    len: usize,
) {
    // SAFETY: the caller's promise.
    let (parents, numbers) =
        unsafe { (values_mut::<u64>(parents, len), values_mut::<u64>(numbers, len)) };
    let firsts = values::<u64>(firsts, loops);
    let [begun, reached] =
        [first + 1, first + len as u64].map(|turn| firsts.partition_point(|&own| own < turn));
    firsts[begun..reached].iter().for_each(|own| parents[(own - first) as usize] += 1);
    let mut parent = begun as u64 - 1;
    for ((slot, number), turn) in zip(zip(parents, numbers), first..) {
        parent += *slot;
        (*slot, *number) = (parent, turn - firsts[parent as usize]);
    }
}
