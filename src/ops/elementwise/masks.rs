//! Making, combining and using masks.

use super::{Function, Input, Job, Operand, in_order, swapped};
use crate::{ArrayRef, DeviceArray, Float, Layout, Number, Result};

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident = $function:ident, $order:ident => $results:expr;)*) => {$(
        $(#[$doc])*
        #[doc = example!([1, 2, 3], concat!(stringify!($name), "(2)"), $results)]
        pub fn $name(&self, other: impl Operand<T>) -> Result<DeviceArray<u8, L>> {
            self.mapped(Job::of::<T>(Function::$function, $order(self.input(), other.input_for(self.rows()))))
        }
    )*};
}

/// A comparison gives a mask: 1 where it holds and 0 elsewhere. Only
/// [`not_equal`](Self::not_equal) holds for a NaN. [`Operand`] says what `other` may be, what can
/// fail and what waits.
impl<T: Number, L: Layout> ArrayRef<T, L> {
    comparisons! {
        /// Where an element `== other`.
        equal = Equal, in_order => [0, 1, 0];
        /// Where an element `!= other`.
        not_equal = NotEqual, in_order => [1, 0, 1];
        /// Where an element `< other`.
        less = Less, in_order => [1, 0, 0];
        /// Where an element `<= other`.
        less_equal = LessEqual, in_order => [1, 1, 0];
        /// Where an element `> other`.
        greater = Less, swapped => [0, 0, 1];
        /// Where an element `>= other`.
        greater_equal = LessEqual, swapped => [0, 1, 1];
    }

    /// Takes the value of `other` wherever `mask` is not zero. Both are [`Operand`]s.
    ///
    /// ```
    /// # use serrate::*;
    /// let mut readings = DeviceVector::from_slice(&Device::best()?, &[1.0, f32::NAN])?;
    /// let missing = readings.is_nan()?;
    /// readings.assign_where(&missing, 0.0)?;
    /// assert_eq!(readings.to_vec()?, [1.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn assign_where(&mut self, mask: impl Operand<u8>, other: impl Operand<T>) -> Result<()> {
        self.overwrite(Job::select::<T>([
            mask.input_for(self.rows()),
            other.input_for(self.rows()),
            self.input(),
        ]))
    }
}

/// Each gives a mask, and does not wait.
impl<T: Float, L: Layout> ArrayRef<T, L> {
    /// Where an element is NaN.
    #[doc = example!([1.0, f32::INFINITY, f32::NAN], "is_nan()", [0, 0, 1])]
    pub fn is_nan(&self) -> Result<DeviceArray<u8, L>> {
        self.mapped(Job::of::<T>(Function::IsNan, [self.input()]))
    }

    /// Where an element is either infinity.
    #[doc = example!([1.0, f32::INFINITY, f32::NAN], "is_infinite()", [0, 1, 0])]
    pub fn is_infinite(&self) -> Result<DeviceArray<u8, L>> {
        self.mapped(Job::of::<T>(Function::IsInfinite, [self.input()]))
    }

    /// Where an element is neither infinite nor NaN.
    #[doc = example!([1.0, f32::INFINITY, f32::NAN], "is_finite()", [1, 0, 0])]
    pub fn is_finite(&self) -> Result<DeviceArray<u8, L>> {
        self.mapped(Job::of::<T>(Function::IsFinite, [self.input()]))
    }
}

/// A mask is set wherever it is not zero, and these give 1 or 0. The operator `!` does the same on a
/// reference, but `&` and `|` are [bitwise](Self::bitand), and agree only on masks of 1 and 0.
/// [`Operand`] says what `other` may be, what can fail and what waits.
impl<L: Layout> ArrayRef<u8, L> {
    /// Where both are set.
    #[doc = example!([0u8, 1, 2], "and(1)", [0, 1, 1])]
    pub fn and(&self, other: impl Operand<u8>) -> Result<DeviceArray<u8, L>> {
        self.mapped(Job::of::<u8>(Function::And, [self.input(), other.input_for(self.rows())]))
    }

    /// As [`and`](Self::and), in place.
    #[doc = example!(in place [0u8, 2], "and_in_place(1)", [0, 1])]
    pub fn and_in_place(&mut self, other: impl Operand<u8>) -> Result<()> {
        self.overwrite(Job::of::<u8>(Function::And, [self.input(), other.input_for(self.rows())]))
    }

    /// Where either is set.
    #[doc = example!([0u8, 1, 2], "or(0)", [0, 1, 1])]
    pub fn or(&self, other: impl Operand<u8>) -> Result<DeviceArray<u8, L>> {
        self.mapped(Job::of::<u8>(Function::Or, [self.input(), other.input_for(self.rows())]))
    }

    /// As [`or`](Self::or), in place.
    #[doc = example!(in place [0u8, 2], "or_in_place(0)", [0, 1])]
    pub fn or_in_place(&mut self, other: impl Operand<u8>) -> Result<()> {
        self.overwrite(Job::of::<u8>(Function::Or, [self.input(), other.input_for(self.rows())]))
    }

    /// Where it is not set.
    #[doc = example!([0u8, 1, 2], "not()", [1, 0, 0])]
    pub fn not(&self) -> Result<DeviceArray<u8, L>> {
        self.equal(0)
    }

    /// As [`not`](Self::not), in place.
    #[doc = example!(in place [0u8, 2], "not_in_place()", [1, 0])]
    pub fn not_in_place(&mut self) -> Result<()> {
        self.overwrite(Job::of::<u8>(Function::Equal, [self.input(), Input::scalar(0u8)]))
    }

    /// The value of `if_set` where this mask is set, and of `otherwise` elsewhere.
    ///
    /// ```
    /// # use serrate::*;
    /// let x = DeviceVector::from_slice(&Device::best()?, &[3, -4])?;
    /// assert_eq!(x.greater(0)?.select(&x, 9)?.to_vec()?, [3, 9]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn select<T: Number>(
        &self,
        if_set: impl Operand<T>,
        otherwise: impl Operand<T>,
    ) -> Result<DeviceArray<T, L>> {
        self.mapped(Job::select::<T>([
            self.input(),
            if_set.input_for(self.rows()),
            otherwise.input_for(self.rows()),
        ]))
    }
}
