//! Where the values of each of SciPy's sparse formats belong.

use std::iter::zip;

use anyhow::{Result, bail, ensure};

use crate::read::Element;

/// Takes an entry's row and column.
pub type Visit<'a> = &'a mut dyn FnMut(u64, u64) -> Result<()>;

/// Visits `(line, index)`, where the lines are the rows of CSR or the columns of CSC.
pub fn compressed(starts: &[u64], indices: &[u64], lines: u64, visit: Visit) -> Result<()> {
    ensure!(
        starts.len() as u64 == lines + 1,
        "indptr has {} entries, where the shape needs {}",
        starts.len(),
        lines + 1
    );
    ensure!(
        starts[0] == 0 && starts.is_sorted() && starts.last() == Some(&(indices.len() as u64)),
        "indptr must rise from 0 to the number of indices, {}",
        indices.len()
    );
    for (line, ends) in zip(0.., starts.windows(2)) {
        let indices = &indices[ends[0] as usize..ends[1] as usize];
        indices.iter().try_for_each(|&index| visit(line, index))?;
    }
    Ok(())
}

/// BSR is CSR over blocks, which are stored whole. `data_shape` is their count, height and width.
pub fn blocks(
    starts: &[u64],
    indices: &[u64],
    rows: u64,
    data_shape: &[usize],
    visit: Visit,
) -> Result<()> {
    let (height, width) = match *data_shape {
        [count, height, width] if count == indices.len() && height.min(width) > 0 => {
            (height as u64, width as u64)
        }
        _ => bail!("data of the shape {data_shape:?} is not {} blocks", indices.len()),
    };
    compressed(starts, indices, rows / height, &mut |row, column| {
        let mut cells = (0..height).flat_map(|down| (0..width).map(move |across| (down, across)));
        cells.try_for_each(|(down, across)| {
            visit(row * height + down, column.saturating_mul(width).saturating_add(across))
        })
    })
}

/// DIA stores each diagonal by column, padded to one length. Zeros pad it too, so only the other
/// values within the matrix are kept, as SciPy's `tocsr` keeps them.
pub fn diagonals<T: Element>(
    values: &mut Vec<T>,
    offsets: &[i64],
    data_shape: &[usize],
    [rows, columns]: [u64; 2],
    visit: Visit,
) -> Result<()> {
    let length = match *data_shape {
        [count, length] if count == offsets.len() => length,
        _ => bail!("data of the shape {data_shape:?} is not {} diagonals", offsets.len()),
    };
    let mut kept = 0;
    for entry in 0..values.len() {
        let column = (entry % length) as u64;
        let row = u64::try_from(i128::from(column) - i128::from(offsets[entry / length]));
        if let Some(row) = row.ok().filter(|&row| row < rows && column < columns)
            && !values[entry].is_zero()
        {
            visit(row, column)?;
            values[kept] = values[entry];
            kept += 1;
        }
    }
    values.truncate(kept);
    Ok(())
}
