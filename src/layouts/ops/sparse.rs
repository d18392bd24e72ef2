//! A sparse matrix times a vector, with the columns of `benches/peers/peers.py`.

use rayon::prelude::*;

use super::input_bytes;
use crate::layouts::dataset::tabulate;
use crate::layouts::expected::{Expected, check_each};
use crate::layouts::trial::Traffic;
use crate::layouts::{Dataset, Trial};
use crate::{
    DType, DeviceVector, RaggedDeviceArray, RaggedRef, RaggedViewMut, Result, SparseMatrix,
};

const WIDTH: usize = 1 << 20;

fn column(row: usize, position: usize) -> usize {
    (row * 7 + position * 3) % WIDTH
}

fn factor(column: usize) -> f32 {
    (column % 1021) as f32 / 1024.0
}

pub fn multiply<'a>(data: &'a Dataset, rows: &'a RaggedRef<f32>) -> Result<Trial<'a>> {
    let device = rows.device();
    let of_row = |row| (0..data.row(row).len()).map(move |position| column(row, position) as u32);
    let columns: Vec<u32> = (0..data.rows()).into_par_iter().flat_map_iter(of_row).collect();
    let columns = RaggedDeviceArray::from_lengths(device, &columns, rows.offsets())?;
    // SAFETY: the trial keeps `columns`, which nothing else uses, for as long as the matrix.
    let borrowed = unsafe { RaggedViewMut::<u32>::from_rows(columns.placement().clone()) };
    let matrix = SparseMatrix::from_views(rows.view(), borrowed.into_view(), WIDTH)?;
    let x = DeviceVector::from_slice(device, &tabulate(WIDTH, factor)?)?;

    let traffic = Traffic::Reads(
        input_bytes(data, DType::F32)
            + size_of_val(data.values())
            + 4 * data.rows()
            + 4 * WIDTH.min(data.values().len()),
    );
    Ok(Trial::new(
        device,
        traffic,
        (matrix, columns),
        move |(matrix, _)| matrix.dot(&x),
        |_, found| {
            check_each(&found.to_vec()?, data.rows(), |row| {
                let terms = data.row(row).iter().enumerate().map(|(position, &value)| {
                    f64::from(value) * f64::from(factor(column(row, position)))
                });
                let exact = Expected::sum(terms, 20);
                Expected { tolerance: exact.tolerance + f64::from(f32::MIN_POSITIVE), ..exact }
            })
        },
    ))
}
