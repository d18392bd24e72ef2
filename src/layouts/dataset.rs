//! The rows that a benchmark runs on, as the host holds them.

use rayon::prelude::*;

use super::Shape;
use super::shapes::splitmix64;
use crate::device::{host_extend, host_vec};
use crate::error::expect_count;
use crate::{Device, Error, Offsets, Result};

/// Named rows of `f32`, with at least one element.
pub struct Dataset {
    name: String,
    offsets: Vec<usize>,
    values: Vec<f32>,
    longest: usize,
    /// What its rows were drawn from, unless they are the caller's own.
    shape: Option<Shape>,
}

impl Dataset {
    /// The caller's own rows.
    ///
    /// # Errors
    /// Those of [`Offsets::new`], or [`Error::ValueCount`] if there are no values or the rows do not
    /// take them all.
    pub fn new(name: impl Into<String>, values: Vec<f32>, offsets: Vec<usize>) -> Result<Self> {
        let checked = Offsets::new(&Device::cpu(), &offsets)?;
        expect_count!(ValueCount, checked.elements().max(1), values.len())?;
        expect_count!(ValueCount, checked.elements(), values.len())?;
        Ok(Self { name: name.into(), offsets, values, longest: checked.longest(), shape: None })
    }

    /// Random values in -1..1. Rows are drawn until they hold `elements`, and the last is cut to fit.
    /// A uniform shape has whole rows only: as many as fit, or one.
    pub fn generate(shape: Shape, elements: usize) -> Result<Self> {
        let elements = match shape {
            Shape::Uniform(width) => (elements / width).max(1) * width.get(),
            _ => elements,
        };
        let values = tabulate(elements, |i| {
            (splitmix64(!(i as u64)) >> 40) as f32 / (1 << 23) as f32 - 1.0
        })?;
        let offsets = draw_rows(elements, |row| shape.length(row, elements))?;
        Ok(Self { shape: Some(shape), ..Self::new(shape.to_string(), values, offsets)? })
    }

    /// The same rows over and over until they hold `elements`, with the last cut to fit.
    pub fn repeated_to(&self, elements: usize) -> Result<Self> {
        let values = tabulate(elements, |i| self.values[i % self.values.len()])?;
        Self::new(&self.name, values, draw_rows(elements, |row| self.row(row % self.rows()).len())?)
    }

    /// What reports call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The length of the longest row.
    pub fn longest(&self) -> usize {
        self.longest
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The offsets that cut them into rows.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The offsets of rows like these that hold `elements`: drawn afresh, or else repeated.
    pub(super) fn offsets_for(&self, elements: usize) -> Result<Vec<usize>> {
        draw_rows(elements, |row| match self.shape {
            Some(shape) => shape.length(row, elements),
            None => self.row(row % self.rows()).len(),
        })
    }

    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.values[self.offsets[row]..self.offsets[row + 1]]
    }

    pub(super) fn is_uniform(&self) -> bool {
        self.rows().checked_mul(self.longest) == Some(self.values.len())
    }
}

pub(super) fn tabulate<T: crate::Element>(
    len: usize,
    value: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>> {
    let mut values = host_vec(len)?;
    values.par_iter_mut().enumerate().for_each(|(i, slot)| *slot = value(i));
    Ok(values)
}

fn draw_rows(elements: usize, length: impl Fn(usize) -> usize) -> Result<Vec<usize>> {
    let (mut offsets, mut end) = (vec![0], 0);
    while end < elements {
        let rows = offsets.len();
        if rows > Offsets::MAX_ROWS {
            return Err(Error::TooManyRows { rows, limit: Offsets::MAX_ROWS });
        }
        end = elements.min(end + length(rows - 1));
        host_extend(&mut offsets, [end])?;
    }
    Ok(offsets)
}
