//! Running cases on one dataset and one device.

use std::time::Duration;

use super::arrange::refuse;
use super::limits::per_second;
use super::ops::{Call, Coverage};
use super::walk::Walk;
use super::{Dataset, Footprint, Limits, Op, Pattern, Shape, Skipped, Storage, Stored, Trial, ops};
use crate::error::expect_count;
use crate::{DType, Device, Error, Number, RaggedDeviceArray, RaggedRef, Result};

/// A dataset and a device, with the device's limits measured on that data.
pub struct Bench<'a> {
    device: Device,
    data: &'a Dataset,
    limits: Limits,
    plan_time: Duration,
}

/// How one case went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// What was done.
    pub op: Op,
    /// To values of which type.
    pub dtype: DType,
    /// To rows in which layout.
    pub storage: Storage,
    /// In which pattern.
    pub pattern: Pattern,
    /// Its figures, or why there are none.
    pub outcome: Result<Timing, Skipped>,
}

/// The figures of a case whose result was right.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The median device time.
    pub time: Duration,
    /// The bytes that the case must move, over that time.
    pub bytes_per_second: f64,
    /// That rate over the [limit](Limits), from 0 to 1.
    pub share_of_limit: f64,
    /// What its layout costs.
    pub footprint: Footprint,
}

impl<'a> Bench<'a> {
    /// Measures the device's limits.
    pub fn new(device: &Device, data: &'a Dataset) -> Result<Self> {
        // Loading kernels would otherwise count towards the first layout's time to build.
        Stored::build(device, &Dataset::generate(Shape::Tiny, 100)?, Storage::PitchedTight)?;

        let ragged = RaggedDeviceArray::from_offsets(device, data.values(), data.offsets())?;
        let limits = Limits::measure(&ragged.values(), data.values())?;
        let plan_time = match device.gpu() {
            Some(gpu) => device.time(|| ragged.shape().planned(gpu))?.1,
            None => Duration::ZERO,
        };
        Ok(Self { device: device.clone(), data, limits, plan_time })
    }

    /// How fast the device moves this much flat data.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// What the first operation on new offsets takes beyond a later one. The CPU needs no plan.
    pub fn plan_time(&self) -> Duration {
        self.plan_time
    }

    /// Whether the values fit the GPU's cache, so that the cases never wait for its memory.
    pub fn fits_cache(&self) -> bool {
        self.device.gpu().is_some_and(|gpu| size_of_val(self.data.values()) <= gpu.cache_bytes())
    }

    /// The pairs of these operations and patterns that exist for a layout on a device.
    pub fn cases(
        device: &Device,
        storage: Storage,
        ops: &[Op],
        patterns: &[Pattern],
    ) -> Vec<(Op, Pattern)> {
        let pairs = ops.iter().flat_map(|&op| patterns.iter().map(move |&pattern| (op, pattern)));
        pairs
            .filter(|&(op, pattern)| pattern.runs_on(device) && op.runs_as(storage, pattern))
            .collect()
    }

    /// Builds one layout, and times and checks each of its [`cases`](Self::cases). `done` hears of
    /// each as it ends.
    ///
    /// # Errors
    /// [`Error::WrongResult`], or a failure of the device. A lack of device memory only skips the case.
    pub fn run(
        &self,
        storage: Storage,
        ops: &[Op],
        patterns: &[Pattern],
        mut done: impl FnMut(&Measurement),
    ) -> Result<Vec<Measurement>> {
        let cases = Self::cases(&self.device, storage, ops, patterns);
        if cases.is_empty() {
            return Ok(Vec::new());
        }
        let mut stored = self.store(storage)?;
        let run_case = |(op, pattern)| {
            let outcome = match &mut stored {
                Ok(stored) => skip_if_too_big(self.measure(stored, op, pattern))?,
                Err(skipped) => Err(skipped.clone()),
            };
            let measurement = Measurement { op, dtype: DType::F32, storage, pattern, outcome };
            done(&measurement);
            Ok(measurement)
        };
        cases.into_iter().map(run_case).collect()
    }

    /// Times those of `ops` that [run in](Op::runs_in) a type, on ragged rows and with the library's own
    /// kernels. It checks a sample of each result's rows. Errors and `done` are as for [`run`](Self::run).
    pub fn run_as(
        &self,
        dtype: DType,
        ops: &[Op],
        mut done: impl FnMut(&Measurement),
    ) -> Result<Vec<Measurement>> {
        macro_rules! dispatch {
            (@calls Signed) => { ops::of_numbers };
            (@calls Unsigned) => { ops::of_numbers };
            (@calls $class:ident) => { ops::of_floats };
            ($($type:ident $variant:ident $class:ident $bits:literal,)*) => {
                match dtype {
                    $(DType::$variant => self.run_calls::<$type>(dispatch!(@calls $class), ops, &mut done),)*
                    #[allow(unreachable_patterns, reason = "the halves need a feature")]
                    _ => Ok(Vec::new()),
                }
            };
        }
        #[cfg(feature = "half")]
        use half::{bf16, f16};
        #[cfg(feature = "half")]
        return for_each_dtype!(dispatch);
        #[cfg(not(feature = "half"))]
        return for_each_dtype!(primitive: dispatch);
    }

