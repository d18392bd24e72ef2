//! Softmax down each run of a matrix's rows. The twin of `kernels/vectors/run_softmax.cu`.

use std::iter::zip;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{Boundaries, Matrix, RawBoundaries};
use crate::device::tuning::{
    CACHE_BYTES_PER_TILE_AHEAD, SOFTMAX_PANEL_BYTES, SOFTMAX_STACK, THREADS, WARP,
};
use crate::device::{Address, Buffer, Gpu, Grid, host_slice_mut, kernels, twin};
use crate::error::checked_size;
use crate::ops::number::cast;
use crate::ops::reduce::cpu::fold_positions;
use crate::rows::{HostRows, Rows, Shape};
use crate::{Float, Lengths, PitchedDeviceArray, PitchedRef, Result};

/// Each takes one column of one run of neighbouring rows as [`row_softmax`](Self::row_softmax) takes a
/// row. The `lengths` are as for [`pool_sum`](Self::pool_sum), and so are the waits and the errors.
impl<T: Float> PitchedRef<T> {
    /// The exponentials of the values, scaled to add up to one down each run.
    ///
    /// ```
    /// # use serrate::*;
    /// let scores = PitchedDeviceArray::from_slice(&Device::best()?, &[7f32, 0.0, 7.0, -200.0, 3.0, 4.0], 3, 2)?;
    /// approx::assert_abs_diff_eq!(scores.run_softmax(&[2, 1])?.to_vec()?[..], [0.5, 1.0, 0.5, 0.0, 1.0, 1.0], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn run_softmax(&self, lengths: &(impl Lengths + ?Sized)) -> Result<PitchedDeviceArray<T>> {
        self.softmax_into_new(&self.runs(lengths)?.shape, false)
    }

    /// Its logarithm, which stays finite where that is zero.
    ///
    /// ```
    /// # use serrate::*;
    /// let scores = PitchedDeviceArray::from_slice(&Device::best()?, &[0f32, -500.0], 2, 1)?;
    /// approx::assert_abs_diff_eq!(scores.run_log_softmax(&[2])?.to_vec()?[..], [0.0, -500.0], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn run_log_softmax(
        &self,
        lengths: &(impl Lengths + ?Sized),
    ) -> Result<PitchedDeviceArray<T>> {
        self.softmax_into_new(&self.runs(lengths)?.shape, true)
    }

    /// As [`run_softmax`](Self::run_softmax), in place. A new matrix is padded to 16 columns, so with
    /// fewer heads this is quicker on a view that has no padding.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut scores = DeviceVector::from_slice(&Device::best()?, &[1f32, 9.0, 1.0, 9.0])?;
    /// scores.as_pitched_mut(2, 2, 2)?.run_softmax_in_place(&[2])?;
    /// approx::assert_abs_diff_eq!(scores.to_vec()?[..], [0.5; 4], epsilon = 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn run_softmax_in_place(&mut self, lengths: &(impl Lengths + ?Sized)) -> Result<()> {
        // SAFETY: the runs take these rows, which are borrowed exclusively.
        unsafe {
            softmax::<T>(self.placement(), &self.runs(lengths)?.shape, false, self.placement())
        }
    }

    /// As [`run_log_softmax`](Self::run_log_softmax), in place.
    pub fn run_log_softmax_in_place(&mut self, lengths: &(impl Lengths + ?Sized)) -> Result<()> {
        // SAFETY: the runs take these rows, which are borrowed exclusively.
        unsafe {
            softmax::<T>(self.placement(), &self.runs(lengths)?.shape, true, self.placement())
        }
    }

    fn softmax_into_new(&self, runs: &Shape, logarithm: bool) -> Result<PitchedDeviceArray<T>> {
        let out = self.allocate_like()?;
        // SAFETY: the runs take these rows, and `out` is new.
        unsafe { softmax::<T>(self.placement(), runs, logarithm, out.placement()) }.map(|()| out)
    }
}

/// # Safety
/// Both are rectangles of `T`s of one size, on the device of the runs, which take all their rows. `to`
/// may be written, and either is `from` or shares no memory with it.
unsafe fn softmax<T: Float>(from: &Rows, runs: &Shape, logarithm: bool, to: &Rows) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match from.device.gpu() {
            _ if from.shape.elements() == 0 => {}
            Some(gpu) => on_gpu::<T>(gpu, from, runs, logarithm, to)?,
            None => on_cpu::<T>(from, runs, logarithm, to),
        }
    }
    Ok(())
}

twin! {
    "vectors/run_softmax.cu for f32", "RunSoftmax";
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct RunSoftmax {
        from: Matrix,
        to: Matrix,
        boundaries: RawBoundaries,
        ends: Address,
        panels: u32,
        panel_columns: u32,
        patch_stacks: u32,
        patches_ahead: u32,
        logarithm: u64,
    }
}

