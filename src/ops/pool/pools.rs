//! Sums, means and extremes. The twins of `kernels/pool/pool.cu`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::cpu::{self, Cell, Monoid, Place};
use super::{Kernels, Pool, Runs};
use crate::device::kernels;
use crate::ops::number::{cast, extreme, is_double, is_nan, reversal, whole};
use crate::ops::reduce::sums::{mean_of, rounded};
use crate::ops::scaled::{Scaled, power_of_two};
use crate::ops::totals::fits;
use crate::rows::FirstBadOnHost;
use crate::{ArrayRef, Layout, Number, PitchedRef, Position, Result};

/// Integers wrap.
pub struct Sum;

impl<T: Number> Pool<T> for Sum {
    type Output = T::Total;

    fn kernels(&self) -> Kernels {
        Kernels::new::<T>(kernels::pool::pool_sum, sum_bytes::<T>(), 0)
    }

    fn on_cpu(
        &self,
        array: &PitchedRef<T>,
        runs: &Runs,
        out: &mut ArrayRef<T::Total, impl Layout>,
    ) -> Result<Option<usize>> {
        if const { T::DTYPE.is_float() } {
            add_floats(array, runs, out, |sum, _| sum.to_f64());
        } else {
            let wrapping = cpu::sum(|value, _| cast::<T, T::Carry>(value));
            cpu::pool(array, runs, wrapping, out, |sum, _, slot| *slot = cast(sum));
        }
        Ok(None)
    }
}

/// The size of a kernel's state, for any sum that is not exact.
fn sum_bytes<T: Number>() -> usize {
    if is_double::<T>() { size_of::<Scaled>() } else { size_of::<f64>() }
}

/// `finish` takes a sum and its run's length. If any overflows, all are added up again at a smaller
/// scale, for those that did.
fn add_floats<T: Number, U: Number>(
    array: &PitchedRef<T>,
    runs: &Runs,
    out: &mut ArrayRef<U, impl Layout>,
    finish: impl Fn(Scaled, usize) -> f64 + Sync,
) {
    let overflowed = AtomicBool::new(false);
    cpu::pool(array, runs, cpu::sum(|value, _| cast(value)), out, |sum: f64, place, slot| {
        if is_double::<T>() && !sum.is_finite() && !overflowed.load(Relaxed) {
            overflowed.store(true, Relaxed);
        }
        *slot = cast(finish(Scaled::new(sum), place.length));
    });
    if is_double::<T>() && overflowed.into_inner() {
        const EXPONENT: i64 = Scaled::SUM_EXPONENT;
        let scaled = cpu::sum(|value, _| cast::<T, f64>(value) * power_of_two(-EXPONENT));
        cpu::pool(array, runs, scaled, out, |value, place, slot| {
            if !cast::<U, f64>(*slot).is_finite() {
                *slot = cast(finish(Scaled { value, exponent: EXPONENT }, place.length));
            }
        });
    }
}

/// Of integers.
pub struct ExactSum;

impl<T: Number> Pool<T> for ExactSum {
    type Output = T::Total;

    fn kernels(&self) -> Kernels {
        Kernels {
            checked: true,
            ..Kernels::new::<T>(kernels::exact::exact_pool_sum, size_of::<i128>(), 0)
        }
    }

    fn on_cpu(
        &self,
        array: &PitchedRef<T>,
        runs: &Runs,
        out: &mut ArrayRef<T::Total, impl Layout>,
    ) -> Result<Option<usize>> {
        let (first_bad, width) = (FirstBadOnHost::default(), array.width());
        let exact = cpu::sum(|value, _| whole(value));
        cpu::pool(array, runs, exact, out, |sum, Place { run, column, .. }, slot| {
            if !fits::<T>(sum) {
                first_bad.report(run * width + column);
            }
            *slot = cast(sum as u64);
        });
        Ok(first_bad.read())
    }
}

pub struct Mean;

impl<T: Number> Pool<T> for Mean {
    type Output = T::Real;

    fn kernels(&self) -> Kernels {
        let state_bytes = if T::DTYPE.is_float() { sum_bytes::<T>() } else { size_of::<i128>() };
        Kernels::new::<T>(kernels::pool::pool_mean, state_bytes, 0)
    }

    fn on_cpu(
        &self,
        array: &PitchedRef<T>,
        runs: &Runs,
        out: &mut ArrayRef<T::Real, impl Layout>,
    ) -> Result<Option<usize>> {
        if const { T::DTYPE.is_float() } {
            add_floats(array, runs, out, mean_of);
        } else {
            cpu::pool(array, runs, cpu::sum(|value, _| whole(value)), out, |sum, place, slot| {
                *slot = cast(rounded(sum) / place.length as f64);
            });
        }
        Ok(None)
    }
}

pub struct Extreme<const GREATEST: bool>;

impl<T: Number, const GREATEST: bool> Pool<T> for Extreme<GREATEST> {
    type Output = T;

    fn kernels(&self) -> Kernels {
        Kernels::new::<T>(kernels::pool::pool_extreme, size_of::<u64>(), (!GREATEST).into())
    }

    fn on_cpu(
        &self,
        array: &PitchedRef<T>,
        runs: &Runs,
        out: &mut ArrayRef<T, impl Layout>,
    ) -> Result<Option<usize>> {
        let identity = if GREATEST { T::LOWEST } else { T::HIGHEST };
        let monoid = Monoid { identity, lift: |value, _| value, merge: extreme::<T, GREATEST> };
        cpu::pool(array, runs, monoid, out, |state, _, slot| *slot = state);
        Ok(None)
    }
}

pub struct ArgExtreme<const GREATEST: bool>;

impl<T: Number, const GREATEST: bool> Pool<T> for ArgExtreme<GREATEST> {
    type Output = Position;

    fn kernels(&self) -> Kernels {
        Kernels::new::<T>(
            kernels::pool::pool_arg_extreme,
            size_of::<[u64; 2]>(),
            reversal(GREATEST),
        )
    }

    fn on_cpu(
        &self,
        array: &PitchedRef<T>,
        runs: &Runs,
        out: &mut ArrayRef<Position, impl Layout>,
    ) -> Result<Option<usize>> {
        let monoid = Monoid {
            identity: (T::zero(), Position::NONE),
            lift: |value, cell: Cell| (value, Position::new(cell.position)),
            merge: first_extreme::<T, GREATEST>,
        };
        cpu::pool(array, runs, monoid, out, |(_, position), _, slot| *slot = position);
        Ok(None)
    }
}

/// Of two values that may be missing, with their positions: the first NaN, or else the first extreme.
#[inline]
pub fn first_extreme<T: Number, const GREATEST: bool>(
    earlier: (T, Position),
    later: (T, Position),
) -> (T, Position) {
    let stays = if GREATEST { earlier.0 >= later.0 } else { earlier.0 <= later.0 };
    let is_beaten = !stays && !is_nan(earlier.0) && later.1 != Position::NONE;
    if is_beaten || earlier.1 == Position::NONE { later } else { earlier }
}
