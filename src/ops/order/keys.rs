//! Numbers of any type as unsigned keys that rise in the order wanted. The twin of
//! `kernels/order/keys.cuh`.

use bytemuck::{Pod, Zeroable};

use super::Order;
use crate::Number;
use crate::device::twin;
use crate::ops::number::Wide;

twin! {
    "order/keys.cuh", "Codec<u32>";
    #[derive(Clone, Copy, Pod, Zeroable)]
    pub struct Codec {
        /// The bits to flip in a negative value, so that it orders as a signed integer does.
        negate: u64,
        /// 1, or -1 to descend.
        direction: u64,
        /// Brings the first value to zero. The NaNs with a sign wrap around, to join the others.
        bias: u64,
        /// The bits that tell a value from zero.
        magnitude: u64,
        /// The greatest magnitude that is not a NaN's.
        infinity: u64,
    }
}

impl Codec {
    pub fn new<T: Number>(order: Order) -> Self {
        let (all, sign) = (all_bits::<T>(), all_bits::<T>() / 2 + 1);
        let unsigned = Self { negate: 0, direction: 1, bias: 0, magnitude: all, infinity: all };
        let ascending = match T::HIGHEST.widen() {
            Wide::Unsigned(_) => unsigned,
            Wide::Signed(_) => Self { bias: sign, ..unsigned },
            Wide::Float(_) => {
                let (magnitude, infinity) = (sign - 1, bits(T::HIGHEST));
                Self { negate: magnitude, bias: infinity + 1, magnitude, infinity, ..unsigned }
            }
        };
        match order {
            Order::Ascending => ascending,
            Order::Descending => Self { direction: u64::MAX, bias: !ascending.bias, ..ascending },
        }
    }

    /// Different bits give different keys.
    #[inline]
    pub fn encode<T: Pod>(&self, value: T) -> T {
        from_bits(
            self.unfold::<T>(bits(value)).wrapping_mul(self.direction).wrapping_add(self.bias),
        )
    }

    #[inline]
    pub fn decode<T: Pod>(&self, key: T) -> T {
        from_bits(self.unfold::<T>(bits(key).wrapping_sub(self.bias).wrapping_mul(self.direction)))
    }

    /// Both zeros give one key, and all NaNs another.
    #[inline]
    pub fn rank<T: Pod>(&self, value: T) -> u64 {
        bits(self.encode::<T>(match bits(value) & self.magnitude {
            0 => T::zeroed(),
            size if size > self.infinity => from_bits(self.magnitude),
            _ => value,
        }))
    }

    #[inline]
    fn unfold<T>(&self, bits: u64) -> u64 {
        let negative = bits >> (8 * size_of::<T>() - 1) & 1;
        bits ^ (negative * self.negate)
    }
}

const fn all_bits<T>() -> u64 {
    u64::MAX >> (64 - 8 * size_of::<T>())
}

/// Where a `T` lies within a `u64` of the same value.
const fn low_bytes<T>() -> std::ops::Range<usize> {
    if cfg!(target_endian = "little") { 0..size_of::<T>() } else { 8 - size_of::<T>()..8 }
}

#[inline]
fn bits<T: Pod>(value: T) -> u64 {
    let mut bytes = [0; 8];
    bytes[low_bytes::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    u64::from_ne_bytes(bytes)
}

#[inline]
fn from_bits<T: Pod>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_ne_bytes()[low_bytes::<T>()])
}
