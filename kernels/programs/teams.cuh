// The threads that run a program on one row. They take the turns of its outermost loops in
// rotation, and each works out the row's other values for itself.
#pragma once
#include "../common/block.cuh"

namespace serrate {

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
    __shared__ T entries[THREADS * EACH];
    wait();
    return entries + (threadIdx.x - member) * EACH;
  }

  INLINE void wait() const {
    if (size > 1) __syncwarp(lanes(size));
  }

  // Runs an outermost loop, and gives every member the merged folds. If BATCH is more than one,
  // `turn(index)` only loads, and returns the rest of the turn, so that several turns' loads
  // overlap.
  template <u32 BATCH, u32 FIRST_FOLD, class Turn, class... Folds>
  INLINE bool loop(u64 length, Turn turn, Folds&... folds) {
    take_turns<BATCH>(0, length, turn);
    (merge(folds), ...);
    return true;
  }

  // The sum of a fold of an earlier loop, over the turns before this team's.
  template <u32 FOLD>
  INLINE u64 earlier() const {
    return 0;
  }

  // The sum of `value` over the turns before this one. `carried` has that of the earlier rounds.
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

 protected:
  template <u32 BATCH, class Turn>
  INLINE void take_turns(Index from, Index to, Turn turn) {
    end = to;
#pragma unroll 1
    for (Index first = from + member; first < end; first += BATCH * size) {
      if constexpr (BATCH == 1) {
        turn(first);
      } else {
        take_together<BATCH>(first, turn);
      }
    }
  }

  // A turn past the end loads what the first does, and goes no further.
  template <u32 BATCH, class Turn>
  INLINE void take_together(Index first, Turn turn) const {
    static_assert(BATCH == 4);
    const auto counts = [&](u32 k) { return first + k * size < end; };
    const auto load = [&](u32 k) { return turn(counts(k) ? first + k * size : first); };
    const auto a = turn(first), b = load(1), c = load(2), d = load(3);
    a();
    if (counts(1)) b();
    if (counts(2)) c();
    if (counts(3)) d();
  }

  // All get the first member's result, since equal values may differ in the sign of a zero.
  template <class Fold>
  INLINE void merge(Fold& fold) const {
    if (size == 1) return;
    const u32 mask = lanes(size);
#pragma unroll 1
    for (u32 distance = 1; distance < size; distance *= 2) {
      fold.merge(
          shuffle_words(fold, [&](u32 word) { return __shfl_xor_sync(mask, word, distance); }));
    }
    fold = shuffle_words(fold, [&](u32 word) { return __shfl_sync(mask, word, 0, size); });
  }

 private:
  INLINE u32 lanes(u32 count) const { return ALL_LANES >> (WARP - count) << (lane_id() - member); }

  const u32 size, member;
  Index end;
};

}  // namespace serrate
