// Floating-point functions. They round as the host's libm does, which is not quite as a GPU does.
#pragma once

// Declares libm's two forms of a function, and CUDA's overload for `float`.
#define STAND_IN_UNARY(name)                \
  extern "C" double name(double) noexcept;  \
  extern "C" float name##f(float) noexcept; \
  inline float name(float x) { return name##f(x); }

#define STAND_IN_BINARY(name)                      \
  extern "C" double name(double, double) noexcept; \
  extern "C" float name##f(float, float) noexcept; \
  inline float name(float x, float y) { return name##f(x, y); }

STAND_IN_UNARY(fabs)
STAND_IN_UNARY(sqrt)
STAND_IN_UNARY(cbrt)
STAND_IN_UNARY(exp)
STAND_IN_UNARY(exp2)
STAND_IN_UNARY(expm1)
STAND_IN_UNARY(log)
STAND_IN_UNARY(log2)
STAND_IN_UNARY(log10)
STAND_IN_UNARY(log1p)
STAND_IN_UNARY(sin)
STAND_IN_UNARY(cos)
STAND_IN_UNARY(tan)
STAND_IN_UNARY(asin)
STAND_IN_UNARY(acos)
STAND_IN_UNARY(atan)
STAND_IN_UNARY(sinh)
STAND_IN_UNARY(cosh)
STAND_IN_UNARY(tanh)
STAND_IN_UNARY(erf)
STAND_IN_UNARY(erfc)
STAND_IN_UNARY(floor)
STAND_IN_UNARY(ceil)
STAND_IN_UNARY(round)
STAND_IN_UNARY(rint)
STAND_IN_UNARY(trunc)
STAND_IN_BINARY(pow)
STAND_IN_BINARY(atan2)
STAND_IN_BINARY(hypot)
STAND_IN_BINARY(copysign)
STAND_IN_BINARY(fmod)

extern "C" double fma(double, double, double) noexcept;
extern "C" float fmaf(float, float, float) noexcept;
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }

// Unlike libm's, a GPU's minimum and maximum put -0 below +0.
#define STAND_IN_FLOAT(T)                                                                 \
  inline bool isnan(T x) { return __builtin_isnan(x); }                                   \
  inline bool isinf(T x) { return __builtin_isinf(x); }                                   \
  inline bool isfinite(T x) { return __builtin_isfinite(x); }                             \
  inline bool signbit(T x) { return __builtin_signbit(x); }                               \
  inline T fmin(T x, T y) { return x < y || isnan(y) || (x == y && signbit(x)) ? x : y; } \
  inline T fmax(T x, T y) { return x > y || isnan(y) || (x == y && signbit(y)) ? x : y; } \
  inline T min(T x, T y) { return fmin(x, y); }                                           \
  inline T max(T x, T y) { return fmax(x, y); }                                           \
  inline T abs(T x) { return fabs(x); }                                                   \
  inline T rsqrt(T x) { return 1 / sqrt(x); }

STAND_IN_FLOAT(float)
STAND_IN_FLOAT(double)

inline float fminf(float x, float y) { return fmin(x, y); }
inline float fmaxf(float x, float y) { return fmax(x, y); }
inline float rsqrtf(float x) { return rsqrt(x); }

inline float __expf(float x) { return expf(x); }
inline float __logf(float x) { return logf(x); }
inline float __fdividef(float x, float y) { return x / y; }

inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __frcp_rn(float x) { return 1 / x; }

inline double __dadd_rn(double x, double y) { return x + y; }
inline double __dsub_rn(double x, double y) { return x - y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline double __ddiv_rn(double x, double y) { return x / y; }
inline double __drcp_rn(double x) { return 1 / x; }
