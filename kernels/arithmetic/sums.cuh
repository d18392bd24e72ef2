// Adding up, at any magnitude. Each monoid folds a fragment of `T`s. The twins of
// src/ops/reduce/sums.rs.
#pragma once
#include "../common/fragment.cuh"
#include "scaled.cuh"

namespace serrate {

using i128 = __int128;

// The sum of a fragment of bytes, or of their SQUARES, four at a time.
template <bool SQUARES, class T>
INLINE Work<T> add_up_bytes(const Fragment<T>& fragment) {
  Work<T> sum = 0;
  fragment.each_word([&](u32 word, u32 ones) {
    sum = __dp4a(Work<T>(word), Work<T>(SQUARES ? word & ones * 0xFF : ones), sum);
  });
  return sum;
}

template <class Sum, class T>
INLINE Sum add_up(const Fragment<T>& fragment) {
  if constexpr (sizeof(T) == 1) return add_up_bytes<false>(fragment);
  Sum sum = 0;
  fragment.each([&](Work<T> value, u32) { sum += value; });
  return sum;
}

template <class F, class T>
INLINE F add_up_again(const Fragment<T>& fragment, F scale) {
  F sum = 0;
  fragment.again().each([&](F value, u32) { sum += value * scale; });
  return sum;
}

template <class T>
struct WrappingAddition : Add<u64> {
  static INLINE u64 fold(const Fragment<T>& fragment) { return add_up<Subtotal<T>>(fragment); }
};

template <class T>
struct ExactAddition : Add<i128> {
  static INLINE i128 fold(const Fragment<T>& fragment) {
    if constexpr (sizeof(T) == 8) return add_up<i128>(fragment);
    return Total<T>(add_up<Subtotal<T>>(fragment));
  }

  static INLINE bool fits(i128 sum) { return sum == Total<T>(sum); }
};

// Only the additions within a fragment round to `f32`, which bounds the error at any row length.
template <class T>
struct SingleAddition : Add<f64> {
  static INLINE f64 fold(const Fragment<T>& fragment) {
    const f32 sum = add_up<f32>(fragment);
    return LIKELY(is_finite(sum)) ? sum : add_up_again(fragment, 0x1p-5f) * 0x1p5;
  }
};

// Sums below this need no scaling: adding 2^64 of them cannot overflow.
constexpr f64 GREATEST_PLAIN_SUM = 0x1p950;

// A sum of `f64` as an unscaled part and a scaled one. Each is added separately, so merging needs
// no branch.
struct alignas(16) SplitSum {
  static constexpr i32 EXPONENT = 128;
  f64 plain;
  f64 large;  // over two to the power of EXPONENT

  INLINE explicit operator f64() const { return fma(large, power_of_two<f64>(EXPONENT), plain); }

  INLINE SplitSum operator+(SplitSum other) const {
    return {plain + other.plain, large + other.large};
  }
};

INLINE Scaled as_scaled(SplitSum sum) {
  if (sum.large == 0) return {sum.plain, 0};
  return {fma(sum.plain, power_of_two<f64>(-SplitSum::EXPONENT), sum.large), SplitSum::EXPONENT};
}

struct DoubleAddition : Add<SplitSum> {
  static INLINE SplitSum fold(const Fragment<f64>& fragment) {
    const f64 sum = add_up<f64>(fragment);
    if (LIKELY(fabs(sum) < GREATEST_PLAIN_SUM)) return {sum, 0};
    return {0, add_up_again(fragment, power_of_two<f64>(-SplitSum::EXPONENT))};
  }
};

template <class T>
using FloatAddition = Either<Same<T, f64>, DoubleAddition, SingleAddition<T>>;

template <class T>
using Addition = Either<Number<T>::FLOAT, FloatAddition<T>, WrappingAddition<T>>;

// A sum as the user gets it. Integers wrap.
template <class T>
struct Sum : Addition<T> {
  using Output = Total<T>;

  template <class State>
  static INLINE Output finish(State sum, Span, u64) {
    return Output(Either<Number<T>::FLOAT, f64, u64>(sum));
  }
};

template <class T>
struct ExactSum : ExactAddition<T> {
  using Output = Total<T>;
  static INLINE Output finish(i128 sum, Span, u64) { return sum; }
};

// No row is long enough for a sum of 16-bit integers to wrap.
template <class T>
struct Mean : Either<Number<T>::FLOAT || sizeof(T) <= 2, Addition<T>, ExactAddition<T>> {
  using Output = Real<T>;

  static INLINE f32 finish(f64 sum, Span span, u64) {
    const f32 count = span.length;
    if (LIKELY(is_finite(f32(sum)))) return divide_finite(f32(sum), count);
    return is_finite(sum) ? kept_finite(divide(f32(sum * 0x1p-64), count) * 0x1p64f) : f32(sum);
  }

  static INLINE f64 finish(SplitSum sum, Span span, u64) {
    if (span.length == 0) return not_a_number<f64>();  // which a division is slow to find
    if (LIKELY(is_finite(f64(sum)))) return f64(sum) / span.length;
    const Scaled whole = as_scaled(sum);
    if (!is_finite(whole.value)) return whole.value;
    return kept_finite(f64(Scaled{whole.value / span.length, whole.exponent}));
  }

  static INLINE f64 finish(u64 sum, Span span, u64) { return f64(i64(sum)) / span.length; }

  static INLINE f64 finish(i128 sum, Span span, u64) {
    const f64 rounded =
        sum == i64(sum) ? f64(i64(sum)) : f64(i64(sum >> 64)) * 0x1p64 + f64(u64(sum));
    return rounded / span.length;
  }
};

}  // namespace serrate
