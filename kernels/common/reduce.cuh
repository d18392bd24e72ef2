// The traversal behind every row reduction.
//
// `reduce_tile` finishes the rows that lie within a tile, and `join_tiles` those that may span
// tiles. An operation `Op` is a monoid (see block.cuh) that also has
//   Source                       the arrays that it reads,
//   lift(value, option)          an `Item` for each of their values,
//   fold(run)                    the state of at most CHUNK neighbouring items,
//   finish(state, span, option)  the row's `Output`.
// `option` lets related operations share a kernel.
#pragma once
#include "ends.cuh"
#include "load.cuh"

namespace serrate {

// The elements of one row.
struct Span {
  u64 begin, length;
};

// Neighbouring items of one row, all within one chunk.
template <class T>
struct Run {
  Chunk<T> items;
  u32 from, to;
  T sample = {};        // one of the run's items, if it has any
  u64 chunk_begin = 0;  // counted in elements of the whole shape
  u64 option = 0;

  // Calls `visit(item, k)` for each `k` in `from..to`.
  template <class Visit>
  INLINE void each(Visit visit) const {
    const u32 mask = (1u << to) - (1u << from);  // the GPU turns it into predicates eight at a time
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (mask >> k & 1) visit(items[k], k);
    }
  }
};

// What a tile leaves for `join_tiles`.
template <class State>
struct Edges {
  static_assert(sizeof(State) <= STATE_BYTES);
  State head;  // its part of the first row that ends in it
  State tail;  // its part of the row that is open at its end
};

// A block's work: one tile, and at most CROWD of its rows.
//
// The grid has a block for each tile, after a spare one for the last of every CROWD rows. Each
// full share of a tile holds one such row, whose spare block takes the next share, if there is one.
struct Share {
  u32 tile;
  u32 first_row;
  bool idle;

  static INLINE Share of_block(const Shape& shape) {
    const u32 spares = gridDim.x - shape.tiles;
    if (blockIdx.x >= spares) return {blockIdx.x - spares, 0, false};
    const u64 row = u64(blockIdx.x) * CROWD + (CROWD - 1);
    const Tile tile(shape, Shape::tile_ending(shape.begin_of(row + 1)));
    const u32 first_row = (u32(row - tile.first_row) / CROWD + 1) * CROWD;
    return {tile.index, first_row, first_row >= tile.rows};
  }
};

// The values of one array.
template <class T>
struct OneArray {
  Rows<const T> rows;

  INLINE Chunk<T> load(const Shape& shape, u32 tile) const { return load_chunk(shape, tile, rows); }

  INLINE void prefetch(const Shape& shape, u32 tile) const { prefetch_values(shape, tile, rows); }
};

// What most operations have in common.
template <class T>
struct Reduction {
  using Source = OneArray<T>;
  using Item = T;
  static constexpr u32 BLOCKS = resident_blocks<T>;
  // Whether memory would idle while it computes, even on long rows. If not, prefetching values
  // costs more than it gains, unless rows are very short.
  static constexpr bool HEAVY = false;
  static INLINE T lift(T value, u64) { return value; }
};

// `put(row, state, span)` takes each finished row. The source's values are as wide as `Room`.
template <class Op, class Room, class Put>
INLINE void reduce_tile(const Shape& shape, const typename Op::Source& source, u64 option,
                        Edges<typename Op::State>* edges, Put put) {
  using Item = typename Op::Item;
  using State = typename Op::State;
  Staged<Item>& staged = staging<Item, Room>();
  __shared__ State carries[THREADS];

  const Share share = Share::of_block(shape);
  if (share.idle) return;
  const bool short_rows = shape.rows_ahead > 2 * THREADS * shape.tiles_ahead;
  if (Op::HEAVY || short_rows) source.prefetch(shape, share.tile);
  const Chunk<Item> items = map_chunk(source.load(shape, share.tile),
                                      [&](Room value, u32) { return Op::lift(value, option); });
  const Tile tile(shape, share.tile);
  tile.prefetch_plan();

  // Threads fold what their chunks leave open. A scan carries that to the chunk where the row ends.
  const u32 closed = slots_closed(tile);
  if (closed) staged.chunk() = items;
  const State tail = Op::fold(
      Run<Item>{items, closed, CHUNK, items[CHUNK - 1], tile.begin + chunk_begin(), option});
  const auto open = block_scan<Op>(tail, closed);
  // `join_tiles` reads both edges, so the head gets a value even if no row ends here.
  if (threadIdx.x == 0 && share.first_row == 0) edges[tile.index] = {Op::identity(), open.total};
  if (tile.rows == 0) return;
  carries[threadIdx.x] = open.before;
  __syncthreads();

  // Threads now take a row each, and add its last chunk to the carry.
  const u32 end_row = lesser(tile.rows, share.first_row + CROWD);
#pragma unroll 1
  for (u32 row = share.first_row + threadIdx.x; row < end_row; row += THREADS) {
    const auto [begin, end] = tile.slots_of(row);
    State state = Op::identity();
    if (begin < end) {
      const u32 chunk = (end - 1) / CHUNK, first = chunk * CHUNK, from = greater(begin, first);
      state = Op::fold(Run<Item>{staged.chunk(chunk), from - first, end - first, staged[end - 1],
                                 tile.begin + first, option});
      if (begin < first) state = Op::merge(carries[chunk], state);
    }
    if (row == 0) {
      edges[tile.index].head = state;
    } else {
      put(tile.first_row + row, state, Span{tile.begin + begin, end - begin});
    }
  }
}

