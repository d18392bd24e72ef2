//! The bits of integers.

use super::{Function, Job, Operand, in_order, swapped};
use crate::{ArrayRef, DeviceArray, Integer, Layout, Result};

/// The operators `& | ^ << >>` do the same on references. A shift by the type's width or more, or by
/// a negative count, shifts every bit out. [`Operand`] says what `other` may be, what can fail and
/// what waits.
///
/// ```
/// # use serrate::*;
/// let flags = DeviceVector::from_slice(&Device::best()?, &[1u8, 2, 4, 6])?;
/// assert_eq!(flags.filter(&(&flags & 2)?)?.to_vec()?, [2, 6]);
/// # Ok::<(), Error>(())
/// ```
impl<T: Integer, L: Layout> ArrayRef<T, L> {
    binary! {
        /// The bits that are set in both each element and `other`.
        bitand, bitand_in_place = BitAnd, in_order: [5, 6], 3 => [1, 2];
        /// The bits that are set in either.
        bitor, bitor_in_place = BitOr, in_order: [4, 6], 3 => [7, 7];
        /// The bits that are set in just one.
        bitxor, bitxor_in_place = BitXor, in_order: [4, 6], 3 => [7, 5];
        /// Each element shifted left by `other`.
        shl, shl_in_place = Shl, in_order: [1u8, 129], 1 => [2, 2];
        /// `other` shifted left by each element.
        rshl, rshl_in_place = Shl, swapped: [3u8, 8], 1 => [8, 0];
        /// Each element shifted right by `other`. A signed one keeps its sign.
        shr, shr_in_place = Shr, in_order: [5, -5], 1 => [2, -3];
        /// `other` shifted right by each element.
        rshr, rshr_in_place = Shr, swapped: [1, 40], 6 => [3, 0];
    }

    unary! {
        /// Each element with every bit inverted. The operator `!` is [`not`](Self::not), for masks.
        bitnot, bitnot_in_place = BitNot: [0u8, 5] => [255, 250];
    }
}
