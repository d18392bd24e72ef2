//! Pooling on the CPU. The order of operations depends on the width and a run's length alone, and
//! never on the number of threads.

use std::ops::Range;

use num_traits::Zero;

use super::Runs;
use crate::device::host_slice;
use crate::rows::{HostRows, HostRowsMut, HostShape, HostStarts, IndexType, join};
use crate::{ArrayRef, Element, Layout, PitchedRef};

/// The most columns that are worked on together, so that their states stay in the cache.
const PANEL: usize = 1024;
/// The most values in one task.
const GRAIN: usize = 1 << 16;

/// `lift(value, cell)` gives a value's state, and `merge(earlier, later)` joins two.
pub struct Monoid<S, Lift, Merge> {
    pub identity: S,
    pub lift: Lift,
    pub merge: Merge,
}

pub fn sum<T, S: Zero, Lift: Fn(T, Cell) -> S>(lift: Lift) -> Monoid<S, Lift, impl Fn(S, S) -> S> {
    Monoid { identity: S::zero(), lift, merge: |a, b| a + b }
}

/// Where a value lies.
#[derive(Clone, Copy)]
pub struct Cell {
    pub run: usize,
    /// Of its row, within the run.
    pub position: usize,
    pub column: usize,
}

/// Which result a state is for.
pub struct Place {
    pub run: usize,
    pub column: usize,
    /// Of the run.
    pub length: usize,
}

/// `finish` puts each state's result in its slot of `out`, which has a row for each run.
pub fn pool<T: Element, S: Copy + Send + Sync, U: Element>(
    array: &PitchedRef<T>,
    runs: &Runs,
    monoid: Monoid<S, impl Fn(T, Cell) -> S + Sync, impl Fn(S, S) -> S + Sync>,
    out: &mut ArrayRef<U, impl Layout>,
    finish: impl Fn(S, Place, &mut U) + Sync,
) {
    assert_eq!([out.rows(), out.shape().longest()], [runs.shape.rows(), array.width()]);
    let members = runs.members.map(|listed| (listed.rows.host_starts(), listed.index_type));
    let (rows, out) = (array.on_host(), out.on_host_mut());
    Traversal { monoid, finish, rows, members, runs: runs.shape.on_host(), out }
        .share(0..runs.shape.rows(), 0..array.width());
}

struct Traversal<'a, T, M, F, U> {
    monoid: M,
    finish: F,
    rows: HostRows<'a, T>,
    /// Which of the array's rows each run takes, unless they are in order.
    members: Option<(HostStarts<'a>, IndexType)>,
    runs: HostShape<'a>,
    out: HostRowsMut<'a, U>,
}

fn halves(range: &Range<usize>) -> (Range<usize>, Range<usize>) {
    let middle = range.start.midpoint(range.end);
    (range.start..middle, middle..range.end)
}

impl<T: Element, S: Copy + Send + Sync, Lift, Merge, F, U: Element>
    Traversal<'_, T, Monoid<S, Lift, Merge>, F, U>
where
    Lift: Fn(T, Cell) -> S + Sync,
    Merge: Fn(S, S) -> S + Sync,
    F: Fn(S, Place, &mut U) + Sync,
{
    fn share(&self, runs: Range<usize>, columns: Range<usize>) {
        let rows = self.runs.begin_of(runs.end) - self.runs.begin_of(runs.start);
        if columns.len() > PANEL {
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
        let mut states = vec![self.monoid.identity; columns.len()];
        for run in runs {
            let length = self.runs.length_of(run);
            self.fold(run, 0..length, &columns, &mut states);
            let start = self.out.start_of(run);
            for (column, state) in columns.clone().zip(&mut states) {
                let state = std::mem::replace(state, self.monoid.identity);
                // SAFETY: `out` has this cell, and no other task has both its run and its column.
                (self.finish)(state, Place { run, column, length }, unsafe {
                    &mut *start.add(column)
                });
            }
        }
    }

    /// Merges some of a run's rows into the states of some columns.
    fn fold(&self, run: usize, rows: Range<usize>, columns: &Range<usize>, states: &mut [S]) {
        if rows.len() > GRAIN / columns.len() {
            let ((upper, lower), mut later) =
                (halves(&rows), vec![self.monoid.identity; columns.len()]);
            join(
                || self.fold(run, upper, columns, states),
                || self.fold(run, lower, columns, &mut later),
            );
            states
                .iter_mut()
                .zip(later)
                .for_each(|(state, later)| *state = (self.monoid.merge)(*state, later));
            return;
        }
        for row in rows {
            let values = &self.row(run, row)[columns.clone()];
            for ((state, &value), column) in states.iter_mut().zip(values).zip(columns.clone()) {
                *state = (self.monoid.merge)(
                    *state,
                    (self.monoid.lift)(value, Cell { run, position: row, column }),
                );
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
