// The threads that run a program on one row. They take the iterations of its outermost loops in
// rotation, and each works out the row's other values for itself.
#pragma once
#include "../common/block.cuh"

// Threads in a block. A program may define it before it includes anything.
#ifndef PROGRAM_THREADS
#define PROGRAM_THREADS THREADS
#endif

namespace serrate {

// Runs up to BATCH iterations: those of `first`, `first + step` and so on that are below `end`.
// `first` must be.
//
// If BATCH is more than one, `body(index, counts)` only loads, and returns a closure for the rest
// of the iteration, so that all the loads overlap. `counts` is false past `end`, where it loads
// nothing.
template <u32 BATCH, class Index, class Body, class... Rests>
INLINE void take_batch(Index first, u32 step, Index end, Body body, Rests... rests) {
  constexpr u32 LOADED = sizeof...(Rests);
  [[maybe_unused]] const u32 left = lesser<Index>(end - first, ~0u);
  [[maybe_unused]] const auto counts = [&](u32 k) { return k == 0 || k * step < left; };
  if constexpr (BATCH == 1) {
    body(first);
  } else if constexpr (LOADED < BATCH) {
    const auto rest = body(u64(first) + LOADED * step, counts(LOADED));
    take_batch<BATCH>(first, step, end, body, rests..., rest);
  } else {
    u32 k = 0;
    (void)((counts(k++) && (rests(), true)) && ...);
  }
}

// All threads, for whom the rows are the iterations of one loop.
struct WholeGrid {
  using Index = u64;

  INLINE bool leads() const { return true; }

  template <u32 BATCH, u32 FIRST_FOLD, class Body>
  INLINE bool loop(u64 rows, Body body) const {
    u64 first = u64(blockIdx.x) * PROGRAM_THREADS * BATCH + threadIdx.x;
#pragma unroll 1
    for (; first < rows; first += threads_in_grid() * BATCH)
      take_batch<BATCH>(first, PROGRAM_THREADS, rows, body);
    return true;
  }
};

// Some neighbouring lanes of a warp: a power of two, and perhaps just one.
template <class I>
class Team {
 public:
  using Index = I;

  INLINE explicit Team(u32 size) : size(size), member(lane_id() & (size - 1)) {}

  // Whether it is this thread that writes the row's own results.
  INLINE bool leads() const { return member == 0; }

  // Shared memory for the team, with EACH entries for every member. NAME tells tables apart.
  template <class T, u32 EACH, u32 NAME>
  INLINE T* table() const {
    __shared__ T entries[PROGRAM_THREADS * EACH];
    wait();
    return entries + (threadIdx.x - member) * EACH;
  }

  INLINE void wait() const {
    if (size > 1) __syncwarp(lanes(size));
  }

  // Runs an outermost loop, and gives every member the merged folds.
  template <u32 BATCH, u32 FIRST_FOLD, class Body, class... Folds>
  INLINE bool loop(u64 length, Body body, Folds&... folds) {
    iterate<BATCH>(0, length, body);
    merge(folds...);
    return true;
  }

  // The sum of a fold of an earlier loop, over the iterations before this team's.
  template <u32 FOLD>
  INLINE u64 earlier() const {
    return 0;
  }

  // The sum of `value` over the iterations before this one. `carried` has that of the earlier
  // rounds.
  INLINE u64 before(u64& carried, u64 value, Index index) const {
    u64 sum = value;
    if (size == 1) return (carried += sum) - value;
    const u32 busy = lesser<Index>(size, end - (index - member)), mask = lanes(busy);
#pragma unroll 1
    for (u32 distance = 1; distance < busy; distance *= 2) {
      const u64 earlier = __shfl_up_sync(mask, sum, distance, size);
      if (member >= distance) sum += earlier;
    }
    const u64 first = carried;
    carried += __shfl_sync(mask, sum, busy - 1, size);
    return first + (sum - value);
  }

  // The same for values of 0 and 1.
  INLINE u64 count_before(u64& carried, bool counts, Index index) const {
    if (size == 1) return (carried += counts) - counts;
    const u32 mask = lanes(lesser<Index>(size, end - (index - member)));
    const u32 votes = __ballot_sync(mask, counts) & mask;
    const u64 first = carried;
    carried += __popc(votes);
    return first + __popc(votes & ((1u << lane_id()) - 1));
  }

 protected:
  template <u32 BATCH, class Body>
  INLINE void iterate(Index from, Index to, Body body) {
    end = to;
#pragma unroll 1
    for (Index first = from + member; first < end; first += BATCH * size) {
      take_batch<BATCH>(first, size, end, body);
    }
  }

  // All get the first member's results, since equal values may differ in the sign of a zero.
  template <class... Folds>
  INLINE void merge(Folds&... folds) const {
    if (size == 1) return;
    const u32 mask = lanes(size);
#pragma unroll
    for (u32 distance = 1; distance < WARP; distance *= 2) {
      [[maybe_unused]] const auto across = [&](u32 word) {
        return __shfl_xor_sync(mask, word, distance);
      };
      if (distance < size) (folds.merge(shuffle_words(folds, across)), ...);
    }
    [[maybe_unused]] const auto of_first = [&](u32 word) {
      return __shfl_sync(mask, word, 0, size);
    };
    ((folds = shuffle_words(folds, of_first)), ...);
  }

 private:
  INLINE u32 lanes(u32 count) const { return ALL_LANES >> (WARP - count) << (lane_id() - member); }

  const u32 size, member;
  Index end;
};

}  // namespace serrate
