//! Products. The twins of `kernels/arithmetic/products.cuh`.

use std::array::from_fn;

use super::lanes::{LANES, fold_in_lanes, merge_lanes, prefetch_beyond};
use super::{Launch, Reduction};
use crate::device::kernels;
use crate::ops::number::{cast, whole};
use crate::ops::scaled::Scaled;
use crate::ops::simd::with_wide_vectors;
use crate::ops::totals::{OnOverflow, Total, checked};
use crate::{ArrayRef, DType, DeviceVector, Layout, Number, Result};

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Multiplies each row out. An empty row gives one. Integers widen to 64 bits, and it waits if a
    /// row of this type and length could pass those.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![20u8, 30], vec![]])?;
    /// assert_eq!(rows.row_product()?.to_vec()?, [600, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Overflow`](crate::Error::Overflow), unless through [`wrapping`](Self::wrapping).
    pub fn row_product(&self) -> Result<DeviceVector<T::Total>> {
        self.products(checked!("row_product"))
    }

    pub(in crate::ops) fn products(
        &self,
        on_overflow: OnOverflow,
    ) -> Result<DeviceVector<T::Total>> {
        if const { T::DTYPE.is_float() } {
            self.reduce(FloatProduct)
        } else if on_overflow.must_check(self, Total::Product, self.shape().longest())? {
            self.reduce_checked(ExactProduct)
        } else {
            self.reduce(WrappingProduct)
        }
    }
}

pub struct WrappingProduct;

impl<T: Number> Reduction<T> for WrappingProduct {
    type State = u64;
    type Output = T::Total;

    fn kernel(&self) -> Launch {
        (kernels::tally::row_product, 0)
    }

    fn fold(&self, values: &[T]) -> u64 {
        fold_in_lanes(values, 1, cast, u64::wrapping_mul)
    }

    fn merge(&self, earlier: u64, later: u64) -> u64 {
        earlier.wrapping_mul(later)
    }

    fn finish(&self, product: u64, _: &[T]) -> T::Total {
        cast(product)
    }
}

pub struct ExactProduct;

/// A product that has wrapped is 2^64 or more from the truth, which even a rough estimate shows.
#[derive(Clone, Copy)]
pub struct Estimated {
    wrapped: u64,
    estimate: f64,
}

impl Estimated {
    #[inline]
    pub fn of<T: Number>(value: T) -> Self {
        Self { wrapped: whole(value) as u64, estimate: cast(value) }
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        Self {
            wrapped: self.wrapped.wrapping_mul(other.wrapped),
            estimate: self.estimate * other.estimate,
        }
    }
}

impl<T: Number> Reduction<T> for ExactProduct {
    type State = Estimated;
    type Output = T::Total;

    fn kernel(&self) -> Launch {
        (kernels::exact::exact_product, 0)
    }

    fn fold(&self, values: &[T]) -> Estimated {
        values.iter().map(|&value| Estimated::of(value)).fold(Estimated::of(1u8), Estimated::times)
    }

    fn merge(&self, earlier: Estimated, later: Estimated) -> Estimated {
        earlier.times(later)
    }

    fn finish(&self, product: Estimated, _: &[T]) -> T::Total {
        cast(product.wrapped)
    }

    /// The estimate is NaN only if a zero met an overflow, and zero fits.
    fn fits(&self, Estimated { wrapped, estimate }: Estimated) -> bool {
        let error = (estimate - cast::<T::Total, f64>(cast(wrapped))).abs();
        error < (1u64 << 62) as f64 || error.is_nan()
    }
}

/// The exponent is carried apart, so that no part overflows or vanishes.
pub struct FloatProduct;

impl FloatProduct {
    /// As many as seldom leave the range of an `f64`, in each of the lanes.
    const BLOCK: usize = 64 * LANES;

