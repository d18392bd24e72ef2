//! An order within rows that depends on nothing but their values.

use crate::{Element, Number, Order, RaggedDeviceArray, Result};

/// Sorts each row by its elements' words, of which the first counts most.
pub fn ordered_by_bits<T: Element>(rows: RaggedDeviceArray<T>) -> Result<RaggedDeviceArray<T>> {
    match align_of::<T>() {
        8.. => ordered_by_words::<T, u64>(rows),
        4.. => ordered_by_words::<T, u32>(rows),
        _ => ordered_by_words::<T, u8>(rows),
    }
}

/// A stable sort by each word in turn, from the last.
fn ordered_by_words<T: Element, Word: Number>(
    rows: RaggedDeviceArray<T>,
) -> Result<RaggedDeviceArray<T>> {
    (0..size_of::<T>()).step_by(size_of::<Word>()).rev().try_fold(rows, |rows, offset| {
        let keys = rows.values().field::<Word>(offset).flatten()?;
        rows.row_sort_by_key(&keys.with_lengths(rows.offsets())?, Order::Ascending)
    })
}
