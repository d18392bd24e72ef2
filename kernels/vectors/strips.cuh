// How a block reduces its stack of rows, in one panel of columns. The stack is cut into strips of
// rows, and each thread walks down a few columns of one strip.
#pragma once
#include "boundaries.cuh"
#include "matrix.cuh"

namespace serrate {

struct Tiling {
  u32 panels;
  u32 strips, lanes;  // threads down and across a block
  u32 strip_rows;
};

// A thread's stack, strip and N columns. Each kernel derives from it, and adds
// `finish(run, states, length)`.
template <class Op, u32 N>
struct Lane {
  static constexpr u32 COLUMNS = N;
  using States = Pack<typename Op::State, N>;

  const u32 stack, strip;
  const u64 column;
  const u32 columns;  // that exist

  // For each panel, the grid has a block for each stack, and then one for every THREADS runs.
  INLINE Lane(const Tiling& tiling, u64 width)
      : stack(blockIdx.x / tiling.panels),
        strip(threadIdx.x / tiling.lanes),
        column((u64(blockIdx.x % tiling.panels) * tiling.lanes + threadIdx.x % tiling.lanes) * N),
        columns(strip < tiling.strips && column < width ? lesser<u64>(width - column, N) : 0) {}

  static INLINE States identity() {
    return make_pack<N>([](u32) { return Op::identity(); });
  }

  static INLINE States merge(const States& earlier, const States& later) {
    return make_pack<N>([&](u32 c) { return Op::merge(earlier[c], later[c]); });
  }

  INLINE void leave(void* edges, u64 row_start, const States& states) const {
    auto* to = (typename Op::State*)edges + row_start + column;
#pragma unroll
    for (u32 c = 0; c < N; c++) {
      if (c < columns) to[c] = states[c];
    }
  }
};

// Writes the results of the empty ones among THREADS runs. Any number of them can lie in one strip.
template <class Lane>
INLINE void finish_empty_runs(const Shape& runs, const Tiling& tiling, const Boundaries& boundaries,
                              const Lane& lane) {
  __shared__ bool empty[THREADS];
  const u64 first = u64(lane.stack - boundaries.stacks) * THREADS;
  empty[threadIdx.x] = first + threadIdx.x < runs.rows && !runs.length_of(first + threadIdx.x);
  if (!__syncthreads_or(empty[threadIdx.x])) return;
#pragma unroll 1
  for (u32 run = lane.strip; run < THREADS; run += tiling.strips) {
    if (empty[run]) lane.finish(first + run, Lane::identity(), 0);
  }
}

// Finishes the first run that ends in each strip, or leaves it at the boundary if it may have begun
// in an earlier stack. `head` is the strip's part of that run, and `tail` of the one that it leaves
// open. `tails` is free shared memory, with room for each thread's.
template <class Lane, class States>
INLINE void join_strips(const Shape& runs, const Tiling& tiling, const Boundaries& boundaries,
                        const Lane& lane, u64 head_run, const States& head, States tail,
                        States* tails) {
  __shared__ bool restarts[THREADS];
  const u32 thread = threadIdx.x, stack = lane.stack;

  // A scan down the stack, which restarts wherever a run ends.
  bool restarted = head_run != NO_RUN;
#pragma unroll 1
  for (u32 distance = 1;; distance *= 2) {
    tails[thread] = tail;
    restarts[thread] = restarted;
    __syncthreads();
    if (distance >= tiling.strips) break;
    if (distance <= lane.strip && !restarted) {
      tail = lane.merge(tails[thread - distance * tiling.lanes], tail);
      restarted = restarts[thread - distance * tiling.lanes];
    }
    __syncthreads();
  }

  if (lane.strip + 1 == tiling.strips) {
    if (stack + 1 < boundaries.stacks) lane.leave(boundaries.tails, stack * boundaries.width, tail);
    if (stack > 0 && lane.column == 0 && !restarted) boundaries.head_runs[stack - 1] = NO_RUN;
  }
  if (head_run == NO_RUN) return;
  const States joined = lane.strip > 0 ? lane.merge(tails[thread - tiling.lanes], head) : head;
  if (stack == 0 || (lane.strip > 0 && restarts[thread - tiling.lanes])) {
    return lane.finish(head_run, joined, runs.length_of(head_run));
  }
  lane.leave(boundaries.heads, (stack - 1) * boundaries.width, joined);
  if (lane.column == 0) boundaries.head_runs[stack - 1] = head_run;
}

}  // namespace serrate
