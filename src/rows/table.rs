//! The row-pointer table: the `T**` that makes `data[i][j]` work in a kernel.

use std::sync::Arc;

use super::{Rows, Starts, get_or_try_init};
use crate::Result;
use crate::device::{Address, Buffer, Grid, kernels, tuning};

/// The address of a table's pointer number `row`.
pub fn entry(table: &Buffer, row: usize) -> Address {
    table.address() + (row * size_of::<Address>()) as Address
}

impl Rows {
    /// Where the table is, for as long as `self` lives. Queues its making on first use.
    pub fn table(&self) -> Result<Address> {
        match &self.starts {
            Starts::Table { table, first } => Ok(entry(table, *first)),
            _ => Ok(get_or_try_init(&self.table, || self.point_at_rows())?.address()),
        }
    }

    /// The same ragged rows, reached through a new table.
    pub fn through_table(&self) -> Result<Self> {
        let starts = Starts::Table { table: Arc::new(self.point_at_rows()?), first: 0 };
        Ok(self.rearranged(self.shape.clone(), starts))
    }

    /// The memory of a table that was made on demand.
    pub fn table_bytes(&self) -> usize {
        self.table.get().map_or(0, Buffer::bytes)
    }

    fn point_at_rows(&self) -> Result<Buffer> {
        let rows = self.shape.rows();
        let mut table = Buffer::new::<Address>(&self.device, rows)?;
        if let Some(gpu) = self.device.gpu() {
            let arguments = (self.shape.raw(), self.raw(), self.element_bytes, table.address());
            // SAFETY: the kernel takes `(Shape, Rows, u64, char**)`, and writes a pointer per row.
            unsafe {
                gpu.launch(
                    kernels::rows::point_at_rows,
                    Grid::striding(rows, tuning::THREADS),
                    arguments,
                )?
            };
        } else {
            let starts = self.host_starts();
            for (row, pointer) in table.on_host_mut().iter_mut().enumerate() {
                *pointer = starts.start_of(row);
            }
        }
        Ok(table)
    }
}
