// Multiplying out, at any magnitude. The twins of src/ops/reduce/products.rs.
#pragma once
#include "../common/fragment.cuh"
#include "scaled.cuh"

namespace serrate {

template <class T>
struct WrappingMultiplication {
  using State = u64;
  static INLINE u64 identity() { return 1; }
  static INLINE u64 merge(u64 a, u64 b) { return a * b; }

  static INLINE u64 fold(const Fragment<T>& fragment) {
    u64 product = 1;
    fragment.each([&](T value, u32) { product *= value; });
    return product;
  }

  static INLINE u64 result(u64 product) { return product; }
};

// A wrapping product, and a float estimate that detects overflow. A product that has wrapped is
// wrong by at least 2^64, so a rough estimate is enough.
template <class T>
struct ExactMultiplication {
  struct State {
    u64 wrapped;
    f32 estimate;
  };

  static INLINE State identity() { return {1, 1}; }
  static INLINE State merge(State a, State b) {
    return {a.wrapped * b.wrapped, a.estimate * b.estimate};
  }

  static INLINE State fold(const Fragment<T>& fragment) {
    State product = identity();
    fragment.each([&](T value, u32) { product = merge(product, {u64(value), f32(value)}); });
    return product;
  }

  // The estimate is NaN only if a zero met an overflow, and zero fits.
  static INLINE bool fits(State product) {
    return !(fabs(product.estimate - f32(Total<T>(product.wrapped))) > 0x1p62f);
  }
};

// The exponent is kept separately, so that no partial product overflows or underflows. A state's
// value stays between 2^-481 and 2^481 in magnitude, unless it is zero or not finite.
template <class T>
struct FloatMultiplication {
  using State = Scaled;
  static INLINE Scaled identity() { return {1, 0}; }
  static INLINE Scaled merge(Scaled a, Scaled b) { return (a * b).renormalized(); }

  static INLINE Scaled fold(const Fragment<T>& fragment) {
    return multiply(fragment.padded(1), fragment.room);
  }

  static INLINE Work<T> result(Scaled product) {
    if constexpr (Same<T, f64>) return f64(product);
    return product.value * power_of_two<f64>(clamped<i64>(product.exponent, 1000));
  }

 private:
  // Starting from 2^60, an `f64` holds the product of any seven `f32`s, and once renormalised that
  // of any six.
  static INLINE Scaled multiply(const Chunk<f32>& factors, u32 count) {
    Scaled product = {0x1p60, -60};
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) product.value *= factors[k];
      if (k < count && k > 0 && k % 6 == 0) product = product.renormalized();
    }
    return product;
  }

  static INLINE Scaled multiply(const Chunk<f64>& factors, u32 count) {
    f64 product = 1;
    bool normal = true;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) product *= factors[k], normal &= fabs(product) > 0x1p-480;
    }
    if (LIKELY(normal && fabs(product) < 0x1p480)) return {product, 0};
    bool has_zero = false;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) has_zero |= factors[k] == 0;
    return has_zero && product == 0 ? Scaled{product, 0} : multiply_normalized(factors);
  }

  static __device__ __noinline__ Scaled multiply_normalized(Chunk<f64> factors) {
    Scaled product = identity();
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) product = product * as_scaled(factors[k]).normalized();
    return product;
  }
};

template <class T>
using Multiplication = Either<Number<T>::FLOAT, FloatMultiplication<T>, WrappingMultiplication<T>>;

}  // namespace serrate
