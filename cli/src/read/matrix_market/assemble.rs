//! Puts entries together into rows.

use anyhow::{Context, Result};

use super::header::{Size, Symmetry};
use super::{Cell, EntryLines};
use crate::read::number::Element;
use crate::read::{Table, memory};

/// Rows from a coordinate file: symmetry expanded, columns in order and duplicates summed.
pub fn sparse<T: Element>(
    mut cells: Vec<Cell>,
    mut values: Vec<T>,
    size: &Size,
    symmetry: Symmetry,
    lines: &EntryLines,
) -> Result<Table> {
    if symmetry != Symmetry::General {
        for entry in 0..size.entries {
            let Cell { row, column } = cells[entry];
            if row != column {
                let image = mirror(values[entry], symmetry, entry, lines)?;
                memory::push(&mut values, image)?;
                memory::push(&mut cells, Cell { row: column, column: row })?;
            }
        }
    }

    // Sorting entry numbers takes less memory than sorting entries, and keeps their lines known.
    let (mut offsets, mut order) = group_by_row(&cells, size.rows)?;
    let (mut start, mut kept) = (0, 0);
    for end in &mut offsets[1..] {
        order[start..*end].sort_unstable_by_key(|&entry| (cells[entry as usize].column, entry));
        for position in start..*end {
            let entry = order[position] as usize;
            let previous = (position > start).then(|| order[kept - 1] as usize);
            if let Some(first) = previous.filter(|&p| cells[p].column == cells[entry].column) {
                let (sum, value) = (values[first], values[entry]);
                values[first] = sum.checked_sum(value).with_context(|| {
                    let line = lines.line_of(stored_entry(entry, &cells, size));
                    format!(
                        "line {line}: the sum of this entry and its duplicates does not fit {}; \
                         --dtype picks another type",
                        T::NAME
                    )
                })?;
            } else {
                order[kept] = order[position];
                kept += 1;
            }
        }
        start = std::mem::replace(end, kept);
    }
    drop(cells);

    let mut sorted = Vec::new();
    memory::reserve(&mut sorted, kept)?;
    sorted.extend(order[..kept].iter().map(|&entry| values[entry as usize]));
    Ok(Table { offsets, values: T::into_values(sorted), notes: Vec::new() })
}

/// Full rows from an array file, which runs down the columns of the matrix or its lower triangle.
pub fn dense<T: Element>(
    stored: &[T],
    size: &Size,
    symmetry: Symmetry,
    lines: &EntryLines,
) -> Result<Table> {
    let &Size { rows, columns, .. } = size;
    let first_row = |column| match symmetry {
        Symmetry::General => 0,
        Symmetry::Symmetric => column,
        Symmetry::Skew => column + 1,
    };
    let cells = (0..columns).flat_map(|j| (first_row(j)..rows).map(move |i| (i, j)));

    let mut values = memory::zeros(rows * columns)?;
    for ((entry, &value), (row, column)) in stored.iter().enumerate().zip(cells) {
        values[row * columns + column] = value;
        if symmetry != Symmetry::General {
            values[column * columns + row] = mirror(value, symmetry, entry, lines)?;
        }
    }
    let mut offsets = Vec::new();
    memory::reserve(&mut offsets, rows + 1)?;
    offsets.extend((0..=rows).map(|row| row * columns));
    Ok(Table { offsets, values: T::into_values(values), notes: Vec::new() })
}

/// A counting sort: the offsets of the rows, and the entry numbers row by row.
fn group_by_row(cells: &[Cell], rows: usize) -> Result<(Vec<usize>, Vec<u32>)> {
    let mut offsets: Vec<usize> = memory::zeros(rows + 1)?;
    for cell in cells {
        offsets[cell.row as usize] += 1;
    }
    for row in 0..rows {
        offsets[row + 1] += offsets[row];
    }
    // Each offset is now its row's end, and filling backwards moves it to the start.
    let mut order = memory::zeros(cells.len())?;
    for (entry, cell) in cells.iter().enumerate().rev() {
        let slot = &mut offsets[cell.row as usize];
        *slot -= 1;
        order[*slot] = entry as u32;
    }
    Ok((offsets, order))
}

/// The value that stands across the diagonal from `value`.
fn mirror<T: Element>(value: T, symmetry: Symmetry, entry: usize, lines: &EntryLines) -> Result<T> {
    if symmetry != Symmetry::Skew {
        return Ok(value);
    }
    value.checked_negation().with_context(|| {
        format!(
            "line {}: skew symmetry needs the negative of {value}, which does not fit {}; \
             --dtype picks another type",
            lines.line_of(entry),
            T::NAME
        )
    })
}

/// The entry of the file that `entry` is, or is the mirror image of.
fn stored_entry(entry: usize, cells: &[Cell], size: &Size) -> usize {
    let mut mirrored = (0..size.entries).filter(|&e| cells[e].row != cells[e].column);
    entry.checked_sub(size.entries).and_then(|image| mirrored.nth(image)).unwrap_or(entry)
}
