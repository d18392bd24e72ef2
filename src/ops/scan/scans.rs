//! The reductions that run along a row. The twins of `kernels/scan/scan.cu`.

use std::iter::zip;

use super::{Scan, cpu};
use crate::Number;
use crate::device::{ByType, Kernel, kernels};
use crate::ops::number::{cast, is_double, reversal, whole};
use crate::ops::reduce::Extreme;
use crate::ops::reduce::cpu::fold_rescaled;
use crate::ops::reduce::products::{Estimated, ExactProduct, FloatProduct, WrappingProduct};
use crate::ops::reduce::sums::{ExactSum, Sum};
use crate::ops::scaled::{Scaled, power_of_two};

impl<T: Number> Scan<T> for Sum {
    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::scan::running_sum, 0)
    }

    fn lift(value: T) -> T::Carry {
        cast(value)
    }

    fn lower(&self, sum: T::Carry) -> T::Total {
        cast(sum)
    }

    fn is_right(&self, sum: T::Carry) -> bool {
        !is_double::<T>() || cast::<_, f64>(sum).is_finite()
    }

    /// Runs again at a smaller scale, for the results that overflowed at their own.
    fn mend(&self, exclusive: bool, values: &[T], out: &mut [T::Total]) -> bool {
        const EXPONENT: i64 = Scaled::SUM_EXPONENT;
        let run = |carry: T::Carry, values: &[T], out: &mut [T::Total]| {
            let mut sum: f64 = cast(carry);
            for (&value, slot) in zip(values, out) {
                let next = sum + cast::<T, f64>(value) * power_of_two(-EXPONENT);
                if !cast::<_, f64>(*slot).is_finite() {
                    *slot = cast(if exclusive { sum } else { next } * power_of_two(EXPONENT));
                }
                sum = next;
            }
            true
        };
        cpu::in_blocks(self, values, out, |block| fold_rescaled(self, block, EXPONENT), run)
    }
}

impl<T: Number> Scan<T> for ExactSum {
    const CHECKED: bool = true;

    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::exact::exact_running_sum, 0)
    }

    fn lift(value: T) -> i128 {
        whole(value)
    }
}

impl<T: Number> Scan<T> for FloatProduct {
    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::scan::running_product, 0)
    }

    fn lift(value: T) -> Scaled {
        Scaled::new(cast(value))
    }
}

impl<T: Number> Scan<T> for WrappingProduct {
    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::scan::running_product, 0)
    }

    fn lift(value: T) -> u64 {
        cast(value)
    }
}

impl<T: Number> Scan<T> for ExactProduct {
    const CHECKED: bool = true;

    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::exact::exact_running_product, 0)
    }

    fn lift(value: T) -> Estimated {
        Estimated::of(value)
    }
}

impl<T: Number, const GREATEST: bool> Scan<T> for Extreme<GREATEST> {
    fn running_kernel(&self) -> (ByType<Kernel>, u64) {
        (kernels::scan::running_extreme, reversal(GREATEST))
    }

    fn lift(value: T) -> T {
        value
    }
}