    fn run_calls<T: Number>(
        &self,
        call: for<'r> fn(Op, &'r RaggedRef<T>) -> Result<Call<'r>>,
        ops: &[Op],
        done: &mut dyn FnMut(&Measurement),
    ) -> Result<Vec<Measurement>> {
        let (storage, pattern, dtype) = (Storage::Ragged, Pattern::Balanced, T::DTYPE);
        let mut stored = Stored::build(&self.device, self.data, storage)?;
        let (rows, mut footprint) = (ops::converted::<T>(&stored.view)?, stored.footprint());
        footprint.memory_bytes = footprint.memory_bytes - size_of_val(self.data.values())
            + rows.elements() * size_of::<T>();
        let run_case = |&op: &Op| {
            let outcome = skip_if_too_big(if op.is_only_for_f32() {
                self.measure(&mut stored, op, pattern)
            } else {
                let name = format!("{op} of {} as {dtype}", self.data.name());
                let trial = call(op, &rows).and_then(|call| {
                    call.trial::<T>(op, self.data, &self.device, Coverage::Sample)
                });
                trial.and_then(|trial| self.time(trial.named(name), footprint)).map(Ok)
            })?;
            let measurement = Measurement { op, dtype, storage, pattern, outcome };
            done(&measurement);
            Ok(measurement)
        };
        ops.iter().filter(|op| op.runs_in(dtype)).map(run_case).collect()
    }

    /// Puts the data on the device in one layout, unless that would not fit or take too long.
    pub fn store(&self, storage: Storage) -> Result<Result<Stored, Skipped>> {
        match refuse(&self.device, self.data, storage)? {
            Some(skipped) => Ok(Err(skipped)),
            None => skip_if_too_big(Stored::build(&self.device, self.data, storage).map(Ok)),
        }
    }

    /// Readies one case, for a harness that does its own timing. `stored` must be this bench's.
    #[inline]
    pub fn trial<'t>(
        &'t self,
        stored: &'t mut Stored,
        op: Op,
        pattern: Pattern,
    ) -> Result<Result<Trial<'t>, Skipped>> {
        let Stored { storage, view, overwritten, .. } = stored;
        // Cases are sized from the data, and run over the stored rows.
        expect_count!(RowCount, self.data.rows(), view.rows())?;
        expect_count!(ValueCount, self.data.values().len(), view.elements())?;
        self.device.expect_same(view.device())?;
        if Self::cases(&self.device, *storage, &[op], &[pattern]).is_empty() {
            return Ok(Err(Skipped(format!("there is no such case on {}", self.device))));
        }
        if let Some(skipped) =
            Walk::new(pattern, self.data).refuse(self.data, self.device.is_cuda())
        {
            return Ok(Err(skipped));
        }
        if *overwritten && op != Op::Write {
            view.upload(self.data.values())?;
        }
        *overwritten = op == Op::Write;

        let name = format!("{op} of {} as {storage}, {pattern}", self.data.name());
        Ok(ops::trial(op, pattern, self.data, stored)?.map(|trial| trial.named(name)))
    }

    #[inline]
    fn measure(
        &self,
        stored: &mut Stored,
        op: Op,
        pattern: Pattern,
    ) -> Result<Result<Timing, Skipped>> {
        let footprint = stored.footprint();
        match self.trial(stored, op, pattern)? {
            Ok(trial) => self.time(trial, footprint).map(Ok),
            Err(skipped) => Ok(Err(skipped)),
        }
    }

    fn time(&self, mut trial: Trial, footprint: Footprint) -> Result<Timing> {
        let time = trial.measure()?;
        let share_of_limit = trial.share_of_limit(&self.limits, time);
        Ok(Timing {
            time,
            bytes_per_second: per_second(trial.bytes(), time),
            share_of_limit,
            footprint,
        })
    }
}

fn skip_if_too_big<T>(result: Result<Result<T, Skipped>>) -> Result<Result<T, Skipped>> {
    match result {
        Err(error @ (Error::OutOfMemory { .. } | Error::TooLarge)) => {
            Ok(Err(Skipped(error.to_string())))
        }
        other => other,
    }
}
