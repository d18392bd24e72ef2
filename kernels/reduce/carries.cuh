// A raking scan: one warp scans the states of a whole block, several to a lane. It takes longer
// than `block_scan`, but far fewer instructions, which leaves more time for the other resident
// blocks.
#pragma once
#include "../common/block.cuh"

namespace serrate {

// Lives in shared memory.
template <class Op, class State = typename Op::State>
class Carries {
 public:
  // The whole warp calls it with neighbouring chunks. It stores each one's tail, and whether a row
  // ends in it. A barrier must follow.
  INLINE void leave(u32 chunk, State tail, bool restart) {
    (*this)[chunk] = tail;
    const u32 restarting = __ballot_sync(ALL_LANES, restart);
    if (lane_id() == 0) restarts[chunk / WARP] = restarting;
  }

  // One warp calls it together, and its last lane gets the tile's tail. If `wanted`, it replaces
  // each chunk's tail with its carry: the state of its first row over the earlier chunks.
  INLINE State scan(bool wanted) {
    State* tails = lanes[lane_id()].states;
    const u32 restarting = ((const u8*)restarts)[lane_id()];
    const auto step = [&](State running, State tail, u32 k) {
      return restarting >> k & 1 ? tail : Op::merge(running, tail);
    };
    State running = tails[0];
#pragma unroll
    for (u32 k = 1; k < EACH; k++) running = step(running, tails[k], k);
    const State total = warp_scan<Op>(running, __ballot_sync(ALL_LANES, restarting));
    if (!wanted) return total;

    running = shuffle_up(total, 1);
    if (lane_id() == 0) running = Op::identity();
#pragma unroll
    for (u32 k = 0; k < EACH; k++) {
      const State tail = tails[k];
      tails[k] = running;
      running = step(running, tail, k);
    }
    return total;
  }

  INLINE State& operator[](u32 chunk) { return lanes[chunk / EACH].states[chunk % EACH]; }

 private:
  static constexpr u32 EACH = THREADS / WARP;
  static_assert(EACH == 8, "a lane's restarts are one byte");

  struct {
    State states[EACH];
    char gap[alignof(State)];  // keeps the lanes in different banks
  } lanes[WARP];
  u32 restarts[THREADS / WARP];
};

}  // namespace serrate
