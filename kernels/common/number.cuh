// What arithmetic needs to know about each element type. The twin of src/ops/number.rs.
#pragma once
#include "half.cuh"

namespace serrate {

template <class T>
INLINE T infinity() {
  return __builtin_huge_valf();
}

// Work: what arithmetic on single values is done in. Subtotal: holds the sum of one chunk.
// Total: a sum, as the user gets it. Real: a mean, as the user gets it.
template <class W>
struct FloatNumber {
  using Work = W;
  using Subtotal = W;
  using Total = W;
  using Real = W;
  static constexpr bool FLOAT = true, SIGNED = true;
  static INLINE Work lowest() { return -infinity<W>(); }
  static INLINE Work highest() { return infinity<W>(); }
};

template <class T, class Word, class Long>
struct IntegerNumber {
  using Work = Wider<Word, T>;
  using Subtotal = Either<sizeof(T) < sizeof(Word), Word, u64>;
  using Total = Long;
  using Real = f64;
  static constexpr bool FLOAT = false, SIGNED = Same<Long, i64>;
  static INLINE Work lowest() { return T(~highest()); }
  static INLINE Work highest() { return Bits<T>(~0ull) >> SIGNED; }
};

// The classes that the table of types names.
template <class T>
using HalfClass = FloatNumber<f32>;
template <class T>
using FloatClass = FloatNumber<T>;
template <class T>
using SignedClass = IntegerNumber<T, i32, i64>;
template <class T>
using UnsignedClass = IntegerNumber<T, u32, u64>;

template <class T>
struct Number;

#define NUMBER(name, Type, class) \
  template <>                     \
  struct Number<name> : class##Class<name> {};
FOR_EACH_DTYPE(NUMBER)
#undef NUMBER

template <class T>
using Work = typename Number<T>::Work;
template <class T>
using Subtotal = typename Number<T>::Subtotal;
template <class T>
using Total = typename Number<T>::Total;
template <class T>
using Real = typename Number<T>::Real;

template <class T>
INLINE bool is_nan(T value) {
  return value != value;
}

template <class T>
INLINE bool is_finite(T value) {
  return fabs(value) < infinity<T>();
}

// The greater or the lesser of two values: a NaN if either is one, and the earlier of equals.
template <class T>
INLINE T maximum(T earlier, T later) {
  return earlier >= later || is_nan(earlier) ? earlier : later;
}

template <class T>
INLINE T minimum(T earlier, T later) {
  return earlier <= later || is_nan(earlier) ? earlier : later;
}

// The bits of a 64-bit integer that an `f64` may lack.
constexpr u64 LOW_BITS = 0x7FF;

template <class I>
INLINE bool needs_low_bits(I value) {
  return sizeof(I) == 8 &&
         (Number<I>::SIGNED ? (u64(value) + (1ull << 53)) >> 54 : u64(value) >> 53);
}

// Round to odd: an inexact value goes to the neighbouring `f32` whose last bit is set. Rounding
// that to a half then gives the same as rounding the value once.
template <class W>
INLINE f32 rounded_to_odd(W value) {
  if constexpr (!Number<W>::FLOAT) {
    const bool inexact = needs_low_bits(value) && (value & LOW_BITS);
    return rounded_to_odd<f64>(inexact ? W((value & ~LOW_BITS) | (LOW_BITS + 1)) : value);
  } else {
    const f32 nearest = value;
    const u32 towards_zero = __float_as_uint(nearest) - (fabs(W(nearest)) > fabs(value));
    return __uint_as_float(towards_zero | (W(nearest) != value));
  }
}

// Rust's `as`: a float saturates at an integer's bounds, and NaN gives zero.
template <class To, class W>
INLINE To cast(W value) {
  if constexpr (Number<W>::FLOAT && !Number<To>::FLOAT) {
    const auto lowest = Number<To>::lowest(), highest = Number<To>::highest();
    return is_nan(value)         ? 0
           : value <= W(lowest)  ? lowest
           : value >= W(highest) ? highest
                                 : To(value);
  } else if constexpr (Number<To>::FLOAT && !Same<To, Work<To>> && !Same<W, f32>) {
    return To(rounded_to_odd(value));
  } else {
    return To(Work<To>(value));
  }
}

// An unsigned integer that orders as the value does, with NaN the greatest. `reverse` has no bits
// set, or all of them to reverse the order of the rest.
template <class T>
INLINE Bits<T> order_key(T value, u64 reverse) {
  constexpr Bits<T> ALL = Bits<T>(~0ull), SIGN = ALL - ALL / 2;
#ifdef __CUDA_ARCH__
  if constexpr (Same<T, f32>) {
    // Multiplying by 1 or -1 applies `reverse` and makes every NaN 0x7FFFFFFF. It runs on the float
    // unit, which is otherwise idle.
    const u32 bits =
        __float_as_uint(__fmul_rn(value, __uint_as_float(0x3F800000 | (u32(reverse) & SIGN))));
    return bits ^ (u32(i32(bits) >> 31) | SIGN);
  }
#endif
  const Bits<T> bits = bit_cast<Bits<T>>(value);
  if (!Number<T>::FLOAT) return bits ^ (Number<T>::SIGNED ? SIGN : 0) ^ reverse;
  return is_nan(value) ? ALL : bits ^ (bits & SIGN ? ALL : SIGN) ^ Bits<T>(reverse);
}

template <class T>
INLINE T from_order_key(Bits<T> key, u64 reverse) {
  constexpr Bits<T> ALL = Bits<T>(~0ull), SIGN = ALL - ALL / 2;
  key ^= reverse;
  const bool negative_float = Number<T>::FLOAT && !(key & SIGN);
  return bit_cast<T>(Bits<T>(key ^ (negative_float ? ALL : Number<T>::SIGNED ? SIGN : 0)));
}

template <class T>
INLINE T not_a_number() {
  return __builtin_nanf("");
}

// Good to a few units in the last place, if the value and its reciprocal are both normal.
template <class F>
INLINE F reciprocal(F value) {
#ifdef __CUDA_ARCH__
  F estimate;
  if constexpr (sizeof(F) == 4) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(value));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(value));
    const F error = fma(-value, estimate, F(1));
    estimate = fma(estimate, fma(error, error, error), estimate);  // 20 good bits become all 53
  }
  return estimate;
