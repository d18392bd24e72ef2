//! Turns the entries of a sparse matrix, in any order, into rows.

mod cells;
mod sort;

use anyhow::{Error, Result, anyhow};

use super::{Element, HostRows, memory};
pub use cells::Cells;
use sort::accumulate;

/// Empty rows cost memory but no bytes of the file, so only a limit bounds them.
pub const MAX_ROWS: usize = 1 << 28;
pub const MAX_COLUMNS: usize = u32::MAX as usize;
/// How many entries find their places before any is written. Both steps miss the cache, and apart
/// the processor can wait for many misses at once.
const BATCH: usize = 256;

pub struct Matrix {
    pub rows: HostRows,
    /// The column of each value, or nothing unless they were asked for.
    pub columns: Vec<u32>,
    pub width: usize,
}

impl Matrix {
    pub fn new<T: Element>(
        offsets: Vec<usize>,
        values: Vec<T>,
        columns: Vec<u32>,
        width: usize,
    ) -> Self {
        Self {
            rows: HostRows {
                name: None,
                offsets,
                values: T::into_values(values),
                notes: Vec::new(),
            },
            columns,
            width,
        }
    }
}

/// Rows with their columns in order and duplicates summed. The file counts rows and columns from
/// `first_index`, and so do errors.
pub fn into_rows<T: Element>(
    mut cells: Cells,
    mut values: Vec<T>,
    first_index: u64,
) -> Result<Matrix> {
    sort_and_sum(&mut cells, &mut values, first_index)?;
    let mut offsets: Vec<usize> = memory::zeros(cells.rows() + 1)?;
    for entry in 0..values.len() {
        offsets[cells.get(entry).0 as usize + 1] += 1;
    }
    accumulate(&mut offsets);
    values.shrink_to_fit();
    let mut columns = memory::zeros(if cells.keeps_columns { values.len() } else { 0 })?;
    columns.iter_mut().enumerate().for_each(|(entry, column)| *column = cells.get(entry).1);
    Ok(Matrix::new(offsets, values, columns, cells.width))
}

/// As `into_rows`, for the upper triangle of a square matrix. `mirror` gives the value that stands
/// across the diagonal, if it fits.
pub fn into_mirrored_rows<T: Element>(
    mut cells: Cells,
    mut upper: Vec<T>,
    first_index: u64,
    mirror: impl Fn(T) -> Option<T>,
) -> Result<Matrix> {
    sort_and_sum(&mut cells, &mut upper, first_index)?;
    let mut offsets: Vec<usize> = memory::zeros(cells.rows() + 1)?;
    for entry in 0..upper.len() {
        let (row, column) = cells.get(entry);
        offsets[row as usize + 1] += 1;
        offsets[column as usize + 1] += usize::from(row != column);
    }
    accumulate(&mut offsets);

    // A row gets its images from the rows above, in order, and then its own entries: no more sorting.
    let mut values = memory::zeros(offsets[cells.rows()])?;
    let mut columns = memory::zeros(if cells.keeps_columns { values.len() } else { 0 })?;
    let mut placed = Vec::new();
    for (first, batch) in (0..).step_by(BATCH).zip(upper.chunks(BATCH)) {
        let mut append = |row: u32, column, value| {
            placed.push((offsets[row as usize], column, value));
            offsets[row as usize] += 1;
        };
        for (entry, &value) in (first..).zip(batch) {
            let (row, column) = cells.get(entry);
            append(row, column, value);
            if row != column {
                append(
                    column,
                    row,
                    mirror(value).ok_or_else(|| overflow::<T>(column, row, first_index))?,
                );
            }
        }
        if cells.keeps_columns {
            placed.iter().for_each(|&(place, column, _)| columns[place] = column);
        }
        placed.drain(..).for_each(|(place, _, value)| values[place] = value);
    }
    // Each row's start has moved on to the next row's.
    offsets.rotate_right(1);
    offsets[0] = 0;
    Ok(Matrix::new(offsets, values, columns, cells.width))
}

/// Sorts the entries, and sums those of one cell. The first `values.len()` of `cells` then belong
/// to the sums.
fn sort_and_sum<T: Element>(
    cells: &mut Cells,
    values: &mut Vec<T>,
    first_index: u64,
) -> Result<()> {
    sort::by_cell(cells, values);
    let (mut kept, mut previous) = (0, None);
    for entry in 0..values.len() {
        let key = cells.key(entry);
        if previous.replace(key) == Some(key) {
            let (row, column) = cells.get(entry);
            let sum = values[kept - 1].checked_sum(values[entry]);
            values[kept - 1] = sum.ok_or_else(|| overflow::<T>(row, column, first_index))?;
        } else {
            cells.set_key(kept, key);
            values[kept] = values[entry];
            kept += 1;
        }
    }
    values.truncate(kept);
    Ok(())
}

#[cold]
fn overflow<T: Element>(row: u32, column: u32, first_index: u64) -> Error {
    let [row, column] = [row, column].map(|index| u64::from(index) + first_index);
    anyhow!(
        "the sum of the entries at row {row}, column {column} does not fit {}; \
         --dtype picks another type",
        T::DTYPE
    )
}