// Merges the tails of tiles `from..to` across the block, in order.
template <class Op, class State>
INLINE State merge_tails(const Edges<State>* edges, u32 from, u32 to) {
  const u32 each = div_ceil(to - from, WIDE_THREADS);
  const u32 first = from + threadIdx.x * each, end = lesser(first + each, to);
  State state = Op::identity();
#pragma unroll 2
  for (u32 tile = first; tile < end; tile++) state = Op::merge(state, edges[tile].tail);
  return block_scan<Op, WIDE_THREADS>(state).total;
}

// What earlier tiles hold of the first row that ends in this thread's, which `began_in` one of
// them.
template <class Op, class State>
INLINE State scan_tails(const Edges<State>* edges, State tail, bool ends_row, u32 began_in) {
  __shared__ u32 first_began_in;
  const u32 first_tile = blockIdx.x * WIDE_THREADS;
  if (threadIdx.x == 0) first_began_in = first_tile;
  const auto open = block_scan<Op, WIDE_THREADS>(tail, ends_row);

  // Only the block's first such row can have begun before its first tile.
  const bool is_first = ends_row && !open.restarted;
  if (is_first) first_began_in = began_in;
  __syncthreads();
  if (first_began_in >= first_tile) return open.before;
  const State earlier = merge_tails<Op>(edges, first_began_in, first_tile);
  return is_first ? Op::merge(earlier, open.before) : open.before;
}

// A thread per tile finishes the first row that ends there. If any row is longer than a tile,
// blocks have WIDE_THREADS threads.
template <class Op, class Put>
INLINE void join_tiles(const Shape& shape, const Edges<typename Op::State>* edges, Put put) {
  const u32 index = lesser<u64>(thread_in_grid(), shape.tiles - 1);
  const auto own = edges[index];
  auto before = index > 0 ? edges[index - 1].tail : Op::identity();
  const Tile tile(shape, index);
  const bool ends_row = index == thread_in_grid() && tile.rows > 0;
  const auto span = [&] {
    return Span{shape.begin_of(tile.first_row), shape.length_of(tile.first_row)};
  };
  if (shape.longest > TILE) before = scan_tails<Op>(edges, own.tail, ends_row, span().begin / TILE);
  if (ends_row) put(tile.first_row, Op::merge(before, own.head), span());
}

// Finishes rows into a vector.
template <class Op>
struct Results {
  typename Op::Output* out;
  u64 option;

  INLINE void operator()(u64 row, typename Op::State state, Span span) const {
    out[row] = Op::finish(state, span, option);
  }
};

}  // namespace serrate

// Declares `name_ELEMENT` and `name_join_ELEMENT`, which reduce rows with `Op`.
#define REDUCTION(name, Op)                                                                  \
  KERNEL(name, THREADS, Op::BLOCKS)                                                          \
  (Shape shape, Op::Source source, u64 option, Edges<Op::State> * edges, Op::Output * out) { \
    reduce_tile<Op, ELEMENT>(shape, source, option, edges, Results<Op>{out, option});        \
  }                                                                                          \
  KERNEL(name##_join, WIDE_THREADS)                                                          \
  (Shape shape, u64 option, const Edges<Op::State>* edges, Op::Output* out) {                \
    join_tiles<Op>(shape, edges, Results<Op>{out, option});                                  \
  }
