//! The CPU's inner loops. They work on groups of neighbours, which the compiler turns into vector
//! instructions, and avoid branching on a row's length, which the processor cannot predict.

use std::array::from_fn;
use std::hint::black_box;

use bytemuck::{bytes_of, bytes_of_mut};
use num_traits::Zero;

use crate::Number;
use crate::ops::number::{cast, is_nan};

pub const LANES: usize = 8;
pub type Group<T> = [T; LANES];
/// Two groups to a step halve the number of ways in which a short row's loop can end.
type Pair<T> = [Group<T>; 2];
/// Two groups that may overlap.
type LoosePair<'a, T> = [&'a Group<T>; 2];
const PAIR: usize = 2 * LANES;

/// Folds in several independent chains.
#[inline(always)]
pub fn fold_in_lanes<T: Copy, S: Copy>(
    values: &[T],
    identity: S,
    lift: impl Fn(T) -> S,
    merge: impl Fn(S, S) -> S,
) -> S {
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut state = identity;
    if !groups.is_empty() {
        let mut lanes = [identity; LANES];
        for group in groups {
            prefetch_beyond(group);
            lanes = from_fn(|lane| merge(lanes[lane], lift(group[lane])));
        }
        state = merge_lanes(lanes, &merge);
    }
    rest.iter().fold(state, |state, &value| merge(state, lift(value)))
}

/// The sum of `term` of each value.
#[inline(always)]
pub fn sum_of<T: Copy, S: Copy + Zero>(values: &[T], term: impl Fn(T) -> S) -> S {
    fold_in_lanes(values, S::zero(), term, |a, b| a + b)
}

/// The sum of the values themselves, which needs no loop over those that fill no group.
#[inline(always)]
pub fn sum<T: Number>(values: &[T]) -> T::Carry {
    let add = |a: T::Carry, b| a + b;
    let add_pair =
        |low: &Group<T>, high: &Group<T>| zip_lanes(low, high, |a, b| add(cast(a), cast(b)));
    let lanes = if let Some(group) = values.as_array::<LANES>() {
        from_fn(|lane| cast(group[lane]))
    } else if let Some((pairs, [&low, &high])) = pairs_and_last(values) {
        // The last pair must give each value that the others leave just once.
        let left = values.len() - pairs.len() * PAIR;
        let from_low = (left + LANES).saturating_sub(values.len().min(PAIR));
        let end_of = |group, count: usize| splice([T::zero(); LANES], LANES - count, group);
        let mut lanes = add_pair(&end_of(low, from_low), &end_of(high, left - from_low));
        for pair @ [low, high] in pairs {
            prefetch_beyond(pair);
            lanes = zip_lanes(&lanes, &add_pair(low, high), add);
        }
        lanes
    } else {
        return sum_of(values, cast);
    };
    // Adding zero turns -0 into 0, as a sum that starts from zero does.
    merge_lanes(lanes, add) + Zero::zero()
}

/// The greatest or the least of some values, or a NaN if they have one.
#[inline(always)]
pub fn extreme<T: Number, const GREATEST: bool>(values: &[T], identity: T) -> T {
    // A comparison that passes over NaN is one instruction, and so is the addition that notes it.
    let better = |a: T, b: T| if beats::<T, GREATEST>(b, a) { b } else { a };
    let note_nan = |a: T, b: T| match T::DTYPE {
        dtype if dtype.is_float() && !dtype.is_half() => a + b,
        _ if is_nan(b) => b,
        _ => a,
    };
    let (best, note) = if let Some(&group) = values.as_array() {
        (merge_lanes(group, better), merge_lanes(group, note_nan))
    } else if let Some((pairs, [low, high])) = pairs_and_last(values) {
        // To see a value twice does no harm.
        let (mut best, mut notes) = (zip_lanes(low, high, better), zip_lanes(low, high, note_nan));
        for pair @ [low, high] in pairs {
            prefetch_beyond(pair);
            best = zip_lanes(&best, &zip_lanes(low, high, better), better);
            notes = zip_lanes(&notes, &zip_lanes(low, high, note_nan), note_nan);
        }
        (merge_lanes(best, better), merge_lanes(notes, note_nan))
    } else {
        let step = |(best, note), &value| (better(best, value), note_nan(note, value));
        values.iter().fold((identity, T::zero()), step)
    };
    // Opposite infinities also add up to NaN, so the search may find none.
    if is_nan(note) { first_nan(values).map_or(best, |at| values[at]) } else { best }
}

