//! Sums, products and means, which are right at every magnitude as the plain calls' are.

use super::{Expr, Sequence};
use crate::ops::{Function, Total};
use crate::program::builder::Cause;
use crate::program::dag::{Id, Reduction};
use crate::{DType, Number};

/// Any number of `f64`s below this can be added.
const GREATEST_PLAIN: f64 = 1e286;
/// Larger values are divided by this, and added separately.
const SCALE: f64 = (1u128 << 100) as f64;
const WRAP: f64 = (1u128 << 64) as f64;

impl<T: Number> Sequence<'_, Expr<T>> {
    /// As [`row_sum`](crate::ArrayRef::row_sum). If integers could overflow, the program waits once
    /// to check.
    pub fn sum(&self) -> Expr<T::Total> {
        self.checked(Total::Sum, self.wrapping_sum())
    }

    /// As [`row_product`](crate::ArrayRef::row_product), and checked as a sum is.
    pub fn product(&self) -> Expr<T::Total> {
        self.checked(Total::Product, self.wrapping_product())
    }

    /// A sum that wraps at 64 bits, and needs no wait. Floats give what they always do.
    pub fn wrapping_sum(&self) -> Expr<T::Total> {
        let sum = match T::DTYPE {
            DType::F64 => self.joined(self.split_sum()),
            _ => self.wide(Reduction::Sum),
        };
        Expr::new(self.builder(), self.builder().dag.cast(sum, T::Total::DTYPE))
    }

    /// A product that wraps at 64 bits, and needs no wait.
    pub fn wrapping_product(&self) -> Expr<T::Total> {
        Expr::new(
            self.builder(),
            self.builder().dag.cast(self.wide(Reduction::Product), T::Total::DTYPE),
        )
    }

    /// As [`row_mean`](crate::ArrayRef::row_mean): NaN if there are no values.
    pub fn mean(&self) -> Expr<T::Real> {
        let dag = &self.builder().dag;
        // A GPU takes long over 0 / 0, and rows are often empty.
        let is_empty = dag.equal(self.walk.count(), dag.u64(0));
        let or_one = |value| dag.select(is_empty, dag.constant(1.0), value);
        let count = or_one(dag.cast(self.walk.count(), DType::F64));
        let mean = if T::DTYPE == DType::F64 {
            self.mean_of_doubles(count)
        } else {
            let sum = dag.cast(self.wide(Reduction::Sum), DType::F64);
            let lost = self.wraps(Total::Sum, sum).map(|wraps| dag.mul(wraps, dag.constant(WRAP)));
            dag.div(or_one(lost.map_or(sum, |lost| dag.add(sum, lost))), count)
        };
        let mean = dag.select(is_empty, dag.constant(f64::NAN), mean);
        Expr::new(self.builder(), dag.cast(mean, T::Real::DTYPE))
    }

    /// The values' fold in a 64-bit type.
    fn wide(&self, reduction: Reduction) -> Id {
        let wide = if T::DTYPE.is_float() { DType::F64 } else { T::Total::DTYPE };
        self.fold(reduction, |value| self.builder().dag.cast(value, wide))
    }

    /// About how many times 2^64 an integer total has lost by wrapping, or `None` if it cannot
    /// wrap. It is found by comparing with the same total in `f64`.
    fn wraps(&self, total: Total, wrapped: Id) -> Option<Id> {
        let (dag, most) = (&self.builder().dag, self.walk.most_items());
        if T::DTYPE.is_float() || !total.can_overflow::<T>(most.try_into().unwrap_or(usize::MAX)) {
            return None;
        }
        let reduction = if let Total::Sum = total { Reduction::Sum } else { Reduction::Product };
        let estimate = self.fold(reduction, |value| dag.cast(value, DType::F64));
        let lost = dag.sub(estimate, dag.cast(wrapped, DType::F64));
        Some(dag.unary(Function::Round, dag.mul(lost, dag.constant(1.0 / WRAP))))
    }

    fn checked(&self, total: Total, wrapped: Expr<T::Total>) -> Expr<T::Total> {
        wrapped.derive(|builder, wrapped| {
            let Some(wraps) = self.wraps(total, wrapped) else { return wrapped };
            let fits = builder.dag.equal(wraps, builder.dag.constant(0.0));
            builder.checked(wrapped, fits, Cause::Overflow(T::Total::DTYPE))
        })
    }

    /// The sum of the values below [`GREATEST_PLAIN`], and that of the rest divided by [`SCALE`].
    fn split_sum(&self) -> [Id; 2] {
        let dag = &self.builder().dag;
        let (zero, scale) = (dag.constant(0.0), dag.constant(1.0 / SCALE));
        let is_plain =
            |value| dag.less(dag.unary(Function::Abs, value), dag.constant(GREATEST_PLAIN));
        [
            self.fold(Reduction::Sum, |value| dag.select(is_plain(value), value, zero)),
            self.fold(Reduction::Sum, |value| {
                dag.select(is_plain(value), zero, dag.mul(value, scale))
            }),
        ]
    }

    fn joined(&self, [plain, large]: [Id; 2]) -> Id {
        let dag = &self.builder().dag;
        dag.apply(Function::MulAdd, [large, dag.constant(SCALE), plain])
    }

    fn mean_of_doubles(&self, count: Id) -> Id {
        let dag = &self.builder().dag;
        let (parts @ [_, large], is_finite) =
            (self.split_sum(), |x| dag.unary(Function::IsFinite, x));
        let sum = self.joined(parts);
        // Finite values have a finite mean, however it rounds.
        let of_parts = self.joined(parts.map(|part| dag.div(part, count)));
        let finite =
            dag.minimum(dag.maximum(of_parts, dag.constant(f64::MIN)), dag.constant(f64::MAX));
        dag.select(is_finite(sum), dag.div(sum, count), dag.select(is_finite(large), finite, large))
    }
}
