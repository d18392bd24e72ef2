// The arithmetic of weighted bags. An accumulator gathers N columns of one run within a strip, and
// gives the states of a monoid, which go between strips.
#pragma once
#include "../common/pack.cuh"
#include "terms.cuh"

namespace serrate {

// Adds in the working type, and may leave its range: `is_doubtful` then says so.
template <class W, u32 N>
class QuickSums {
 public:
  static constexpr W SCALE = TERM_SCALE<W>;

  template <class Values>
  INLINE void add(W weight, const Values& values, u32) {
#pragma unroll
    for (u32 c = 0; c < N; c++) recent[c] = fma(weight, values[c], recent[c]);
  }

  // Kahan summation, which bounds the error at any length: what rounding drops from the sum stays
  // in `recent`.
  INLINE void settle() {
#pragma unroll
    for (u32 c = 0; c < N; c++) {
      const W sum = settled[c] + recent[c];
      recent[c] -= sum - settled[c];
      settled[c] = sum;
    }
  }

  INLINE bool is_doubtful() const {
    const W limit = Same<W, f32> ? infinity<W>() : GREATEST_PLAIN_SUM;
    bool within = true;
#pragma unroll
    for (u32 c = 0; c < N; c++) within &= fabs(sum(c)) < limit;
    return !within;
  }

  INLINE auto states(u64) const {
    return make_pack<N>([&](u32 c) { return SumOf<W>{sum(c) * (1.0 / SCALE)}; });
  }

  INLINE W result(u32 c) const { return sum(c) * (1 / SCALE); }

  INLINE W result(u32 c, W count) const {
    return (Same<W, f32> ? divide_finite(sum(c), count) : sum(c) / count) * (1 / SCALE);
  }

 private:
  INLINE W sum(u32 c) const { return settled[c] + recent[c]; }

  Array<W, N> settled = {}, recent = {};
};

// What accumulators that need no second try have in common.
struct ExactAccumulator {
  INLINE void settle() {}
  INLINE bool is_doubtful() const { return false; }
};

template <class W, u32 N>
class WideSums : public ExactAccumulator {
 public:
  template <class Values>
  INLINE void add(W weight, const Values& values, u32) {
#pragma unroll
    for (u32 c = 0; c < N; c++) sums[c] = sums[c] + as_sum<W>(f64(weight) * f64(values[c]));
  }

  INLINE auto states(u64) const { return sums; }

 private:
  Pack<SumOf<W>, N> sums = {};
};

// The greatest term and its entry: the first NaN, or else the first of equals.
template <class W>
struct Winner {
  struct alignas(16) State {
    W term;
    u64 entry;
  };

  static INLINE State identity() { return {-infinity<W>(), NO_POSITION}; }
  static INLINE bool beats(W later, W earlier) { return !(later <= earlier) && !is_nan(earlier); }

  static INLINE State merge(State a, State b) {
    return a.entry == NO_POSITION || beats(b.term, a.term) ? b : a;
  }
};

template <class W, u32 N>
class Winners : public ExactAccumulator {
 public:
  INLINE Winners()
      : terms(make_pack<N>([](u32) { return -infinity<W>(); })),
        slots(make_pack<N>([](u32) { return TILE; })) {}

  template <class Values>
  INLINE void add(W weight, const Values& values, u32 slot) {
#pragma unroll
    for (u32 c = 0; c < N; c++) {
      const W term = weight * values[c];
      if (slots[c] == TILE || Winner<W>::beats(term, terms[c])) terms[c] = term, slots[c] = slot;
    }
  }

  INLINE auto states(u64 tile_begin) const {
    return make_pack<N>([&](u32 c) -> typename Winner<W>::State {
      return {terms[c], slots[c] == TILE ? NO_POSITION : tile_begin + slots[c]};
    });
  }

 private:
  Pack<W, N> terms;
  Pack<u32, N> slots;  // TILE until there is a winner
};

}  // namespace serrate
