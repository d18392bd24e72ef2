// Sums of products in a wider range, for when the working type overflows.
#pragma once
#include "../arithmetic/sums.cuh"

namespace serrate {

template <class W>
using SumOf = typename FloatAddition<W>::State;

// One factor of a quick product is made this many times too large, so that no term that matters can
// underflow.
template <class W>
constexpr W TERM_SCALE = Same<W, f32> ? 0x1p40f : 1;

template <class W>
INLINE SumOf<W> as_sum(f64 term) {
  if constexpr (Same<W, f64>) {
    if (!(fabs(term) < GREATEST_PLAIN_SUM))
      return {0, term * power_of_two<f64>(-SplitSum::EXPONENT)};
  }
  return {term};
}

}  // namespace serrate
