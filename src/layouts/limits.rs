//! How fast a device moves flat data: the limit that every case is held against.

use std::time::Duration;

use super::expected::{Expected, check_each};
use super::trial::{Traffic, Trial};
use crate::device::tuning::TILE;
use crate::device::{Buffer, Grid, kernels};
use crate::{DeviceVector, Result, VectorRef};

/// Rates that are measured on as many values as the benchmark has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Of a flat sum.
    pub read_bytes_per_second: f64,
    /// Of setting every byte to zero.
    pub write_bytes_per_second: f64,
    /// Of a copy, counting both what it reads and what it writes.
    pub copy_bytes_per_second: f64,
}

impl Limits {
    /// `values` holds `host`.
    pub(super) fn measure(values: &VectorRef<f32>, host: &[f32]) -> Result<Self> {
        let (device, bytes) = (values.device(), size_of_val(host));
        let rate =
            |mut trial: Trial| -> Result<f64> { Ok(per_second(trial.bytes(), trial.measure()?)) };
        let holds = |vector: &VectorRef<f32>, value: &(dyn Fn(usize) -> f32 + Sync)| {
            check_each(&vector.to_vec()?, host.len(), |i| Expected::exactly(value(i)))
        };

        let check_sums = |(): &(), sum: &DeviceVector<f32>| {
            check_each(&sum.to_vec()?, 1, |_| {
                Expected::sum(host.iter().map(|&value| value.into()), 64)
            })
        };
        let read =
            rate(Trial::new(device, Traffic::Reads(bytes), (), |()| flat_sum(values), check_sums))?;

        let mut target = DeviceVector::<f32>::zeros(device, host.len())?;
        let copy = rate(Trial::new(
            device,
            Traffic::Copies(2 * bytes),
            &mut target,
            |target| target.assign(values),
            |target, ()| holds(target, &|i| host[i]),
        ))?;
        let write = rate(Trial::new(
            device,
            Traffic::Writes(bytes),
            target,
            |target| clear(target),
            |target, ()| holds(target, &|_| 0.0),
        ))?;
        Ok(Self {
            read_bytes_per_second: read,
            write_bytes_per_second: write,
            copy_bytes_per_second: copy,
        })
    }
}

impl Trial<'_> {
    /// What its bytes take at the limit, over `time`. It is capped at 1.
    pub fn share_of_limit(&self, limits: &Limits, time: Duration) -> f64 {
        let limit = match self.traffic() {
            Traffic::Reads(_) => limits.read_bytes_per_second,
            Traffic::Writes(_) => limits.write_bytes_per_second,
            Traffic::Copies(_) => limits.copy_bytes_per_second,
        };
        (per_second(self.bytes(), time) / limit).min(1.0)
    }
}

pub(super) fn per_second(bytes: usize, time: Duration) -> f64 {
    bytes as f64 / time.max(Duration::from_nanos(1)).as_secs_f64()
}

fn flat_sum(values: &VectorRef<f32>) -> Result<DeviceVector<f32>> {
    let Some(gpu) = values.device().gpu() else { return values.row_sum() };
    let blocks = values.len().div_ceil(TILE);
    let sums = Buffer::new::<f32>(values.device(), blocks)?;
    let arguments = (values.address(), values.len(), sums.address());
    // SAFETY: the kernel takes `(const f32*, u64, f32*)` and writes a sum per block. The values are
    // a whole pool, and so aligned for its wide loads.
    unsafe { gpu.launch(kernels::patterns::flat_sum, Grid::of(blocks), arguments)? };
    let sums = DeviceVector::from_buffer(sums);
    if blocks == 1 { Ok(sums) } else { flat_sum(&sums) }
}

fn clear(vector: &mut VectorRef<f32>) -> Result<()> {
    match vector.device().gpu() {
        // SAFETY: these are the vector's own bytes, borrowed exclusively.
        Some(gpu) => unsafe { gpu.zero(vector.address(), vector.len() * size_of::<f32>()) },
        None => vector.fill(0.0),
    }
}
