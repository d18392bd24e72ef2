// Softmax, whichever traversal spreads a row's totals over its elements.
#pragma once
#include "moments.cuh"

namespace serrate {

// A maximum that ignores NaNs. They still reach the result, through the sum that follows.
template <class T>
struct Peak {
  using State = T;
  static INLINE T identity() { return Number<T>::lowest(); }
  static INLINE T merge(T a, T b) { return fmax(a, b); }
};

// Softmax, or with the option set log-softmax.
template <class T>
struct Softmax : LogSumExp<T> {
  using Totals = typename LogSumExp<T>::State;

  // A positive infinity makes the whole row NaN, as it does in a row that lies within a tile.
  static INLINE Totals totals(Totals row, u64) {
    return {row.sum > Format<T>::LARGEST ? not_a_number<T>() : row.greatest, row.sum};
  }

  template <class Spread>
  static INLINE Chunk<T> apply(const Chunk<T>& values, Spread spread, u64 logarithm) {
    const Chunk<T> greatest = spread(Peak<T>{}, values, &Totals::greatest);
    const Chunk<T> shifted = map_chunk(values, [&](T value, u32 k) { return value - greatest[k]; });
    // The `f64` exponential is inlined here, so that those of a chunk's items overlap.
    const Chunk<T> weights = map_chunk(
        shifted, [](T value, u32) { return Same<T, f64> ? exp(value) : quick_exp(value); });
    const Chunk<T> kept = logarithm ? shifted : weights;
    const Chunk<T> sums = spread(Add<T>{}, weights, &Totals::sum);
    if (logarithm)
      return map_chunk(kept, [&](T value, u32 k) { return value - quick_log(sums[k]); });
    return map_chunk(kept, [&](T weight, u32 k) { return quick_divide(weight, sums[k]); });
  }
};

}  // namespace serrate
