// Scans across a warp and a block, in a fixed order.
//
// Each takes a monoid `Op`: a `State`, its `identity()` and an associative `merge(earlier, later)`.
#pragma once
#include "tuning.cuh"

namespace serrate {

constexpr u32 ALL_LANES = ~0u;

INLINE u32 lane_id() { return threadIdx.x % WARP; }
INLINE u32 warp_id() { return threadIdx.x / WARP; }

// Moves a value of any size between lanes, a word at a time.
template <class T, class Move>
INLINE T shuffle_words(T value, Move move) {
  u32 words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (u32 k = 0; k < sizeof words / 4; k++) words[k] = move(words[k]);
  memcpy(&value, words, sizeof value);
  return value;
}

template <class T>
INLINE T shuffle(T value, u32 lane) {
  return shuffle_words(value, [=](u32 word) { return __shfl_sync(ALL_LANES, word, lane); });
}

template <class T>
INLINE T shuffle_up(T value, u32 distance) {
  return shuffle_words(value, [=](u32 word) { return __shfl_up_sync(ALL_LANES, word, distance); });
}

template <class T>
INLINE T shuffle_xor(T value, u32 bits) {
  return shuffle_words(value, [=](u32 word) { return __shfl_xor_sync(ALL_LANES, word, bits); });
}

// A segmented inclusive scan of the first LANES lanes. A lane whose bit is set in `restarts` starts
// a segment. STEPS is how far the loop is unrolled.
template <class Op, u32 LANES = WARP, u32 STEPS = 5>
INLINE typename Op::State warp_scan(typename Op::State state, u32 restarts = 0) {
  const u32 reach = __clz((restarts | 1) << (WARP - 1 - lane_id()));
#pragma unroll STEPS
  for (u32 distance = 1; distance < LANES; distance *= 2) {
    const auto earlier = shuffle_up(state, distance);
    if (distance <= reach) state = Op::merge(earlier, state);
  }
  return state;
}

template <class State>
struct Scanned {
  State before;    // the earlier threads, from the last that restarts
  State total;     // all threads, from the last that restarts
  bool restarted;  // whether an earlier thread restarts
};

// A segmented exclusive scan of one state per thread. It contains one barrier, and needs another
// before the same `Op` scans again. Unless BLOCK is THREADS, the block may have fewer threads than
// BLOCK.
template <class Op, u32 BLOCK = THREADS>
INLINE Scanned<typename Op::State> block_scan(typename Op::State state, bool restart = false) {
  using State = typename Op::State;
  constexpr u32 WARPS = BLOCK / WARP;
  constexpr u32 STEPS = BLOCK == THREADS ? 5 : 1;  // only tiles are worth unrolled code
  __shared__ State warp_totals[WARPS];
  __shared__ u32 warp_restarts[WARPS];
  const u32 lane = lane_id(), warp = warp_id();

  const u32 lanes_restarting = __ballot_sync(ALL_LANES, restart);
  state = warp_scan<Op, WARP, STEPS>(state, lanes_restarting);
  if (lane == WARP - 1) {
    warp_totals[warp] = state;
    warp_restarts[warp] = lanes_restarting;
  }
  __syncthreads();

  const bool exists = BLOCK == THREADS || lane < blockDim.x / WARP;
  const u32 warps_restarting = __ballot_sync(ALL_LANES, exists && warp_restarts[lane % WARPS]);
  const State warps = warp_scan<Op, WARPS, STEPS>(
      exists ? warp_totals[lane % WARPS] : Op::identity(), warps_restarting);
  const State earlier_warps = shuffle(warps, warp - 1);
  const bool restarted_in_warp = lanes_restarting & ((1u << lane) - 1);

  State before = shuffle_up(state, 1);
  if (lane == 0) before = Op::identity();
  if (warp > 0 && !restarted_in_warp) before = Op::merge(earlier_warps, before);
  const bool restarted = restarted_in_warp || (warps_restarting & ((1u << warp) - 1));
  return {before, shuffle(warps, WARPS - 1), restarted};
}

template <class T>
struct Add {
  using State = T;
  static INLINE T identity() { return {}; }
  static INLINE T merge(T a, T b) { return a + b; }
};

// A maximum that the compiler cannot merge with a condition around it. It then predicates one
// instruction, where it would have made five.
INLINE u32 opaque_max(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  asm("max.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
#else
  return greater(a, b);
#endif
}

INLINE u64 opaque_max(u64 a, u64 b) { return greater(a, b); }

template <class Unsigned>
struct Greatest {
  using State = Unsigned;
  static INLINE State identity() { return 0; }
  static INLINE State merge(State a, State b) { return opaque_max(a, b); }
};

}  // namespace serrate
