//! Sorts entries where they lie, since a second copy would double the memory of reading a matrix.
//!
//! It is a radix sort from the top digit down. Parts that fit the cache are finished in a copy.

use std::ops::Range;

use super::Cells;

/// Few enough groups that the places being written stay in the cache.
const GROUP_BITS: u32 = 10;
/// The longest part that is copied.
const CACHED_ENTRIES: usize = 1 << 16;

pub fn by_cell<T: Copy + Default>(cells: &mut Cells, values: &mut [T]) {
    let all = 0..values.len();
    Entries { cells, values, copy: Vec::new() }.sort(all);
}

/// Turns counts into their running sum.
pub fn accumulate(counts: &mut [usize]) {
    let mut sum = 0;
    for count in counts {
        sum += *count;
        *count = sum;
    }
}

struct Entries<'a, T> {
    cells: &'a mut Cells,
    values: &'a mut [T],
    copy: Vec<(u64, T)>,
}

impl<T: Copy + Default> Entries<'_, T> {
    fn sort(&mut self, part: Range<usize>) {
        let keys = part.clone().map(|entry| self.cells.key(entry));
        if keys.clone().is_sorted() {
            return;
        }
        if part.len() <= CACHED_ENTRIES {
            let groups = Groups::count(keys, part.len().ilog2(), 0);
            return self.sort_in_copy(part, groups);
        }
        let groups = Groups::count(keys, GROUP_BITS, part.start);
        let mut next = groups.bounds.clone();
        for (group, &end) in groups.bounds[1..].iter().enumerate() {
            // Each swap puts one entry in its group for good. Unlike following a cycle, sweeping
            // lets the processor wait for several of them at once.
            while next[group] < end {
                for entry in next[group]..end {
                    let key = self.cells.key(entry);
                    let home = &mut next[groups.of(key)];
                    self.cells.set_key(entry, self.cells.key(*home));
                    self.cells.set_key(*home, key);
                    self.values.swap(entry, *home);
                    *home += 1;
                }
            }
        }
        for group in groups.bounds.windows(2) {
            self.sort(group[0]..group[1]);
        }
    }

    /// There are about as many groups as entries, so that few are left to compare.
    fn sort_in_copy(&mut self, part: Range<usize>, mut groups: Groups) {
        self.copy.resize(part.len(), Default::default());
        for entry in part.clone() {
            let key = self.cells.key(entry);
            let group = groups.of(key);
            self.copy[groups.bounds[group]] = (key, self.values[entry]);
            groups.bounds[group] += 1;
        }
        for group in self.copy.chunk_by_mut(|a, b| groups.of(a.0) == groups.of(b.0)) {
            group.sort_unstable_by_key(|pair| pair.0);
        }
        for (entry, &(key, value)) in part.zip(&self.copy) {
            self.cells.set_key(entry, key);
            self.values[entry] = value;
        }
    }
}

/// The range of some keys, cut into equal steps.
struct Groups {
    least: u64,
    shift: u32,
    /// Where each group will start, and the last end.
    bounds: Vec<usize>,
}

impl Groups {
    /// At most `1 << bits` groups, of which the first starts at `start`.
    fn count(keys: impl Iterator<Item = u64> + Clone, bits: u32, start: usize) -> Self {
        let extremes = |(least, most): (u64, u64), key| (least.min(key), most.max(key));
        let (least, most) = keys.clone().fold((u64::MAX, 0), extremes);
        let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(bits);
        let mut groups = Self { least, shift, bounds: Vec::new() };
        let mut bounds = vec![0; groups.of(most) + 2];
        keys.for_each(|key| bounds[groups.of(key) + 1] += 1);
        bounds[0] = start;
        accumulate(&mut bounds);
        groups.bounds = bounds;
        groups
    }

    #[inline(always)]
    fn of(&self, key: u64) -> usize {
        ((key - self.least) >> self.shift) as usize
    }
}
