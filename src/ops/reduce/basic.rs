//! Sum, minimum and maximum. The twins of `kernels/reduce.cu`.

use num_traits::Zero;

use super::Reduction;
use super::cpu::fold_in_lanes;
use crate::Number;
use crate::device::Kernel;
use crate::ops::number::is_nan;

pub struct Sum;

impl<T: Number> Reduction<T> for Sum {
    const KERNEL: Kernel = Kernel::new("reduce", "row_sum");
    type State = T::Carry;
    type Output = T::Total;

    fn fold(values: &[T]) -> T::Carry {
        fold_in_lanes(values, T::Carry::zero(), T::carry, |a, b| a + b)
    }

    fn merge(earlier: T::Carry, later: T::Carry) -> T::Carry {
        earlier + later
    }

    fn finish(sum: T::Carry) -> T::Total {
        T::total(sum)
    }
}

pub struct Extreme<const GREATEST: bool>;
pub type Min = Extreme<false>;
pub type Max = Extreme<true>;

impl<T: Number, const GREATEST: bool> Reduction<T> for Extreme<GREATEST> {
    const KERNEL: Kernel = Kernel::new("reduce", if GREATEST { "row_max" } else { "row_min" });
    type State = T;
    type Output = T;

    fn fold(values: &[T]) -> T {
        fold_in_lanes(values, if GREATEST { T::LOWEST } else { T::HIGHEST }, |value| value, Self::merge)
    }

    fn merge(earlier: T, later: T) -> T {
        let stays = if GREATEST { earlier >= later } else { earlier <= later };
        if stays | is_nan(earlier) { earlier } else { later }
    }

    fn finish(extreme: T) -> T {
        extreme
    }
}
