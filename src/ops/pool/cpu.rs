//! Pooling on the CPU. The order of operations depends on the width and a run's length alone, and
//! never on the number of threads.

use std::ops::Range;

use super::{Pool, Runs};
use crate::ops::listed::Listed;
use crate::rows::{HostRows, HostRowsMut, HostShape, join};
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
    let members = Members::new(runs.members);
    let (rows, width) = (array.on_host(), array.width());
    Traversal { pool, rows, members, runs: runs.shape.on_host(), out }
        .share(0..runs.shape.rows(), 0..width);
}

struct Traversal<'a, T, P: Pool<T>> {
    pool: &'a P,
    rows: HostRows<'a, T>,
    members: Members<'a>,
    runs: HostShape<'a>,
    out: HostRowsMut<'a, P::Output>,
}

/// Which of the array's rows each run takes.
enum Members<'a> {
    InOrder,
    Narrow(HostRows<'a, u32>),
    Wide(HostRows<'a, u64>),
}

impl<'a> Members<'a> {
    fn new(listed: Option<Listed<'a>>) -> Self {
        let Some(Listed { rows, .. }) = listed else { return Self::InOrder };
        // SAFETY: the rows are borrowed for `'a`, and hold integers of this size.
        unsafe {
            match rows.element_bytes {
                4 => Self::Narrow(HostRows::new(rows)),
                _ => Self::Wide(HostRows::new(rows)),
            }
        }
    }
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
        self.rows.row(match self.members {
            Members::InOrder => self.runs.begin_of(run) + position,
            Members::Narrow(members) => members.row(run)[position] as usize,
            Members::Wide(members) => members.row(run)[position] as usize,
        })
    }
}
