// Adding up products of two values, as dots and sparse matrices do.
//
// A traversal keeps each product as a `Term`, which may overflow. The few fragments in which one
// does are *doubtful*. They are read again, and multiplied in a wider type: see `fold_fragment` in
// reduce/reduce.cuh.
#pragma once
#include "sums.cuh"

namespace serrate {

// Terms and sums are 2^40 times too large, so that no term that matters can underflow.
struct SingleTerms : Add<f64> {
  using Term = f32;
  static constexpr bool REREADS = true;
  static constexpr f32 SCALE = 0x1p40f;

  static INLINE f32 term(f32 a, f32 b) { return a * SCALE * b; }
  static INLINE f64 fold(const Fragment<f32>& fragment) { return add_up<f32>(fragment); }
  static INLINE bool is_doubtful(f64 sum) { return !is_finite(sum); }
  static INLINE f64 exact_term(f32 a, f32 b) { return f64(a) * SCALE * f64(b); }
  static INLINE f64 total(f64 sum) { return sum * (1 / SCALE); }
};

// Each term is rounded first.
struct DoubleTerms : DoubleAddition {
  using Term = f64;
  static constexpr bool REREADS = false;

  static INLINE f64 term(f64 a, f64 b) { return a * b; }
  static INLINE SplitSum total(SplitSum sum) { return sum; }
};

struct WrappingTerms : WrappingAddition<u64> {
  using Term = u64;
  static constexpr bool REREADS = false;

  static INLINE u64 term(u64 a, u64 b) { return a * b; }
  static INLINE u64 total(u64 sum) { return sum; }
};

// For integers of up to 32 bits, whose terms all fit.
template <class T>
struct ExactShortTerms : ExactAddition<Total<T>> {
  using Term = Total<T>;
  static constexpr bool REREADS = false;

  static INLINE Term term(Term a, Term b) { return a * b; }
  static INLINE Term total(i128 sum) { return sum; }
};

// For 64-bit integers. Even a 128-bit sum may wrap, which a float estimate of the large terms' sum
// detects.
template <class T>
struct ExactLongTerms {
  using Term = T;
  using Wrapping = unsigned __int128;
  struct State {
    Wrapping wrapped;
    f64 estimate;
  };
  static constexpr bool REREADS = true;
  static constexpr T TOO_LARGE = T(1ull << 63);

  static INLINE State identity() { return {}; }
  static INLINE State merge(State a, State b) {
    return {a.wrapped + b.wrapped, a.estimate + b.estimate};
  }

  static INLINE T term(T a, T b) {
    const Wrapping product = Wrapping(a) * Wrapping(b);
    return product == Wrapping(T(product)) ? T(product) : TOO_LARGE;
  }

  static INLINE State fold(const Fragment<T>& fragment) {
    bool doubtful = false;
    fragment.each([&](T term, u32) { doubtful |= term == TOO_LARGE; });
    return {Wrapping(add_up<i128>(fragment)), doubtful ? 1.0 : 0.0};
  }

  static INLINE bool is_doubtful(State sum) { return sum.estimate != 0; }
  static INLINE State exact_term(T a, T b) { return {Wrapping(a) * Wrapping(b), f64(a) * f64(b)}; }
  static INLINE T total(State sum) { return sum.wrapped; }

  static INLINE bool fits(State sum) {
    return sum.wrapped == Wrapping(total(sum)) && fabs(sum.estimate) < 0x1p126;
  }
};

// The sum of `exact_term(k)` for each `k` below `count`. Eight terms' loads are in flight at once.
template <class Arithmetic, class ExactTerm>
__device__ __noinline__ typename Arithmetic::State add_exactly(u32 count, ExactTerm exact_term) {
  constexpr u32 TOGETHER = 8;
  auto sum = Arithmetic::identity();
#pragma unroll 1
  for (u32 first = 0; first < count; first += TOGETHER) {
#pragma unroll
    for (u32 k = 0; k < TOGETHER; k++) {
      const auto term = exact_term(lesser(first + k, count - 1));
      sum = Arithmetic::merge(sum, first + k < count ? term : Arithmetic::identity());
    }
  }
  return sum;
}

template <class T>
using Terms =
    Either<Number<T>::FLOAT, Either<Same<T, f64>, DoubleTerms, SingleTerms>, WrappingTerms>;

template <class T>
using ExactTerms = Either<sizeof(T) == 8, ExactLongTerms<T>, ExactShortTerms<T>>;

}  // namespace serrate
