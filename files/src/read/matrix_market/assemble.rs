//! Puts entries together into rows.

use anyhow::{Context, Result, ensure};

use super::EntryLines;
use super::header::{Size, Symmetry};
use crate::read::memory;
use crate::read::number::Element;
use crate::read::sparse::{self, Cells, Matrix};

/// Rows from a coordinate file: symmetry expanded, columns in order and duplicates summed.
pub fn sparse<T: Element>(
    mut cells: Cells,
    mut values: Vec<T>,
    symmetry: Symmetry,
    lines: &EntryLines,
) -> Result<Matrix> {
    if symmetry == Symmetry::General {
        return sparse::into_rows(cells, values, 1);
    }
    // Most files run down the columns of the lower triangle, so its mirror image is already sorted.
    for (entry, value) in values.iter_mut().enumerate() {
        let (row, column) = cells.get(entry);
        if row == column {
            ensure!(
                symmetry != Symmetry::Skew || value.is_zero(),
                "line {}: a skew-symmetric matrix has zeros on its diagonal, but this is {value}",
                lines.line_of(entry)
            );
            continue;
        }
        let image = mirror(*value, symmetry, entry, lines)?;
        if row > column {
            cells.set(entry, column, row);
            *value = image;
        }
    }
    sparse::into_mirrored_rows(cells, values, 1, |value| symmetry.mirror(value))
}

/// Full rows from an array file, which runs down the columns of the matrix or its lower triangle.
pub fn dense<T: Element>(
    stored: &[T],
    size: &Size,
    keeps_columns: bool,
    symmetry: Symmetry,
    lines: &EntryLines,
) -> Result<Matrix> {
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
    let offsets = memory::even_offsets(rows, columns)?;
    let mut indices = memory::zeros(if keeps_columns { values.len() } else { 0 })?;
    indices.iter_mut().enumerate().for_each(|(entry, column)| *column = (entry % columns) as u32);
    Ok(Matrix::new(offsets, values, indices, columns))
}

/// As `Symmetry::mirror`, with an error that names the line.
fn mirror<T: Element>(value: T, symmetry: Symmetry, entry: usize, lines: &EntryLines) -> Result<T> {
    symmetry.mirror(value).with_context(|| {
        format!(
            "line {}: skew symmetry needs the negative of {value}, which does not fit {}; \
             --dtype picks another type",
            lines.line_of(entry),
            T::DTYPE
        )
    })
}
