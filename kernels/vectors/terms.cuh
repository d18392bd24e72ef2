// The terms of products, and their sums in a wider range for when the working type overflows.
#pragma once
#include "../arithmetic/sums.cuh"
#include "../common/pack.cuh"

namespace serrate {

// A pack in the working type. Converting a word's upper `bf16` by itself takes two instructions,
// and masking the word takes one. That pays only for whole packs.
template <class T, u32 N>
INLINE Pack<Work<T>, N> widened(const Pack<T, N>& values) {
  if constexpr (Same<T, BrainFloat16> && N == PACKED<T>) {
    const auto pairs = bit_cast<Pack<u32, N / 2>>(values);
    return make_pack<N>([&](u32 c) {
      return __uint_as_float(c % 2 ? pairs[c / 2] & 0xFFFF0000 : pairs[c / 2] << 16);
    });
  } else {
    return make_pack<N>([&](u32 c) { return Work<T>(values[c]); });
  }
}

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
