// Integer intrinsics and bit casts.
#pragma once

#include "../abi.h"

namespace stand_in {

inline Word join(unsigned low, unsigned high) { return Word{high} << 32 | low; }

}  // namespace stand_in

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  return __builtin_bswap32(x);
}

inline unsigned __umulhi(unsigned a, unsigned b) { return stand_in::Word{a} * b >> 32; }

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return stand_in::join(low, high) << shift % 32 >> 32;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return stand_in::join(low, high) >> shift % 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const unsigned source = selectors >> 4 * byte & 7;
    result |= (stand_in::join(low, high) >> 8 * source & 0xff) << 8 * byte;
  }
  return result;
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int bit = 0; bit < 32; bit += 8) sum += (a >> bit & 0xff) * (b >> bit & 0xff);
  return sum;
}

inline int __dp4a(int a, int b, int sum) {
  using Byte = signed char;
  for (int bit = 0; bit < 32; bit += 8) sum += Byte(a >> bit) * Byte(b >> bit);
  return sum;
}

inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

#define STAND_IN_MIN_MAX(Result, A, B)                  \
  inline Result min(A a, B b) { return a < b ? a : b; } \
  inline Result max(A a, B b) { return a > b ? a : b; }

// As in CUDA, a signed and an unsigned operand compare as unsigned.
#define STAND_IN_INTEGER(T)                                                         \
  inline T abs(T x) noexcept { return x < 0 ? 0 - static_cast<unsigned T>(x) : x; } \
  STAND_IN_MIN_MAX(T, T, T)                                                         \
  STAND_IN_MIN_MAX(unsigned T, unsigned T, unsigned T)                              \
  STAND_IN_MIN_MAX(unsigned T, unsigned T, T)                                       \
  STAND_IN_MIN_MAX(unsigned T, T, unsigned T)

STAND_IN_INTEGER(int)
STAND_IN_INTEGER(long)
STAND_IN_INTEGER(long long)
