//! Offsets from the row of each element.

use crate::device::tuning::THREADS;
use crate::device::{Buffer, Gpu, Grid, kernels};
use crate::rows::{FirstBad, Integers};
use crate::{Device, Error, Indices, Offsets, Result};

impl Offsets {
    /// The offsets of `rows` rows, from the row of each element in order. A row that no element
    /// names is empty. Waits.
    ///
    /// ```
    /// # use serrate::*;
    /// let offsets = Offsets::from_row_ids(&Device::best()?, &[0, 0, 2], 4)?;
    /// assert_eq!(offsets.to_lengths()?, [2, 0, 1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::IndexOutOfRange`] or [`Error::UnsortedRowIds`], for the first entry that is either.
    pub fn from_row_ids(
        device: &Device,
        row_ids: &(impl Indices + ?Sized),
        rows: usize,
    ) -> Result<Self> {
        device.refuse_in_graph("`Offsets::from_row_ids`")?;
        from_row_ids(&row_ids.list().on(device)?, rows)
    }
}

fn from_row_ids(ids: &Integers, rows: usize) -> Result<Offsets> {
    Offsets::check_rows(rows)?;
    let mut bounds = Buffer::new::<u64>(ids.device(), rows + 1)?.zeroed()?;
    let first_bad = match ids.device().gpu() {
        Some(gpu) => bounds_on_gpu(gpu, ids, &mut bounds)?,
        None => bounds_on_host(ids, bounds.on_host_mut()),
    };
    let Some(entry) = first_bad else {
        // SAFETY: the ids are in order and in range, so their bounds are valid.
        return unsafe { Offsets::adopt(bounds) };
    };
    let index = ids.fetch(entry)?;
    Err(match usize::try_from(index) {
        Ok(row) if row < rows => {
            Error::UnsortedRowIds { entry, row, previous: ids.fetch(entry - 1)? as usize }
        }
        _ => Error::IndexOutOfRange { entry, index, len: rows },
    })
}

/// Fills `bounds`, which start as zeros, or returns the first entry that is out of range or order.
fn bounds_on_host(ids: &Integers, bounds: &mut [u64]) -> Option<usize> {
    let (rows, mut open) = (bounds.len() - 1, 0);
    for entry in 0..ids.len() {
        let row = ids.on_host(entry) as usize;
        if !(open..rows).contains(&row) {
            return Some(entry);
        }
        bounds[open + 1..=row].fill(entry as u64);
        open = row;
    }
    bounds[open + 1..].fill(ids.len() as u64);
    None
}

/// As [`bounds_on_host`]. Waits.
fn bounds_on_gpu(gpu: &Gpu, ids: &Integers, bounds: &mut Buffer) -> Result<Option<usize>> {
    let (count, rows) = (ids.len(), bounds.bytes() / size_of::<u64>() - 1);
    let first_bad = FirstBad::new(ids.device())?;
    let (ids, bounds) = (ids.raw(), bounds.address());
    // SAFETY: the kernels take these arguments. They read `count` ids, and check each before they
    // write a bound for it.
    unsafe {
        let (each_id, each_row) = (Grid::striding(count, THREADS), Grid::striding(rows, THREADS));
        let arguments = (ids, count, rows, bounds, first_bad.address());
        gpu.launch(kernels::numbering::end_named_rows, each_id, arguments)?;
        gpu.launch(kernels::numbering::end_empty_rows, each_row, (ids, count, rows, bounds))?;
    }
    first_bad.read()
}
