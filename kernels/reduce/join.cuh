// Finishing the rows that span tiles, from what each tile holds of them.
//
// The method depends on the longest row. One thread merges a row of a few tiles, and a block scans
// a longer one. For the very longest, an earlier launch first merges each group of WIDE_THREADS
// tiles.
#pragma once
#include "../common/block.cuh"
#include "../common/tile.cuh"

namespace serrate {

// What a tile leaves for `join_tiles`.
template <class State>
struct Edges {
  static_assert(sizeof(State) <= STATE_BYTES);
  State head;  // its part of the first row that ends in it
  State tail;  // its part of the row that is open at its end
};

// Merges the tails of `from..to` across the block, in order.
template <class Op, class State>
INLINE State merge_tails(const Edges<State>* edges, u32 from, u32 to) {
  const u32 each = div_ceil(to - from, WIDE_THREADS);
  const u32 first = from + threadIdx.x * each, end = lesser(first + each, to);
  State state = Op::identity();
#pragma unroll 4
  for (u32 tile = first; tile < end; tile++) state = Op::merge(state, edges[tile].tail);
  return block_scan<Op, WIDE_THREADS>(state).total;
}

// The state, over earlier tiles, of the first row that ends in this thread's tile. That row starts
// in tile `began_in`. If `grouping`, it only writes the tail of the block's group of tiles, after
// the tiles' own in `edges`.
template <class Op, class State>
INLINE State scan_tails(const Shape& shape, Edges<State>* edges, bool grouping, State tail,
                        bool ends_row, u32 began_in) {
  __shared__ u32 first_began_in;
  const u32 first_tile = blockIdx.x * WIDE_THREADS;
  if (threadIdx.x == 0) first_began_in = first_tile;
  const auto open = block_scan<Op, WIDE_THREADS>(tail, ends_row);
  Edges<State>* groups = edges + shape.tiles;
  if (grouping) {
    if (threadIdx.x == 0) groups[blockIdx.x].tail = open.total;
    return open.before;
  }

  // Only the block's first such row can have begun before its first tile.
  const bool is_first = ends_row && !open.restarted;
  if (is_first) first_began_in = began_in;
  __syncthreads();
  if (first_began_in >= first_tile) return open.before;
  const bool grouped = shape.longest > LONGEST_UNGROUPED;
  const u32 each = grouped ? WIDE_THREADS : 1;
  const State earlier =
      merge_tails<Op>(grouped ? groups : edges, first_began_in / each, first_tile / each);
  return is_first ? Op::merge(earlier, open.before) : open.before;
}

// A thread per tile finishes the first row that ends there. If any row is over LONGEST_WALKED,
// blocks have WIDE_THREADS threads.
template <class Op, class Put>
INLINE void join_tiles(const Shape& shape, Edges<typename Op::State>* edges, bool grouping,
                       Put put) {
  const u32 index = lesser<u64>(thread_in_grid(), shape.tiles - 1);
  const auto own = edges[index];
  auto before = index > 0 ? edges[index - 1].tail : Op::identity();
  const Tile tile(shape, index);
  const Span span = tile.first_span();
  const bool ends_row = index == thread_in_grid() && tile.rows > 0;
  const u32 began_in = span.begin / TILE;
  if (shape.longest > LONGEST_WALKED) {
    before = scan_tails<Op>(shape, edges, grouping, own.tail, ends_row, began_in);
  } else if (ends_row) {
#pragma unroll 8
    for (i32 earlier = index - 2; earlier >= i32(began_in); earlier--) {
      before = Op::merge(edges[earlier].tail, before);
    }
  }
  if (ends_row && !grouping) put(tile.first_row, Op::merge(before, own.head), span);
}

}  // namespace serrate
