// Giving every slot of a tile the total of its row, without leaving registers.
#pragma once
#include "../common/ends.cuh"
#include "../common/locate.cuh"

namespace serrate {

// Passes over a chunk, in which bit `k` of `ends` is set if a row ends with item `k`.
class ChunkPasses {
 public:
  INLINE explicit ChunkPasses(u32 ends) : ends(ends) {}

  INLINE bool ends_a_row() const { return ends; }

  // The items after the last end, merged.
  template <class Op, class T>
  INLINE T fold_open(const Chunk<T>& items) {
    const u32 open_items = ~0u << after_last_end(afresh());
    T running = Op::identity();
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (open_items >> k & 1) running = Op::merge(running, items[k]);
    }
    return running;
  }

  // For each item, the total of its row up to the chunk's end, given what came `before` the chunk.
  template <class Op, class T>
  INLINE Chunk<T> totals_so_far(Chunk<T> totals, T before) {
    // Forwards to each row's end, and then backwards from there.
    totals[0] = Op::merge(before, totals[0]);
    const u32 forwards = ~afresh();
#pragma unroll
    for (u32 k = 1; k < CHUNK; k++) {
      if (forwards >> (k - 1) & 1) totals[k] = Op::merge(totals[k - 1], totals[k]);
    }
    const u32 backwards = __brev(~afresh()) >> (32 - (CHUNK - 1));
#pragma unroll
    for (u32 k = 1; k < CHUNK; k++) {
      if (backwards >> (k - 1) & 1) totals[CHUNK - 1 - k] = totals[CHUNK - k];
    }
    return totals;
  }

  // Sets the totals of the items up to the first row end.
  template <class T>
  INLINE void set_first(Chunk<T>& totals, T value) {
    const u32 bits = afresh();
    overwrite(totals, bits ^ (bits - 1), value);
  }

  template <class T>
  INLINE void set_open(Chunk<T>& totals, T value) {
    overwrite(totals, ~0u << after_last_end(afresh()), value);
  }

 private:
  // The same bits, plus a zero that the compiler does not know. It then rebuilds its predicates for
  // each pass, which is cheaper than saving and restoring them.
  INLINE u32 afresh() { return ends += blockIdx.y; }

  template <class T>
  static INLINE void overwrite(Chunk<T>& chunk, u32 mask, T value) {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (mask >> k & 1) chunk[k] = value;
    }
  }

  u32 ends;
};

// The whole block must construct it, and can then use it for any number of totals.
class Spreader {
 public:
  INLINE explicit Spreader(const Tile& tile)
      : passes(end_bits(tile)), any_ends(tile.rows), continues(tile.index > 0) {
    if (!any_ends) return;
    __shared__ u32 closers[THREADS / WARP];
    const u32 in_warp = __ballot_sync(ALL_LANES, passes.ends_a_row());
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
  INLINE Chunk<T> totals(const Chunk<T>& items, T of_first_row, T of_open_row) {
    if (!any_ends) return map_chunk(items, [&](T, u32) { return of_open_row; });
    __shared__ T closed[THREADS];
    const auto open = block_scan<Op>(passes.fold_open<Op>(items), passes.ends_a_row());
    Chunk<T> totals = passes.totals_so_far<Op>(items, open.before);
    if (continues && passes.ends_a_row() && !open.restarted) passes.set_first(totals, of_first_row);

    closed[threadIdx.x] = totals[0];
    __syncthreads();
    passes.set_open(totals, closer < THREADS ? closed[closer] : of_open_row);
    return totals;
  }

 private:
  ChunkPasses passes;
  const bool any_ends;
  const bool continues;  // whether the first row can have begun before the tile
  u32 closer;            // the next thread in whose chunk a row ends, or THREADS
};

// The same for a warp, whose lanes hold neighbouring chunks.
class WarpSpreader {
 public:
  INLINE WarpSpreader(u32 ends, bool continues)
      : passes(ends), closers(__ballot_sync(ALL_LANES, ends)), continues(continues) {}

  template <class Op, class T>
  INLINE Chunk<T> totals(const Chunk<T>& items, T of_first_row, T of_open_row) {
    if (!closers) return map_chunk(items, [&](T, u32) { return of_open_row; });
    const T before = shuffle_up(warp_scan<Op>(passes.fold_open<Op>(items), closers), 1);
    Chunk<T> totals = passes.totals_so_far<Op>(items, lane_id() ? before : Op::identity());
    if (continues && lane_id() + 1 == u32(__ffs(closers))) passes.set_first(totals, of_first_row);

    const u32 later = closers >> lane_id() >> 1;
    const T closed = shuffle(totals[0], lane_id() + __ffs(later));
    passes.set_open(totals, later ? closed : of_open_row);
    return totals;
  }

 private:
  ChunkPasses passes;
  const u32 closers;  // the lanes in whose chunks a row ends
  const bool continues;
};

}  // namespace serrate
