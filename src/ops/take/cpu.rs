//! Taking and scattering on the CPU.

use super::Scope;
use crate::ops::listed::{each_row, unsigned};
use crate::rows::{FirstBadOnHost, HostRows, HostRowsMut};
use crate::{Element, Index};

/// Returns the first entry that is out of range.
pub fn take<T: Element, I: Index>(
    from: HostRows<T>,
    positions: HostRows<I>,
    scope: Scope,
    out: HostRowsMut<T>,
) -> Option<usize> {
    let first_bad = FirstBadOnHost::default();
    out.for_each_piece(|row, columns, piece| {
        let values = from.row(if scope == Scope::OnlyRow { 0 } else { row });
        let entries = positions.shape().begin_of(row) + columns.start..;
        for ((slot, &position), entry) in
            piece.iter_mut().zip(&positions.row(row)[columns]).zip(entries)
        {
            match values.get(unsigned(position)) {
                Some(&value) => *slot = value,
                None if scope == Scope::OwnRowOrNone && unsigned(position) == usize::MAX => {}
                None => return first_bad.report(entry),
            }
        }
    });
    first_bad.read()
}

/// Writes `value(row, position)` at each index, in order.
pub fn scatter<T: Element, I: Index>(
    to: &mut [T],
    indices: HostRows<I>,
    value: impl Fn(usize, usize) -> T,
) {
    for (row, indices) in each_row(indices).enumerate() {
        for (position, &index) in indices.iter().enumerate() {
            to[unsigned(index)] = value(row, position);
        }
    }
}