/// # Safety
/// As for [`softmax`].
unsafe fn on_gpu<T: Float>(
    gpu: &Gpu,
    rows: &Rows,
    runs: &Shape,
    logarithm: bool,
    out: &Rows,
) -> Result<()> {
    const WARPS: usize = THREADS / WARP;
    let (from, to, width) = (Matrix::of(rows), Matrix::of(out), rows.shape.longest());
    let slabs = WARPS.max(SOFTMAX_PANEL_BYTES / size_of::<T>());
    let panel_columns = width.next_power_of_two().min(slabs);
    // A patch lies within one tile.
    let (panels, patch_stacks) =
        (width.div_ceil(panel_columns), (slabs / panel_columns).min(WARPS));
    let stacks = runs.elements().div_ceil(SOFTMAX_STACK);
    let boundaries = Boundaries::new(
        &out.device,
        runs,
        stacks,
        SOFTMAX_STACK,
        width,
        size_of::<[T::Real; 2]>(),
    )?;
    [from, to].into_iter().try_for_each(Matrix::expect_near_rows)?;
    let ends = Buffer::new::<[u16; THREADS]>(&out.device, runs.tiles())?;
    let job = RunSoftmax {
        from,
        to,
        boundaries: boundaries.raw(),
        ends: ends.address(),
        patches_ahead: (gpu.cache_bytes() / CACHE_BYTES_PER_TILE_AHEAD).div_ceil(panels) as u32,
        panels: panels as u32,
        panel_columns: panel_columns as u32,
        patch_stacks: patch_stacks as u32,
        logarithm: logarithm.into(),
    };
    let [packed, unaligned, mark_ends, measure_edges, group, join] =
        kernels::run_softmax::run_softmax.of(T::DTYPE);
    let has_packs = [from, to].iter().all(|matrix| matrix.has_packs(width * size_of::<T>()));
    let (planned, patches) =
        (runs.planned(gpu)?, checked_size(stacks.div_ceil(patch_stacks), panels)?);
    // SAFETY: the caller's promise, and the kernels take these arguments. A block reads all of its
    // patch before it writes any.
    unsafe {
        gpu.launch(mark_ends, Grid::of(runs.tiles()), (planned, job))?;
        if stacks > 1 {
            gpu.launch(measure_edges, Grid::of((stacks * panels).div_ceil(WARPS)), (planned, job))?;
            boundaries.join(gpu, [group, join], (planned, boundaries.raw()))?;
        }
        gpu.launch(if has_packs { packed } else { unaligned }, Grid::of(patches), (planned, job))
    }
}

/// # Safety
/// As for [`softmax`].
unsafe fn on_cpu<T: Float>(from: &Rows, runs: &Shape, logarithm: bool, to: &Rows) {
    // SAFETY: the caller's promise. No row is borrowed from these while it is written.
    let rows = unsafe { HostRows::<T>::new(from) };
    let (runs, starts, width) = (runs.on_host(), to.host_starts(), from.shape.longest());
    runs.for_each_row(|run| {
        let (first, length) = (runs.begin_of(run), runs.length_of(run));
        let run = Run { rows, first, length, width };
        if length == 0 {
            return;
        }
        // Kept finite, so that infinities need no cases of their own.
        let greatest = run.fold(f64::MIN, |value, _| value.min(f64::MAX), f64::max);
        let mut sums =
            run.fold(0.0, |value, column| (value - greatest[column]).exp(), |a, b| a + b);
        for sum in &mut sums {
            *sum = if !sum.is_finite() {
                f64::NAN
            } else if logarithm {
                sum.ln()
            } else {
                sum.recip()
            };
        }
        let rescale = |positions: Range<usize>| {
            let mut values = Vec::with_capacity(width);
            for row in positions.map(|position| first + position) {
                rows.row(row).clone_into(&mut values);
                // SAFETY: this is a row of `to`, which no other task has.
                let out = unsafe { host_slice_mut::<T>(starts.start_of(row), width) };
                for ((slot, &value), (greatest, sum)) in
                    zip(zip(out, &values), zip(&greatest, &sums))
                {
                    let shifted = cast::<T, f64>(value) - greatest;
                    *slot = cast(if logarithm { shifted - sum } else { shifted.exp() * sum });
                }
            }
        };
        fold_positions(length, rescale, |(), ()| ());
    });
}

struct Run<'a, T> {
    rows: HostRows<'a, T>,
    first: usize,
    length: usize,
    width: usize,
}

impl<T: Float> Run<'_, T> {
    /// For each column, `lift(value, column)` of all its values, merged.
    fn fold(
        &self,
        identity: f64,
        lift: impl Fn(f64, usize) -> f64 + Sync,
        merge: impl Fn(f64, f64) -> f64 + Sync,
    ) -> Vec<f64> {
        let fold = |positions: Range<usize>| {
            let mut states = vec![identity; self.width];
            for values in positions.map(|position| self.rows.row(self.first + position)) {
                for (column, (state, &value)) in zip(&mut states, values).enumerate() {
                    *state = merge(*state, lift(cast(value), column));
                }
            }
            states
        };
        fold_positions(self.length, fold, |a, b| zip(a, b).map(|(a, b)| merge(a, b)).collect())
    }
}
