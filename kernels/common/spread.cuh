// Giving every slot of a tile the total of its row, without leaving registers.
#pragma once
#include "ends.cuh"
#include "locate.cuh"

namespace serrate {

// The whole block makes it together, and can then use it for any number of totals.
class Spreader {
 public:
  INLINE explicit Spreader(const Tile& tile)
      : ends(end_bits(tile)), any_ends(tile.rows), continues(tile.index > 0) {
    if (!any_ends) return;
    __shared__ u32 closers[THREADS / WARP];
    const u32 in_warp = __ballot_sync(ALL_LANES, ends);
    if (lane_id() == 0)
      closers[warp_id()] = in_warp ? warp_id() * WARP + __ffs(in_warp) - 1 : THREADS;
    __syncthreads();
    const u32 later = in_warp >> lane_id() >> 1;
    closer = later ? threadIdx.x + __ffs(later) : THREADS;
#pragma unroll 1
    for (u32 warp = warp_id() + 1; closer == THREADS && warp < THREADS / WARP; warp++)
      closer = closers[warp];
  }

  // The totals under the monoid `Op`. The tile sees only part of its first row and of the one that
  // it leaves open, so theirs are given.
  template <class Op, class T>
  INLINE Chunk<T> totals(const Chunk<T>& items, T of_first_row, T of_open_row) const {
    if (!any_ends) return map_chunk(items, [&](T, u32) { return of_open_row; });
    __shared__ T closed[THREADS];
    const u32 open_items = ~0u << after_last_end(ends);

    T running = Op::identity();
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (open_items >> k & 1) running = Op::merge(running, items[k]);
    }
    const auto open = block_scan<Op>(running, ends);

    // Forwards to each row's end, and then backwards from there.
    Chunk<T> totals;
    running = open.before;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      totals[k] = Op::merge(running, items[k]);
      running = ends >> k & 1 ? Op::identity() : totals[k];
    }
#pragma unroll
    for (u32 k = CHUNK - 1; k > 0; k--) {
      if (!(ends >> (k - 1) & 1)) totals[k - 1] = totals[k];
    }
    if (continues && ends && !open.restarted) overwrite(totals, ends ^ (ends - 1), of_first_row);

    closed[threadIdx.x] = totals[0];
    __syncthreads();
    overwrite(totals, open_items, closer < THREADS ? closed[closer] : of_open_row);
    return totals;
  }

 private:
  template <class T>
  static INLINE void overwrite(Chunk<T>& chunk, u32 mask, T value) {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (mask >> k & 1) chunk[k] = value;
    }
  }

  const u32 ends;
  const bool any_ends;
  const bool continues;  // whether the first row can have begun before the tile
  u32 closer;            // the next thread in whose chunk a row ends, or THREADS
};

}  // namespace serrate
