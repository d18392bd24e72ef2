//! Taking batches of tables through a device.

use std::ops::Range;

use super::{AnyArray, Table};
use crate::device::tuning::PADDED_TO;
use crate::{Device, Error, Pipeline, Result};

impl Pipeline {
    /// As [`run`](Self::run), for tables on the CPU device. `consume` gets the numbers of the input's
    /// rows, and the result on the CPU device. While the device works on one batch, the iterator
    /// gives the next.
    ///
    /// ```
    /// # use serrate::*;
    /// let cpu = Device::cpu();
    /// let day = Table::new(&cpu).with("rain", RaggedDeviceArray::from_rows(&cpu, [vec![2, 5], vec![4]])?)?;
    /// let mut totals = Vec::new();
    /// Pipeline::new(&Device::best()?, 1 << 20).run_tables(
    ///     [Ok(day.clone()), Ok(day)],
    ///     |day| Table::new(day.device()).with("total", day.ragged::<i32>("rain")?.row_sum()?),
    ///     |_, found| found.vector::<i64>("total")?.to_vec().map(|found| totals.extend(found)),
    /// )?;
    /// assert_eq!(totals, [7, 4, 7, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// The first in the order of the rows, once `consume` has had the batches before it: one from the
    /// iterator or a closure, [`Error::RowOverBudget`] or [`Error::OverBudget`].
    pub fn run_tables<E: From<Error>>(
        &self,
        batches: impl IntoIterator<Item = Result<Table, E>>,
        mut compute: impl FnMut(Table) -> Result<Table, E>,
        mut consume: impl FnMut(Range<usize>, Table) -> Result<(), E>,
    ) -> Result<(), E> {
        let cut = |batch: Result<Table, E>| match batch.and_then(|batch| Ok(self.cut(batch)?)) {
            Ok(pieces) => pieces.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        let (mut pieces, mut first_row) = (batches.into_iter().flat_map(cut).peekable(), 0);
        let lease = self.lease();
        while let Some(piece) = pieces.next().transpose()? {
            let (rows, bytes) = (first_row..first_row + piece.rows(), piece.bytes());
            lease.budget.expect_room(bytes).map_err(|error| match rows.len() {
                1 => self.refuse(first_row, bytes),
                _ => error,
            })?;
            let result = compute(piece.to_device(&lease.device)?)?;
            pieces.peek();
            first_row = rows.end;
            consume(rows, result.to_device(&Device::cpu())?)?;
        }
        Ok(())
    }

    /// Halves a batch until each piece is small enough, or is a single row.
    fn cut(&self, batch: Table) -> Result<Vec<Table>> {
        match batch.rows() {
            0 => Ok(Vec::new()),
            rows if rows == 1 || batch.bytes() <= self.batch_bytes() => Ok(vec![batch]),
            rows => Ok([
                self.cut(batch.slice_rows(..rows / 2)?)?,
                self.cut(batch.slice_rows(rows / 2..)?)?,
            ]
            .concat()),
        }
    }
}

impl Table {
    /// About what a copy would take. Shared offsets count for each of their columns.
    fn bytes(&self) -> usize {
        let of_column = |(_, array): (_, &AnyArray)| {
            let offsets: usize = array.levels.iter().map(|level| level.bounds().bytes()).sum();
            let width = array.width().map_or(1, |width| width.next_multiple_of(PADDED_TO));
            offsets + array.values.items() * width * array.dtype().bytes()
        };
        self.iter().map(of_column).sum()
    }
}