#else
  return 1 / value;
#endif
}

template <class F>
INLINE F quick_divide(F a, F b) {
  return a * reciprocal(b);
}

// `quick_divide` with one step of refinement. It is exact if the quotient is representable, and NaN
// if the quotient is infinite.
template <class F>
INLINE F divide_finite(F a, F b) {
  const F estimate = quick_divide(a, b);
  return fma(fma(-estimate, b, a), reciprocal(b), estimate);
}

template <class F>
INLINE F divide(F a, F b) {
  const F quotient = divide_finite(a, b);
  return is_nan(quotient) ? quick_divide(a, b) : quotient;
}

// One over the square root of a normal value.
INLINE f64 quick_rsqrt(f64 x) { return rsqrt(x); }
INLINE f32 quick_rsqrt(f32 x) {
#ifdef __CUDA_ARCH__
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));
  return x;
#else
  return rsqrt(x);
#endif
}

// For `f32` these are the hardware's own. For `f64` each inlined copy would be a kilobyte of PTX.
inline __device__ __noinline__ f64 quick_exp(f64 x) { return exp(x); }
INLINE f32 quick_exp(f32 x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * 1.44269504f));
  return x;
#else
  return expf(x);
#endif
}

inline __device__ __noinline__ f64 quick_log(f64 x) { return log(x); }
INLINE f32 quick_log(f32 x) { return __logf(x); }

// A position that may be missing. The twin of src/ops/position.rs.
constexpr u64 NO_POSITION = ~0ull;

}  // namespace serrate
