//! Transposing on the CPU, by halving the longer side until a patch fits the cache.

use std::ops::Range;

use crate::Element;
use crate::rows::{HostRows, HostRowsMut, join};

/// The most elements that are moved in one go.
const PATCH: usize = 1024;
/// Halves of at least this many elements are offered to other threads.
const SHARED: usize = 1 << 15;

pub fn transpose<T: Element>(
    from: HostRows<T>,
    to: &HostRowsMut<T>,
    rows: Range<usize>,
    columns: Range<usize>,
) {
    let elements = rows.len() * columns.len();
    if elements <= PATCH {
        return move_patch(from, to, rows, columns);
    }
    let (mut first, mut second) = ([rows.clone(), columns.clone()], [rows, columns]);
    let longer = usize::from(first[1].len() > first[0].len());
    let middle = first[longer].start.midpoint(first[longer].end);
    (first[longer].end, second[longer].start) = (middle, middle);
    let half = |[rows, columns]: [Range<usize>; 2]| transpose(from, to, rows, columns);
    if elements < 2 * SHARED {
        half(first);
        half(second);
    } else {
        join(|| half(first), || half(second));
    }
}

fn move_patch<T: Element>(
    from: HostRows<T>,
    to: &HostRowsMut<T>,
    rows: Range<usize>,
    columns: Range<usize>,
) {
    for row in rows {
        for (column, &value) in columns.clone().zip(&from.row(row)[columns.clone()]) {
            // SAFETY: `to` has a row for each column and a column for each row, and no two patches
            // share a cell.
            unsafe { to.start_of(column).add(row).write(value) };
        }
    }
}
