// What arithmetic needs to know about each element type. The twin of src/ops/number.rs.
#pragma once
#include "half.cuh"

namespace serrate {

template <class T>
struct Number;

// Work: what arithmetic on single values is done in. Subtotal: holds the sum of one chunk.
// Carry: holds any sum; unsigned for integers, so that it wraps. Total: a sum, as the user gets it.
// Real: a mean, as the user gets it.
#define NUMBER(T, WORK, SUBTOTAL, CARRY, TOTAL, REAL, LOWEST, HIGHEST)            \
  template <>                                                                     \
  struct Number<T> {                                                              \
    using Work = WORK;                                                            \
    using Subtotal = SUBTOTAL;                                                    \
    using Carry = CARRY;                                                          \
    using Total = TOTAL;                                                          \
    using Real = REAL;                                                            \
    static constexpr bool FLOAT = CARRY(0.5) != 0, SIGNED = TOTAL(-1) < TOTAL(1); \
    static INLINE Work lowest() { return LOWEST; }                                \
    static INLINE Work highest() { return HIGHEST; }                              \
  }

NUMBER(f16, f32, f32, f64, f32, f32, -__builtin_huge_valf(), __builtin_huge_valf());
NUMBER(bf16, f32, f32, f64, f32, f32, -__builtin_huge_valf(), __builtin_huge_valf());
NUMBER(f32, f32, f32, f64, f32, f32, -__builtin_huge_valf(), __builtin_huge_valf());
NUMBER(f64, f64, f64, f64, f64, f64, -__builtin_huge_val(), __builtin_huge_val());
NUMBER(i32, i32, u64, u64, i64, f64, -0x7FFFFFFF - 1, 0x7FFFFFFF);
NUMBER(i64, i64, u64, u64, i64, f64, -0x7FFFFFFFFFFFFFFF - 1, 0x7FFFFFFFFFFFFFFF);
NUMBER(u32, u32, u64, u64, u64, f64, 0, ~0u);
NUMBER(u64, u64, u64, u64, u64, f64, 0, ~0ull);
NUMBER(u8, u32, u32, u64, u64, f64, 0, 0xFF);
#undef NUMBER

template <class T>
using Work = typename Number<T>::Work;
template <class T>
using Subtotal = typename Number<T>::Subtotal;
template <class T>
using Carry = typename Number<T>::Carry;
template <class T>
using Total = typename Number<T>::Total;
template <class T>
using Real = typename Number<T>::Real;

template <class T>
INLINE bool is_nan(T value) {
  return value != value;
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

// An unsigned integer that orders as the value does, with NaN the greatest, once the bits of `flip`
// are inverted: the sign of a signed integer, and all of them to reverse the order of the rest.
template <class T>
INLINE Bits<T> order_key(T value, u64 flip) {
  constexpr Bits<T> ALL = Bits<T>(~0ull), SIGN = ALL - ALL / 2;
#ifdef __CUDA_ARCH__
  if constexpr (Same<T, f32>) {
    // Multiplying reverses the order, and makes every NaN 0x7FFFFFFF, on a unit that is otherwise
    // idle.
    const u32 bits =
        __float_as_uint(__fmul_rn(value, __uint_as_float(0x3F800000 | (u32(flip) & SIGN))));
    return bits ^ (u32(i32(bits) >> 31) | SIGN);
  }
#endif
  const Bits<T> bits = bit_cast<Bits<T>>(value);
  if (!Number<T>::FLOAT) return bits ^ flip;
  return is_nan(value) ? ALL : bits ^ (bits & SIGN ? ALL : SIGN) ^ Bits<T>(flip);
}

template <class T>
INLINE T from_order_key(Bits<T> key, u64 flip) {
  constexpr Bits<T> ALL = Bits<T>(~0ull), SIGN = ALL - ALL / 2;
  key ^= flip;
  return bit_cast<T>(Bits<T>(Number<T>::FLOAT ? key ^ (key & SIGN ? SIGN : ALL) : key));
}

template <class T>
INLINE T not_a_number() {
  return __builtin_nanf("");
}

// For `f32` these are the hardware's own, good to a few units in the last place.
INLINE f64 quick_divide(f64 a, f64 b) { return a / b; }
INLINE f32 quick_divide(f32 a, f32 b) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(b));
  return a * b;
#else
  return a * (1 / b);
#endif
}

// As `quick_divide`, but exact wherever the quotient is.
INLINE f64 divide(f64 a, f64 b) { return a / b; }
INLINE f32 divide(f32 a, f32 b) {
  const f32 estimate = quick_divide(a, b), correction = quick_divide(fmaf(-estimate, b, a), b);
  return is_nan(correction) ? estimate : estimate + correction;
}

// Out of line, as each copy would be a kilobyte of PTX.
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
