//! One case, ready to be timed and then checked.

use std::time::Duration;

use rayon::prelude::*;

use crate::{DType, Device, Error, Result};

/// The least that a case must move, and the rate that bounds it.
#[derive(Clone, Copy)]
pub(super) enum Traffic {
    Reads(usize),
    Writes(usize),
    /// About as much is written as read. Both are counted.
    Copies(usize),
}

impl Traffic {
    pub fn bytes(self) -> usize {
        let (Self::Reads(bytes) | Self::Writes(bytes) | Self::Copies(bytes)) = self;
        bytes
    }
}

/// A case that can be run again and again.
pub struct Trial<'a> {
    name: String,
    traffic: Traffic,
    device: Device,
    work: Box<dyn Work + 'a>,
}

trait Work {
    fn time(&mut self, device: &Device) -> Result<Duration>;
    fn check(&mut self) -> Result<()>;
}

struct Steps<State, Output, Run, Check> {
    state: State,
    last: Option<Output>,
    run: Run,
    check: Check,
}

impl<State, Output, Run, Check> Work for Steps<State, Output, Run, Check>
where
    Run: Fn(&mut State) -> Result<Output>,
    Check: Fn(&State, &Output) -> Result<()>,
{
    fn time(&mut self, device: &Device) -> Result<Duration> {
        // Freed first, so that the next result can take its place in the pool.
        self.last = None;
        let (output, time) = device.time(|| (self.run)(&mut self.state))?;
        self.last = Some(output);
        Ok(time)
    }

    fn check(&mut self) -> Result<()> {
        let output = self.last.take().map_or_else(|| (self.run)(&mut self.state), Ok)?;
        (self.check)(&self.state, &output)
    }
}

impl<'a> Trial<'a> {
    pub(super) fn new<State: 'a, Output: 'a>(
        device: &Device,
        traffic: Traffic,
        state: State,
        run: impl Fn(&mut State) -> Result<Output> + 'a,
        check: impl Fn(&State, &Output) -> Result<()> + 'a,
    ) -> Self {
        let work = Box::new(Steps { state, last: None, run, check });
        Self { name: "a limit".into(), traffic, device: device.clone(), work }
    }

    pub(super) fn named(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// The fewest bytes that one run must move.
    pub fn bytes(&self) -> usize {
        self.traffic.bytes()
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Runs once, and gives the device's time. That includes allocating the result.
    pub fn time(&mut self) -> Result<Duration> {
        self.work.time(&self.device)
    }

    /// Compares the last run's result with plain loops on the host.
    ///
    /// # Errors
    /// [`Error::WrongResult`].
    pub fn check(&mut self) -> Result<()> {
        self.work.check().map_err(|error| match error {
            Error::WrongResult { detail, .. } => {
                Error::WrongResult { case: self.name.clone(), detail }
            }
            other => other,
        })
    }

    /// The median of several runs after a warm-up, checked.
    pub(super) fn measure(&mut self) -> Result<Duration> {
        const SLOW: Duration = Duration::from_millis(20);
        self.time()?;
        let mut times = vec![self.time()?];
        while times.len() < if times[0] > SLOW { 3 } else { 15 } {
            times.push(self.time()?);
        }
        self.check()?;
        times.sort();
        Ok(times[times.len() / 2])
    }
}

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
