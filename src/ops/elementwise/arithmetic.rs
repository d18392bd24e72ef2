//! Arithmetic and casts, for every number.

use super::{Function, Input, Job, Operand, in_order, swapped};
use crate::{ArrayRef, DeviceArray, Layout, Number, Result};

/// Elementwise arithmetic keeps its type. Integers wrap, and halves are worked on in `f32`.
/// [`Operand`] says what `other` may be, what can fail and what waits.
///
/// Integers that would be divided by zero give [`DivisionByZero`](crate::Error::DivisionByZero), and
/// nothing is written. Looking for that waits, unless the divisor is a scalar.
///
/// The operators `+ - * / %` do the same on references, with a scalar or a
/// [`PerRow`](crate::PerRow) on either side:
///
/// ```
/// # use serrate::*;
/// let x = DeviceVector::from_slice(&Device::best()?, &[1.0f32, 4.0])?;
/// assert_eq!((1.0 / &x)?.to_vec()?, [1.0, 0.25]);
/// assert_eq!((&x + &x)?.mul(3.0)?.to_vec()?, [6.0, 24.0]);
/// # Ok::<(), Error>(())
/// ```
impl<T: Number, L: Layout> ArrayRef<T, L> {
    binary! {
        /// Each element plus `other`.
        add, add_in_place = Add, in_order: [1u8, 255], 2 => [3, 1];
        /// Each element minus `other`.
        sub, sub_in_place = Sub, in_order: [1, 5], 2 => [-1, 3];
        /// `other` minus each element.
        rsub, rsub_in_place = Sub, swapped: [1, 5], 2 => [1, -3];
        /// Each element times `other`.
        mul, mul_in_place = Mul, in_order: [1, 5], 2 => [2, 10];
        /// Each element over `other`. Integers round towards zero.
        div, div_in_place = Div, in_order: [7, -7], 2 => [3, -3];
        /// `other` over each element, as [`div`](Self::div) divides.
        rdiv, rdiv_in_place = Div, swapped: [2, 9], 7 => [3, 0];
        /// Each element `% other`, which has the element's sign. By zero, floats give NaN.
        rem, rem_in_place = Rem, in_order: [7, -7], 4 => [3, -3];
        /// `other %` each element, as [`rem`](Self::rem) does it.
        rrem, rrem_in_place = Rem, swapped: [4, 7], 7 => [3, 0];
        /// The remainder that is not negative, as Rust's `rem_euclid` gives it.
        rem_euclid, rem_euclid_in_place = RemEuclid, in_order: [370.0, -10.0], 360.0 => [10.0, 350.0];
        /// The lesser of each element and `other`, or NaN if either is.
        minimum, minimum_in_place = Minimum, in_order: [1, 5], 2 => [1, 2];
        /// The greater of each element and `other`, or NaN if either is.
        maximum, maximum_in_place = Maximum, in_order: [1, 5], 2 => [2, 5];
    }

    unary! {
        /// Each element negated, as `-&array` gives it. Unsigned integers wrap.
        neg, neg_in_place = Neg: [1, -5] => [-1, 5];
        /// Each element's magnitude. The least signed integer stays as it is.
        abs, abs_in_place = Abs: [1, -5] => [1, 5];
        /// Each element times itself.
        square, square_in_place = Square: [3, -5] => [9, 25];
    }

    /// [`maximum`](Self::maximum) with `low` and then [`minimum`](Self::minimum) with `high`, in one
    /// pass. So NaN spreads, and `high` wins if the two are out of order.
    #[doc = example!([1, 5, 9], "clamp(2, 6)", [2, 5, 6])]
    pub fn clamp(&self, low: T, high: T) -> Result<DeviceArray<T, L>> {
        self.mapped(self.clamping(low, high))
    }

    /// As [`clamp`](Self::clamp), in place.
    #[doc = example!(in place [1, 5, 9], "clamp_in_place(2, 6)", [2, 5, 6])]
    pub fn clamp_in_place(&mut self, low: T, high: T) -> Result<()> {
        self.overwrite(self.clamping(low, high))
    }

    /// Each element `as U`: floats saturate at an integer's bounds and NaN gives 0, while integers
    /// wrap. A float is rounded once, to the nearest.
    #[doc = example!([-1.5, 2.7, 300.0], "cast::<u8>()", [0, 2, 255])]
    pub fn cast<U: Number>(&self) -> Result<DeviceArray<U, L>> {
        self.mapped(Job::cast::<T, U>(self.input()))
    }

    fn clamping(&self, low: T, high: T) -> Job {
        Job::of::<T>(Function::Clamp, [self.input(), Input::scalar(low), Input::scalar(high)])
    }
}
