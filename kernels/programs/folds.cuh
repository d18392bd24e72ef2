// What a row program's loops add their values to. The twins of src/program/stepwise/folds.rs.
//
// A fold starts as its identity, and has `take(value, place)`, `merge(other)` and `result()`. Its
// values come in the order of their places, but folds may be merged in any order.
#pragma once
#include "../arithmetic/scaled.cuh"
#include "../elementwise/functions.cuh"

namespace serrate {

enum class Reduction : u32 { SUM, PRODUCT, MINIMUM, MAXIMUM, LEAST, GREATEST, TABLE };

// Float sums and products are never contracted to an FMA, so that they round as separate operations
// on arrays do.
//
// The result is an out parameter, since NVRTC takes exponential time over calls that share
// arguments.
template <Function FUNCTION, class Result, class T>
INLINE void apply(Result& result, T a, T b, T c) {
  constexpr bool ADDS = FUNCTION == Function::Add || FUNCTION == Function::Sub;
  constexpr bool MULTIPLIES = FUNCTION == Function::Mul || FUNCTION == Function::Square;
  if constexpr (Number<T>::FLOAT && (ADDS || MULTIPLIES)) {
    const Work<T> left = a, right = FUNCTION == Function::Sub ? -b : Work<T>(b);
    if constexpr (Same<T, f64>) {
      result = ADDS ? __dadd_rn(left, right) : __dmul_rn(left, right);
    } else {
      result = T(ADDS ? __fadd_rn(left, right) : __fmul_rn(left, right));
    }
  } else {
    result = Formula<FUNCTION>::template of<T, Work<T>>(a, b, c);
  }
}

// As `cast`. Histograms convert `f32` to `u32` for every entry, and one instruction does that by
// the same rules.
template <class To, class W>
INLINE To convert(W value) {
#ifdef __CUDA_ARCH__
  if constexpr (Same<To, u32> && Same<W, f32>) return __float2uint_rz(value);
#endif
  return cast<To>(value);
}

template <Function FUNCTION, class T>
struct Combined {
  T state;

  INLINE void take(T value, u64) { apply<FUNCTION>(state, state, value, value); }
  INLINE void merge(Combined other) { take(other.state, 0); }
  INLINE T result() const { return state; }
};

template <class T>
struct SumFold : Combined<Function::Add, T> {
  INLINE SumFold() { this->state = 0; }
};

template <class T>
struct MinimumFold : Combined<Function::Minimum, T> {
  INLINE MinimumFold() { this->state = T(Number<T>::highest()); }
};

template <class T>
struct MaximumFold : Combined<Function::Maximum, T> {
  INLINE MaximumFold() { this->state = T(Number<T>::lowest()); }
};

template <class T>
struct ProductFold : Combined<Function::Mul, T> {
  INLINE ProductFold() { this->state = 1; }
};

template <>
struct ProductFold<f64> {
  Scaled state = {1, 0};

  INLINE void take(f64 value, u64) {
    state = (state * as_scaled(value).normalized()).renormalized();
  }
  INLINE void merge(ProductFold other) { state = (state * other.state).renormalized(); }
  INLINE f64 result() const { return f64(state); }
};

template <class T, bool GREATEST>
struct BestFold {
  Work<T> best = GREATEST ? Number<T>::lowest() : Number<T>::highest();
  u64 place = NO_POSITION;

  static INLINE bool beats(Work<T> a, Work<T> b) {
    return !(GREATEST ? a <= b : a >= b) && !is_nan(b);
  }

  INLINE void take(Work<T> value, u64 at) {
    if (beats(value, best) || i64(place) < 0) best = value, place = at;
  }

  INLINE void merge(BestFold other) {
    if (beats(other.best, best) || (!beats(best, other.best) && other.place < place)) *this = other;
  }

  INLINE u64 result() const { return place; }
};

template <class T>
using LeastFold = BestFold<T, false>;
template <class T>
using GreatestFold = BestFold<T, true>;

}  // namespace serrate
