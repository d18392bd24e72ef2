//! A call's result, whatever its type, for the host to check.

use std::ops::Range;

use rayon::prelude::*;

use crate::ops::number::cast;
use crate::{DType, DeviceVector, Number, PitchedDeviceArray, Position, RaggedDeviceArray, Result};

pub trait Output {
    fn bytes(&self) -> usize;
    /// The results for some of the input's rows.
    fn download(&self, rows: Range<usize>) -> Result<Found>;
}

pub struct Found {
    pub dtype: DType,
    values: Vec<f64>,
    offsets: Vec<usize>,
}

impl Found {
    fn new<T: Number>(values: Vec<T>, offsets: Vec<usize>) -> Self {
        Self { dtype: T::DTYPE, values: values.into_par_iter().map(cast).collect(), offsets }
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[self.offsets[row]..self.offsets[row + 1]]
    }
}

impl<T: Number> Output for DeviceVector<T> {
    fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    fn download(&self, rows: Range<usize>) -> Result<Found> {
        Ok(Found::new(self.slice(rows.clone())?.to_vec()?, (0..=rows.len()).collect()))
    }
}

/// A missing one is -1.
impl Output for DeviceVector<Position> {
    fn bytes(&self) -> usize {
        self.len() * size_of::<Position>()
    }

    fn download(&self, rows: Range<usize>) -> Result<Found> {
        let positions = self.slice(rows.clone())?.to_vec()?.into_iter();
        let numbers = positions.map(|position| position.get().map_or(-1, |at| at as i64));
        Ok(Found::new(numbers.collect(), (0..=rows.len()).collect()))
    }
}

impl<T: Number> Output for RaggedDeviceArray<T> {
    fn bytes(&self) -> usize {
        self.elements() * size_of::<T>()
    }

    fn download(&self, rows: Range<usize>) -> Result<Found> {
        let part = self.slice_rows(rows)?;
        Ok(Found::new(part.to_vec()?, part.offsets().to_vec()?))
    }
}

impl<T: Number> Output for PitchedDeviceArray<T> {
    fn bytes(&self) -> usize {
        self.elements() * size_of::<T>()
    }

    fn download(&self, rows: Range<usize>) -> Result<Found> {
        let offsets = (0..=rows.len()).map(|row| row * self.width()).collect();
        Ok(Found::new(self.slice(rows, ..)?.to_vec()?, offsets))
    }
}
