//! How elements fall into rows.

use std::ops::Range;

use super::{FirstBad, Offsets};
use crate::device::{Device, Grid, kernels, tuning};
use crate::error::expect_count;
use crate::{Error, Result};

/// The lengths of some rows. Elements are numbered from 0, row after row.
#[derive(Clone)]
pub enum Shape {
    Ragged(Offsets),
    Uniform { rows: usize, width: usize },
}

impl Shape {
    /// A single row.
    pub fn flat(len: usize) -> Self {
        Self::Uniform { rows: 1, width: len }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Ragged(offsets) => offsets.rows(),
            Self::Uniform { rows, .. } => *rows,
        }
    }

    pub fn elements(&self) -> usize {
        match self {
            Self::Ragged(offsets) => offsets.elements(),
            Self::Uniform { rows, width } => rows * width,
        }
    }

    pub fn longest(&self) -> usize {
        match self {
            Self::Ragged(offsets) => offsets.longest(),
            Self::Uniform { width, .. } => *width,
        }
    }

    pub fn memory_bytes(&self) -> usize {
        match self {
            Self::Ragged(offsets) => offsets.memory_bytes(),
            Self::Uniform { .. } => 0,
        }
    }

    /// There is always one, for empty rows to end in.
    pub fn tiles(&self) -> usize {
        self.elements().div_ceil(tuning::TILE).max(1)
    }

    /// The numbers of a row's elements. Waits if the shape is ragged.
    pub fn span_of(&self, row: usize) -> Result<Range<usize>> {
        match self {
            _ if row >= self.rows() => {
                Err(Error::RowOutOfRange { row: row as i128, rows: self.rows() })
            }
            Self::Ragged(offsets) => {
                let bounds: Vec<u64> = offsets.bounds().read(row, 2)?;
                Ok(bounds[0] as usize..bounds[1] as usize)
            }
            Self::Uniform { width, .. } => Ok(row * width..(row + 1) * width),
        }
    }

    /// The shape of a valid range of rows, and the number of elements before it.
    pub fn slice(&self, rows: Range<usize>) -> Result<(Self, usize)> {
        Ok(match *self {
            _ if rows.len() == self.rows() => (self.clone(), 0),
            Self::Ragged(ref offsets) => {
                offsets.device().refuse_in_graph("`slice_rows` of ragged rows")?;
                let (offsets, skipped) = offsets.slice(rows)?;
                (Self::Ragged(offsets), skipped)
            }
            Self::Uniform { width, .. } => {
                (Self::Uniform { rows: rows.len(), width }, rows.start * width)
            }
        })
    }

    /// Fails with `advice` if `other` is a vector that has a value for each of our several rows.
    pub fn refuse_one_per_row(&self, other: &Self, advice: &'static str) -> Result<()> {
        if other.rows() != 1 || other.elements() != self.rows() {
            return Ok(());
        }
        expect_count!(RowCount { advice: Some(advice) }, self.rows(), 1)
    }

    /// Fails unless every row has the same length in both. Waits, unless the two share their
    /// offsets or have none.
    pub fn expect_same(&self, other: &Self, device: &Device) -> Result<()> {
        expect_count!(RowCount, self.rows(), other.rows())?;
        let differing = match (self, other) {
            _ if self.rows() == 0 => None,
            (Self::Ragged(a), Self::Ragged(b)) if a.is(b) => None,
            (Self::Uniform { width: a, .. }, Self::Uniform { width: b, .. }) => {
                (a != b).then_some(0)
            }
            _ => self.first_differing_row(other, device)?,
        };
        let Some(row) = differing else { return Ok(()) };
        Err(Error::RowLength {
            row,
            expected: self.span_of(row)?.len(),
            found: other.span_of(row)?.len(),
        })
    }

    fn first_differing_row(&self, other: &Self, device: &Device) -> Result<Option<usize>> {
        device.refuse_in_graph("a call on two arrays that do not share their `Offsets`")?;
        let Some(gpu) = device.gpu() else {
            let (a, b) = (self.on_host(), other.on_host());
            return Ok((0..a.rows()).find(|&row| a.length_of(row) != b.length_of(row)));
        };
        let first_bad = FirstBad::new(device)?;
        let grid = Grid::striding(self.rows(), tuning::THREADS);
        // SAFETY: the kernel takes `(Shape, Shape, u64*)`, and the shapes have as many rows.
        unsafe {
            gpu.launch(
                kernels::rows::compare_shapes,
                grid,
                (self.raw(), other.raw(), first_bad.address()),
            )?
        };
        first_bad.read()
    }
}
