//! Comparing results with those of plain loops.

use rayon::prelude::*;

use crate::{DType, Error, Result};

/// A result worked out in `f64`, and how far from it an `f32` may be.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    pub value: f64,
    pub tolerance: f64,
}

impl Expected {
    pub fn exactly(value: impl Into<f64>) -> Self {
        Self { value: value.into(), tolerance: 0.0 }
    }

    pub fn within(value: f64, tolerance: f64) -> Self {
        Self { value, tolerance }
    }

    /// With the rounding to a type, or the overflow of one.
    pub fn stored_as(self, dtype: DType) -> Self {
        let (vanishing, greatest, step) = match dtype {
            _ if self.tolerance == 0.0 => return self,
            DType::F16 => (1.2e-7, 65_504.0, 1.0 / 1024.0),
            DType::Bf16 => (f32::MIN_POSITIVE, f32::MAX, 1.0 / 128.0),
            DType::F32 => (f32::MIN_POSITIVE, f32::MAX, 0.0),
            _ => return self,
        };
        match self.value.abs() {
            size if size > greatest.into() => Self::exactly(f64::INFINITY),
            size => Self { tolerance: self.tolerance + size * step + f64::from(vanishing), ..self },
        }
    }

    /// A sum, made so that no term goes through more than `roundings` additions in `f32`.
    pub fn sum(terms: impl Iterator<Item = f64>, roundings: usize) -> Self {
        let (value, magnitude) =
            terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
        Self::rounded(value, magnitude, roundings)
    }

    /// As [`sum`](Self::sum), given the sum and that of the terms' magnitudes.
    pub fn rounded(value: f64, magnitude: f64, roundings: usize) -> Self {
        // Whether a partial sum overflows depends on the order.
        let overflows = magnitude > f64::from(f32::MAX) && value.is_finite();
        let rounding = roundings as f64 * f64::from(f32::EPSILON) / 2.0;
        Self { value, tolerance: if overflows { f64::NAN } else { magnitude * rounding } }
    }

    pub fn admits(self, found: f64) -> bool {
        if !self.value.is_finite() {
            return !found.is_finite();
        }
        self.tolerance.is_nan() || (found - self.value).abs() <= self.tolerance
    }
}

/// Checks that there are `count` results, and that each is as expected.
pub(super) fn check_each<T: Copy + Sync + Into<f64>>(
    found: &[T],
    count: usize,
    expected: impl Fn(usize) -> Expected + Sync,
) -> Result<()> {
    if found.len() != count {
        return Err(wrong(format!("{} results in place of {count}", found.len())));
    }
    let Some(i) = (0..count).into_par_iter().find_first(|&i| !expected(i).admits(found[i].into()))
    else {
        return Ok(());
    };
    Err(wrong(format!("result {i} is {}, not {}", found[i].into(), expected(i).value)))
}

pub(super) fn wrong(detail: String) -> Error {
    Error::WrongResult { case: String::new(), detail }
}
