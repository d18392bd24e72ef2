// The table of elementwise functions, which build.rs hands to Rust, and their arithmetic.
#pragma once
#include "../common/number.cuh"

// Each entry has a name, the `Domain` of its operands, what it `Gives`, and a formula of them: `a`,
// `b` and `c`, which are `Work` values.
// clang-format off
#define FOR_EACH_FUNCTION(X)                                               \
  X(Add,        Numbers,  Value, wrapping(a) + wrapping(b))                \
  X(Sub,        Numbers,  Value, wrapping(a) - wrapping(b))                \
  X(Mul,        Numbers,  Value, wrapping(a) * wrapping(b))                \
  X(Div,        Numbers,  Value, quotient(a, b))                           \
  X(Rem,        Numbers,  Value, left_over(a, b))                          \
  X(RemEuclid,  Numbers,  Value, euclidean(left_over(a, b), b))            \
  X(Minimum,    Numbers,  Value, minimum(a, b))                            \
  X(Maximum,    Numbers,  Value, maximum(a, b))                            \
  X(Clamp,      Numbers,  Value, minimum(maximum(a, b), c))                \
  X(Neg,        Numbers,  Value, negated(a))                               \
  X(Abs,        Numbers,  Value, magnitude(a))                             \
  X(Square,     Numbers,  Value, wrapping(a) * wrapping(a))                \
  X(BitAnd,     Integers, Value, a & b)                                    \
  X(BitOr,      Integers, Value, a | b)                                    \
  X(BitXor,     Integers, Value, a ^ b)                                    \
  X(BitNot,     Integers, Value, ~a)                                       \
  X(Shl,        Integers, Value, shifted_left(a, b))                       \
  X(Shr,        Integers, Value, shifted_right(a, b))                      \
  X(Equal,      Numbers,  Mask,  a == b)                                   \
  X(NotEqual,   Numbers,  Mask,  a != b)                                   \
  X(Less,       Numbers,  Mask,  a < b)                                    \
  X(LessEqual,  Numbers,  Mask,  a <= b)                                   \
  X(And,        Masks,    Mask,  a && b)                                   \
  X(Or,         Masks,    Mask,  a || b)                                   \
  X(IsNan,      Floats,   Mask,  is_nan(a))                                \
  X(IsInfinite, Floats,   Mask,  fabs(a) == infinity<decltype(a)>())       \
  X(IsFinite,   Floats,   Mask,  is_finite(a))                             \
  X(Pow,        Floats,   Value, pow(a, b))                                \
  X(Atan2,      Floats,   Value, atan2(a, b))                              \
  X(Recip,      Floats,   Value, 1 / a)                                    \
  X(Sqrt,       Floats,   Value, sqrt(a))                                  \
  X(Exp,        Floats,   Value, exp(a))                                   \
  X(Exp2,       Floats,   Value, exp2(a))                                  \
  X(ExpM1,      Floats,   Value, expm1(a))                                 \
  X(Ln,         Floats,   Value, log(a))                                   \
  X(Ln1p,       Floats,   Value, log1p(a))                                 \
  X(Log2,       Floats,   Value, log2(a))                                  \
  X(Log10,      Floats,   Value, log10(a))                                 \
  X(Sin,        Floats,   Value, sin(a))                                   \
  X(Cos,        Floats,   Value, cos(a))                                   \
  X(Tan,        Floats,   Value, tan(a))                                   \
  X(Asin,       Floats,   Value, asin(a))                                  \
  X(Acos,       Floats,   Value, acos(a))                                  \
  X(Atan,       Floats,   Value, atan(a))                                  \
  X(Sinh,       Floats,   Value, sinh(a))                                  \
  X(Cosh,       Floats,   Value, cosh(a))                                  \
  X(Tanh,       Floats,   Value, tanh(a))                                  \
  X(Sigmoid,    Floats,   Value, 1 / (1 + exp(-a)))                        \
  X(Floor,      Floats,   Value, floor(a))                                 \
  X(Ceil,       Floats,   Value, ceil(a))                                  \
  X(Round,      Floats,   Value, round(a))                                 \
  X(Trunc,      Floats,   Value, trunc(a))                                 \
  X(Hypot,      Floats,   Value, hypot(a, b))                              \
  X(MulAdd,     Floats,   Value, fma(a, b, c))
