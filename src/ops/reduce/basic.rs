//! Sum, minimum and maximum. The twins of `kernels/reduce.cu`.

use num_traits::Zero;

use super::Reduction;
use super::cpu::fold_in_lanes;
use crate::Number;
use crate::device::Kernel;
use crate::ops::number::{cast, extreme};

pub struct Sum;

impl<T: Number> Reduction<T> for Sum {
    const KERNEL: Kernel = Kernel::new("reduce", "row_sum");
    type State = T::Carry;
    type Output = T::Total;

    fn fold(values: &[T]) -> T::Carry {
        fold_in_lanes(values, T::Carry::zero(), cast, |a, b| a + b)
    }

    fn merge(earlier: T::Carry, later: T::Carry) -> T::Carry {
        earlier + later
    }

    fn finish(&self, sum: T::Carry, _: usize) -> T::Total {
        cast(sum)
    }
}

pub struct Extreme<const GREATEST: bool>;

impl<T: Number, const GREATEST: bool> Reduction<T> for Extreme<GREATEST> {
    const KERNEL: Kernel = Kernel::new("reduce", "row_extreme");
    type State = T;
    type Output = T;

    fn fold(values: &[T]) -> T {
        fold_in_lanes(
            values,
            if GREATEST { T::LOWEST } else { T::HIGHEST },
            |value| value,
            Self::merge,
        )
    }

    fn merge(earlier: T, later: T) -> T {
        extreme::<T, GREATEST>(earlier, later)
    }

    fn finish(&self, state: T, _: usize) -> T {
        state
    }

    fn option(&self) -> u64 {
        (!GREATEST).into()
    }
}
