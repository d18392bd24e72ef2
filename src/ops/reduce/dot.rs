//! Dot products of rows. The twins of `kernels/arithmetic/terms.cuh`.

use std::iter::zip;

use num_traits::Zero;

use super::cpu::fold_positions;
use super::cuda;
use crate::device::{Buffer, kernels};
use crate::ops::number::{cast, is_double, whole};
use crate::ops::scaled::Scaled;
use crate::ops::totals::{OnOverflow, Total, checked, fits, overflow};
use crate::rows::{FirstBadOnHost, Shape};
use crate::{ArrayLike, ArrayRef, DeviceVector, Layout, Number, Result};

impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// The dot product of each row with the same row of `other`. Integers widen to 64 bits, and
    /// it waits if a row of this type and length could pass those. It also waits if the shapes must be
    /// compared: see [`Offsets::same_as`](crate::Offsets::same_as).
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::best()?, [vec![3u8, 40], vec![]])?;
    /// assert_eq!(rows.row_dot(&rows)?.to_vec()?, [1609, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`RowCount`](crate::Error::RowCount), [`RowLength`](crate::Error::RowLength) or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch). [`Overflow`](crate::Error::Overflow), unless
    /// through [`wrapping`](Self::wrapping).
    pub fn row_dot<M: Layout>(
        &self,
        other: &(impl ArrayLike<T, M> + ?Sized),
    ) -> Result<DeviceVector<T::Total>> {
        self.dots(&*other.on(self.device())?, checked!("row_dot"))
    }

    pub(in crate::ops) fn dots(
        &self,
        other: &ArrayRef<T, impl Layout>,
        on_overflow: OnOverflow,
    ) -> Result<DeviceVector<T::Total>> {
        self.expect_same_shape(other)?;
        let (device, checks) =
            (self.device(), on_overflow.must_check(self, Total::Dot, self.shape().longest())?);
        if device.is_cuda() {
            let both = [self.placement().raw(), other.placement().raw()];
            // Gaps between rows are skipped by the width, which only a uniform shape has.
            let shape =
                if let Shape::Ragged(_) = self.shape() { other.shape() } else { self.shape() };
            // SAFETY: either kernel reads two arrays of this shape, and gives totals.
            return unsafe {
                match checks {
                    true => cuda::reduce_checked::<T, _>(
                        device,
                        kernels::exact::exact_dot.of(T::DTYPE),
                        shape,
                        both,
                    ),
                    false => {
                        cuda::reduce(device, kernels::tally::row_dot.of(T::DTYPE), shape, both, 0)
                    }
                }
            };
        }
        let mut out = Buffer::new::<T::Total>(device, self.rows())?;
        let (left, right, first_bad) = (self.on_host(), other.on_host(), FirstBadOnHost::default());
        left.shape().map_rows(out.on_host_mut::<T::Total>(), |row| {
            let (left, right) = (left.row(row), right.row(row));
            if !T::DTYPE.is_float() && checks {
                cast(exact_dot(left, right).unwrap_or_else(|| {
                    first_bad.report(row);
                    0
                }))
            } else if is_double::<T>() {
                cast(Scaled::sum(|scale| cast(dot(left, right, cast(scale)))).to_f64())
            } else {
                cast(dot(left, right, cast(1u8)))
            }
        });
        first_bad
            .read()
            .map_or(Ok(DeviceVector::from_buffer(out)), |row| Err(overflow::<T>(row, None)))
    }
}

#[inline(always)]
fn dot<T: Number>(left: &[T], right: &[T], scale: T::Carry) -> T::Carry {
    let add = |sum: T::Carry, (&a, &b)| {
        let term = cast::<T, T::Carry>(a) * cast(b);
        sum + if is_double::<T>() { term * scale } else { term }
    };
    fold_positions(
        left.len(),
        |part| zip(&left[part.clone()], &right[part]).fold(Zero::zero(), add),
        |a, b| a + b,
    )
}

/// The total's bits, if it fits. Even 128 bits may wrap, which an estimate then shows.
fn exact_dot<T: Number>(left: &[T], right: &[T]) -> Option<u64> {
    let term = |(&a, &b)| (whole(a).wrapping_mul(whole(b)), cast::<T, f64>(a) * cast::<T, f64>(b));
    let add = |a: (i128, f64), b: (i128, f64)| (a.0.wrapping_add(b.0), a.1 + b.1);
    let (sum, estimate) = fold_positions(
        left.len(),
        |part| zip(&left[part.clone()], &right[part]).map(term).fold((0, 0.0), add),
        add,
    );
    (fits::<T>(sum) && estimate.abs() < (1u128 << 126) as f64).then_some(sum as u64)
}
