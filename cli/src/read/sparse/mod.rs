//! Turns the entries of a sparse matrix, in any order, into rows.

mod cells;
mod sort;

use anyhow::{Context, Result};

use super::{Element, Table, memory};
pub use cells::Cells;

/// Empty rows cost memory but no bytes of the file, so only a limit bounds them.
pub const MAX_ROWS: usize = 1 << 28;
pub const MAX_COLUMNS: usize = u32::MAX as usize;

/// Rows with their columns in order and duplicates summed. The file counts rows and columns from
/// `first_index`, and so do errors.
pub fn into_rows<T: Element>(
    mut cells: Cells,
    mut values: Vec<T>,
    first_index: u64,
) -> Result<Table> {
    sort::by_cell(&mut cells, &mut values);
    let mut offsets: Vec<usize> = memory::zeros(cells.rows() + 1)?;
    let (mut kept, mut previous) = (0, None);
    for entry in 0..values.len() {
        let (row, column) = cells.get(entry);
        if previous.replace((row, column)) == Some((row, column)) {
            values[kept - 1] = values[kept - 1].checked_sum(values[entry]).with_context(|| {
                let [row, column] = [row, column].map(|index| u64::from(index) + first_index);
                format!(
                    "the sum of the entries at row {row}, column {column} does not fit {}; \
                     --dtype picks another type",
                    T::TYPE_NAME
                )
            })?;
        } else {
            values[kept] = values[entry];
            kept += 1;
            offsets[row as usize + 1] += 1;
        }
    }
    for row in 0..cells.rows() {
        offsets[row + 1] += offsets[row];
    }
    values.truncate(kept);
    values.shrink_to_fit();
    Ok(Table { offsets, values: T::into_values(values), notes: Vec::new() })
}
