//! Pooling on the CPU. The order of operations depends on the width and a run's length alone, and
//! never on the number of threads.

use std::ops::Range;

use super::{Pool, Runs};
use crate::device::host_slice;
use crate::rows::{HostRows, HostRowsMut, HostShape, HostStarts, IndexType, join};
use crate::{Element, PitchedRef};

/// The most columns that are worked on together, so that their states stay in the cache.
const BAND: usize = 1024;
/// The most values in one task.
const GRAIN: usize = 1 << 16;

pub fn pool<T: Element, P: Pool<T>>(
    pool: &P,
    array: &PitchedRef<T>,
    runs: &Runs,
    out: HostRowsMut<P::Output>,
) {
    let members = runs.members.map(|listed| (listed.rows.host_starts(), listed.index_type));
    let (rows, width) = (array.on_host(), array.width());
    Traversal { pool, rows, members, runs: runs.shape.on_host(), out }
        .share(0..runs.shape.rows(), 0..width);
}

struct Traversal<'a, T, P: Pool<T>> {
    pool: &'a P,
    rows: HostRows<'a, T>,
    /// Which of the array's rows each run takes, unless they are in order.
    members: Option<(HostStarts<'a>, IndexType)>,
    runs: HostShape<'a>,
    out: HostRowsMut<'a, P::Output>,
}

fn halves(range: &Range<usize>) -> (Range<usize>, Range<usize>) {
    let middle = range.start.midpoint(range.end);
    (range.start..middle, middle..range.end)
}

impl<T: Element, P: Pool<T>> Traversal<'_, T, P> {
    fn share(&self, runs: Range<usize>, columns: Range<usize>) {
        let rows = self.runs.begin_of(runs.end) - self.runs.begin_of(runs.start);
        if columns.len() > BAND {
            let (left, right) = halves(&columns);
            join(|| self.share(runs.clone(), left), || self.share(runs.clone(), right));
        } else if runs.len() > 1 && rows + runs.len() > GRAIN / columns.len() {
            let (upper, lower) = halves(&runs);
            join(|| self.share(upper, columns.clone()), || self.share(lower, columns.clone()));
        } else {
            self.finish(runs, columns);
        }
    }

    fn finish(&self, runs: Range<usize>, columns: Range<usize>) {
        let mut states = vec![P::identity(); columns.len()];
        for run in runs {
            let length = self.runs.length_of(run);
            self.fold(run, 0..length, &columns, &mut states);
            let start = self.out.start_of(run);
            for (column, state) in columns.clone().zip(&mut states) {
                let result = self.pool.finish(std::mem::replace(state, P::identity()), length);
                // SAFETY: `out` has this cell, and no other task has both its run and its column.
                unsafe { start.add(column).write(result) };
            }
        }
    }

    /// Merges some of a run's rows into the states of some columns.
    fn fold(
        &self,
        run: usize,
        rows: Range<usize>,
        columns: &Range<usize>,
        states: &mut [P::State],
    ) {
        if rows.len() > GRAIN / columns.len() {
            let ((upper, lower), mut later) = (halves(&rows), vec![P::identity(); columns.len()]);
            join(
                || self.fold(run, upper, columns, states),
                || self.fold(run, lower, columns, &mut later),
            );
            states
                .iter_mut()
                .zip(later)
                .for_each(|(state, later)| *state = P::merge(*state, later));
            return;
        }
        for row in rows {
            let values = &self.row(run, row)[columns.clone()];
            for ((state, &value), column) in states.iter_mut().zip(values).zip(columns.clone()) {
                *state = P::merge(*state, self.pool.lift(value, column));
            }
        }
    }

    fn row(&self, run: usize, position: usize) -> &[T] {
        let Some((lists, index_type)) = self.members else {
            return self.rows.row(self.runs.begin_of(run) + position);
        };
        // SAFETY: this is a row of the bags, which are borrowed and hold integers of that type.
        let list = unsafe {
            host_slice(lists.start_of(run), self.runs.length_of(run) * index_type.bytes())
        };
        self.rows.row(index_type.read(list, position) as usize)
    }
}