// clang-format on

namespace serrate {

enum class Function : u32 { FOR_EACH_FUNCTION(ENUMERATE) };

enum class Domain { Numbers, Integers, Floats, Masks };
enum class Gives { Value, Mask };

template <class T, Domain TAKES>
constexpr bool IS_IN = TAKES == Domain::Floats     ? Number<T>::FLOAT
                       : TAKES == Domain::Integers ? !Number<T>::FLOAT
                       : TAKES == Domain::Masks    ? Same<T, u8>
                                                   : true;

// Integers become unsigned, so that they wrap.
template <class W>
INLINE auto wrapping(W value) {
  return Either<Number<W>::FLOAT, W, Bits<W>>(value);
}

template <class W>
INLINE W negated(W value) {
  return -wrapping(value);
}

template <class W>
INLINE W magnitude(W value) {
  if constexpr (Number<W>::FLOAT) return fabs(value);
  if constexpr (Number<W>::SIGNED) return greater(value, negated(value));
  return value;
}

// The host has ruled out an integer divisor of zero.
template <class W>
INLINE W quotient(W a, W b) {
  if constexpr (Number<W>::FLOAT) return a / b;
  return Number<W>::SIGNED && b == W(-1) ? negated(a) : a / b;
}

// The remainder. Out of line, since `fmod` is long.
template <class W>
__device__ __noinline__ W left_over(W a, W b) {
  if constexpr (Number<W>::FLOAT) {
    return fmod(a, b);
  } else {
    return Number<W>::SIGNED && b == W(-1) ? 0 : a % b;
  }
}

template <class W>
INLINE W euclidean(W remainder, W divisor) {
  if constexpr (Number<W>::SIGNED) {
    if (remainder < 0) return wrapping(remainder) + wrapping(magnitude(divisor));
  }
  return remainder;
}

// A count that is negative, or the width or more, shifts every bit out.
template <class W>
INLINE W shifted_left(W value, W count) {
  return wrapping(count) < 8 * sizeof(W) ? wrapping(value) << count : 0;
}

template <class W>
INLINE W shifted_right(W value, W count) {
  return wrapping(count) < 8 * sizeof(W) ? value >> count : value >> (8 * sizeof(W) - 1) >> 1;
}

// One function of the table. It is LONG if it takes only floats and gives one. Those are in
// maths.cu, and the rest in elementwise.cu.
template <Function FUNCTION>
struct Formula;

#define DEFINE(name, domain, gives, ...)                                     \
  template <>                                                                \
  struct Formula<Function::name> {                                           \
    static constexpr Domain TAKES = Domain::domain;                          \
    static constexpr bool GIVES_MASK = Gives::gives == Gives::Mask;          \
    static constexpr bool LONG = TAKES == Domain::Floats && !GIVES_MASK;     \
    template <class T, class W>                                              \
    static INLINE auto of(W a, [[maybe_unused]] W b, [[maybe_unused]] W c) { \
      using Result = Either<GIVES_MASK, u8, T>;                              \
      return Result(Work<Result>(__VA_ARGS__));                              \
    }                                                                        \
  };
FOR_EACH_FUNCTION(DEFINE)
#undef DEFINE

template <class T, bool LONG, class F, class Use>
INLINE void use_if([[maybe_unused]] F formula, [[maybe_unused]] Use use) {
  if constexpr (IS_IN<T, F::TAKES> && F::LONG == LONG) use(formula);
}

// Calls `use(formula)`, if the function takes `T`s and its LONG is the one given.
template <class T, bool LONG, class Use>
INLINE void with_formula(Function function, Use use) {
#define CASE(name, ...) \
  case Function::name:  \
    return use_if<T, LONG>(Formula<Function::name>(), use);
  switch (function) { FOR_EACH_FUNCTION(CASE) }
#undef CASE
}

}  // namespace serrate