/// The first position of `best`, which is the [`extreme`] of these values.
#[inline(always)]
pub fn position_of<T: Number, const GREATEST: bool>(values: &[T], best: T) -> Option<usize> {
    if is_nan(best) {
        return first_nan(values);
    }
    let Some((pairs, last)) = pairs_and_last(values) else {
        return values.iter().position(|&value| !beats::<T, GREATEST>(best, value));
    };
    let last_start = values.len().saturating_sub(PAIR);
    let last_ties = lanes_that_tie::<T, GREATEST>(last, best);
    let last_ties = last_ties & 0xff | last_ties >> LANES << (values.len().min(PAIR) - LANES);
    let ties = pairs.iter().map(|pair| lanes_that_tie::<T, GREATEST>(pair.each_ref(), best));
    if values.len() <= u64::BITS as usize {
        // To stop early would save less than its mispredicted branch costs.
        let mut all = last_ties << last_start;
        for (number, ties) in ties.enumerate() {
            all |= ties << (number * PAIR);
        }
        return Some(all.trailing_zeros() as usize);
    }
    for (number, ties) in ties.enumerate() {
        if ties != 0 {
            return Some(number * PAIR + ties.trailing_zeros() as usize);
        }
    }
    Some(last_start + last_ties.trailing_zeros() as usize)
}

/// A bit for each value that `best` does not beat.
#[inline(always)]
fn lanes_that_tie<T: Number, const GREATEST: bool>([low, high]: LoosePair<T>, best: T) -> u64 {
    let mask = |value| -i32::from(!beats::<T, GREATEST>(best, value));
    let masks: [Group<i32>; 2] =
        [from_fn(|lane| mask(low[lane])), from_fn(|lane| mask(high[lane]))];
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instructions, which the compiler does not find by itself.
    unsafe {
        use std::arch::x86_64::{__m128i, _mm_movemask_epi8, _mm_packs_epi16, _mm_packs_epi32};
        let [a, b, c, d]: [__m128i; 4] = bytemuck::cast(masks);
        _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d))) as u64
    }
    #[cfg(not(target_arch = "x86_64"))]
    masks.as_flattened().iter().rfold(0, |bits, mask| bits << 1 | (mask & 1) as u64)
}

/// The first `len` values, and then `fill`. It is quickest if `values` goes on for a whole group.
#[inline(always)]
pub fn pad<T: Number>(values: &[T], len: usize, fill: T) -> Group<T> {
    prefetch_beyond(values);
    let mut spare;
    let group = match values.first_chunk() {
        Some(group) => group,
        None => {
            spare = [fill; LANES];
            spare[..len].copy_from_slice(&values[..len]);
            &spare
        }
    };
    splice(*group, len, [fill; LANES])
}

/// Covers the values with whole pairs of groups. The last pair may overlap the one before it.
#[inline(always)]
fn pairs_and_last<T>(values: &[T]) -> Option<(&[Pair<T>], LoosePair<'_, T>)> {
    let high = values.last_chunk()?;
    let low = values[values.len().saturating_sub(PAIR)..].first_chunk()?;
    let (groups, _) = values[..values.len() - 1].as_chunks();
    Some((groups.as_chunks().0, [low, high]))
}

#[inline(always)]
fn zip_lanes<T: Copy, S>(a: &Group<T>, b: &Group<T>, merge: impl Fn(T, T) -> S) -> Group<S> {
    from_fn(|lane| merge(a[lane], b[lane]))
}

/// `head` before lane `at`, and `tail` from there on. It masks bytes, since a choice between two
/// floats would compile to a branch.
#[inline(always)]
fn splice<T: Number>(mut head: Group<T>, at: usize, tail: Group<T>) -> Group<T> {
    const WIDEST: usize = size_of::<Group<u64>>();
    static ONES_THEN_ZEROS: [[u8; WIDEST]; 2] = [[!0; WIDEST], [0; WIDEST]];
    let mask =
        &ONES_THEN_ZEROS.as_flattened()[WIDEST - at * size_of::<T>()..][..size_of_val(&head)];
    for ((head, tail), mask) in bytes_of_mut(&mut head).iter_mut().zip(bytes_of(&tail)).zip(mask) {
        *head = *head & mask | tail & !mask;
    }
    head
}

#[inline(always)]
fn beats<T: Number, const GREATEST: bool>(a: T, b: T) -> bool {
    if GREATEST { a > b } else { a < b }
}

#[cold]
fn first_nan<T: Number>(values: &[T]) -> Option<usize> {
    values.iter().position(|&value| is_nan(value))
}

#[inline(always)]
pub fn merge_lanes<S: Copy>(lanes: Group<S>, merge: impl Fn(S, S) -> S) -> S {
    // If the compiler sees the last steps, it narrows all the vectors before them to match.
    let four: [S; 4] = black_box(from_fn(|lane| merge(lanes[lane], lanes[lane + 4])));
    merge(merge(four[0], four[2]), merge(four[1], four[3]))
}

/// Asks for the memory four pages further on. The processor's own prefetching stops at each page's end.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch_beyond<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().cast::<i8>().wrapping_add(16384));
    }
}
