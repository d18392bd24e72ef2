// Floats of a wider range than their type's. The twin of src/ops/scaled.rs.
#pragma once
#include "../common/number.cuh"

namespace serrate {

template <class F>
struct Format {
  static constexpr i32 FRACTION_BITS = sizeof(F) == 4 ? 23 : 52;
  static constexpr i32 BIAS = sizeof(F) == 4 ? 127 : 1023;
  static constexpr F LARGEST = sizeof(F) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;
};

// The unbiased exponent. It is one below the normal range for zeros and subnormals, and one above
// it for infinities and NaN.
template <class F>
INLINE i32 exponent_of(F value) {
  constexpr i32 BIAS = Format<F>::BIAS;
  return i32(bit_cast<Bits<F>>(value) >> Format<F>::FRACTION_BITS & (2 * BIAS + 1)) - BIAS;
}

// The exponent must be in the normal range, or one below it, which gives zero.
template <class F>
INLINE F power_of_two(i32 exponent) {
  return bit_cast<F>(Bits<F>(exponent + Format<F>::BIAS) << Format<F>::FRACTION_BITS);
}

template <class T>
INLINE T clamped(T value, T limit) {
  return greater(-limit, lesser(value, limit));
}

// Clamps to the finite range, for a result that only rounding could have made infinite.
template <class F>
INLINE F kept_finite(F value) {
  return fabs(value) > Format<F>::LARGEST ? copysign(Format<F>::LARGEST, value) : value;
}

// `value` times two to the power of `exponent`.
struct alignas(16) Scaled {
  f64 value;
  i64 exponent;

  // The same number with a value from 1 to 2, unless it is zero or not finite.
  INLINE Scaled normalized() const {
    const bool subnormal = exponent_of(value) == -Format<f64>::BIAS;
    return (subnormal ? Scaled{value * 0x1p64, exponent - 64} : *this).renormalized();
  }

  // The same, for a value that is not subnormal.
  INLINE Scaled renormalized() const {
    const i32 own = exponent_of(value);
    const i32 shift = own == -Format<f64>::BIAS || own > Format<f64>::BIAS ? 0 : own;
    return {bit_cast<f64>(bit_cast<u64>(value) - (u64(shift) << Format<f64>::FRACTION_BITS)),
            exponent + shift};
  }

  // Scales in three steps of the same sign, so none overflows or underflows unless the result does.
  INLINE explicit operator f64() const {
    if (exponent == 0) return value;
    const i32 whole = clamped<i64>(exponent, 2400), third = whole / 3;
    const f64 step = power_of_two<f64>(third);
    return value * power_of_two<f64>(whole - 2 * third) * step * step;
  }
};

INLINE Scaled as_scaled(f64 value) { return {value, 0}; }
INLINE Scaled as_scaled(Scaled value) { return value; }

// The values' product must be in range.
INLINE Scaled operator*(Scaled a, Scaled b) { return {a.value * b.value, a.exponent + b.exponent}; }

// Out of line, since it is rare and norms are merged in many places.
inline __device__ __noinline__ Scaled add_unlike(Scaled a, Scaled b) {
  if (a.value == 0 || b.value == 0)
    return {a.value + b.value, a.value == 0 ? b.exponent : a.exponent};
  const i64 exponent = greater(a.exponent, b.exponent);
  return {f64(Scaled{a.value, a.exponent - exponent}) + f64(Scaled{b.value, b.exponent - exponent}),
          exponent};
}

// The values' sum must be in range.
INLINE Scaled operator+(Scaled a, Scaled b) {
  return a.exponent == b.exponent ? Scaled{a.value + b.value, a.exponent} : add_unlike(a, b);
}

}  // namespace serrate