    /// The product, if no step of it left the normal range.
    #[inline(always)]
    fn plainly<T: Number>(values: &[T]) -> Option<Scaled> {
        let step = |(product, least): (f64, f64), factor: f64| {
            let product = product * factor;
            (product, if product.abs() < least { product.abs() } else { least })
        };
        let kept =
            |(product, least): (f64, f64)| product.is_finite() & (least >= f64::MIN_POSITIVE);
        let (groups, rest) = values.as_chunks::<LANES>();
        let last = rest.iter().fold((1.0, 1.0), |state, &value| step(state, cast(value)));
        if groups.is_empty() {
            return kept(last).then_some(Scaled::new(last.0));
        }
        let (mut products, mut least) = ([1.0; LANES], [1.0; LANES]);
        let mut take = |factors: [f64; LANES]| {
            let next: [_; LANES] =
                from_fn(|lane| step((products[lane], least[lane]), factors[lane]));
            (products, least) = (from_fn(|lane| next[lane].0), from_fn(|lane| next[lane].1));
        };
        // Four narrower factors cannot leave the range between them, and so make one.
        let (fours, singles) = if T::DTYPE.bytes() < size_of::<f64>() {
            groups.as_chunks::<4>()
        } else {
            (&[][..], groups)
        };
        for four in fours {
            prefetch_beyond(four);
            let [a, b, c, d] = four.map(|group| group.map(cast::<T, f64>));
            take(from_fn(|lane| (a[lane] * b[lane]) * (c[lane] * d[lane])));
        }
        for group in singles {
            prefetch_beyond(group);
            take(group.map(cast));
        }
        let lanes: [_; LANES] = from_fn(|lane| (products[lane], least[lane]));
        let merge = |(a, least): (f64, f64), (b, other): (f64, f64)| {
            step((a, if other < least { other } else { least }), b)
        };
        let all = merge(merge_lanes(lanes, merge), last);
        if kept(all) {
            return Some(Scaled::new(all.0));
        }
        let all_kept = lanes.into_iter().fold(kept(last), |all, lane| all & kept(lane));
        all_kept.then(|| {
            products.into_iter().fold(Scaled::new(last.0), |all, one| all * Scaled::new(one))
        })
    }

    /// Multiplies the significands and adds the exponents. A zero, an infinity or a NaN stays as it is,
    /// and then the exponent does not matter.
    #[inline(always)]
    fn carefully<T: Number>(values: &[T]) -> Scaled {
        let factors = || values.iter().map(|&value| cast::<T, f64>(value));
        let is_subnormal = |factor: f64| (factor != 0.0) & (factor.abs() < f64::MIN_POSITIVE);
        let times = |a: Scaled, b: Scaled| Scaled {
            value: a.value * b.value,
            exponent: a.exponent + b.exponent,
        };
        if T::DTYPE == DType::F64 && factors().fold(false, |any, factor| any | is_subnormal(factor))
        {
            return factors()
                .map(|factor| Scaled::new(factor).normalized())
                .fold(Scaled::new(1.0), times);
        }
        let split = |value: T| Scaled::split(cast(value));
        Scaled {
            value: fold_in_lanes(values, 1.0, |value| split(value).value, |a, b| a * b),
            exponent: values.iter().map(|&value| split(value).exponent).sum(),
        }
    }
}

impl<T: Number> Reduction<T> for FloatProduct {
    type State = Scaled;
    type Output = T::Total;

    fn kernel(&self) -> Launch {
        (kernels::tally::row_product, 0)
    }

    #[inline(always)]
    fn fold(&self, values: &[T]) -> Scaled {
        // After one block has left the range, the next is likely to.
        let mut has_left = false;
        let of_block = |block| {
            let plain = if has_left { None } else { Self::plainly(block) };
            has_left = plain.is_none();
            plain.unwrap_or_else(|| {
                with_wide_vectors(
                    #[inline(always)]
                    || Self::carefully(block),
                )
            })
        };
        values.chunks(Self::BLOCK).map(of_block).reduce(|a, b| a * b).unwrap_or(Scaled::new(1.0))
    }

    #[inline]
    fn merge(&self, earlier: Scaled, later: Scaled) -> Scaled {
        earlier * later
    }

    #[inline]
    fn finish(&self, product: Scaled, _: &[T]) -> T::Total {
        cast(product.to_f64())
    }
}
