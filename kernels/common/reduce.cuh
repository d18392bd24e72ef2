// The traversal behind every row reduction.
//
// `reduce_tile` finishes the rows that lie within a tile, and `join_tiles` those that may span tiles.
// An operation `Op` is a monoid (see block.cuh) that also has
//   Item                 what it reads,
//   fold(run)            the state of at most CHUNK neighbouring items, which `run.each` visits,
//   finish(state, span)  the row's `Output`.
#pragma once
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
  u64 chunk_begin;  // counted in elements of the whole shape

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
// The grid has a block for each tile, after a spare one for every CROWD rows of the shape. Each full
// share of a tile holds one such row, whose spare block takes the next share, if there is one.
struct Share {
  u64 tile;
  u32 first_row;

  static INLINE Share of_block(const Shape& shape) {
    const u32 spares = gridDim.x - shape.tiles();
    if (blockIdx.x >= spares) return {blockIdx.x - spares, 0};
    const u64 row = u64(blockIdx.x) * CROWD;
    const u64 tile = Shape::tile_ending(shape.begin_of(row + 1));
    const u32 full_shares = (row - Tile(shape, tile).first_row) / CROWD + 1;
    return {tile, full_shares * CROWD};
  }
};

// How many of this thread's slots belong to rows that end in its chunk.
INLINE u32 slots_closed(const Tile& tile) {
#if MARKS
  if (tile.rows() == 0) return 0;
  if (tile.rows() <= CROWD) {
    __shared__ u8 closed[THREADS];
    closed[threadIdx.x] = 0;
    __syncthreads();
    const u32 last = tile.rows() - 1;
#pragma unroll 1
    for (u32 row = threadIdx.x; row <= last; row += THREADS) {
      const u32 slot = tile.end_of(row) - 1, next = row < last ? tile.end_of(row + 1) - 1 : 2 * TILE;
      if (slot < TILE && (slot ^ next) >= CHUNK) closed[slot / CHUNK] = slot % CHUNK + 1;
    }
    __syncthreads();
    return closed[threadIdx.x];
  }
#endif
  const u32 open_row = tile.search(chunk_begin() + CHUNK);
  return greater(tile.begin_of(open_row), chunk_begin()) - chunk_begin();
}

// `load(tile)` gives this thread's chunk of items.
template <class Op, class Load>
INLINE void reduce_tile(const Shape& shape, Load load, Edges<typename Op::State>* edges,
                        typename Op::Output* out) {
  using Item = typename Op::Item;
  using State = typename Op::State;
  Staged<Item>& staged = Staging<Item>::of_block().values;
  __shared__ State carries[THREADS];

  const Share share = Share::of_block(shape);
  const Tile tile(shape, share.tile);
  if (share.first_row > 0 && share.first_row >= tile.rows()) return;
  const Chunk<Item> items = load(tile);
  tile.prefetch_ends();

  // Threads fold what their chunks leave open. A scan carries that to the chunk where the row ends.
  const u32 closed = slots_closed(tile);
  if (closed) staged.chunk() = items;
  const State tail = Op::fold(Run<Item>{items, closed, CHUNK, tile.begin + chunk_begin()});
  const auto open = block_scan<Op>(tail, closed);
  if (threadIdx.x == 0 && share.first_row == 0) edges[tile.index].tail = open.total;
  if (tile.rows() == 0) return;
  carries[threadIdx.x] = open.before;
  __syncthreads();

  // Threads now take a row each, and add its last chunk to the carry.
  const u32 end_row = lesser(tile.rows(), share.first_row + CROWD);
#pragma unroll UNROLL
  for (u32 row = share.first_row + threadIdx.x; row < end_row; row += THREADS) {
    const u32 begin = tile.begin_of(row), end = tile.end_of(row);
    State state = Op::identity();
    if (begin < end) {
      const u32 chunk = (end - 1) / CHUNK, first = chunk * CHUNK, from = greater(begin, first);
      state = Op::fold(Run<Item>{staged.chunk(chunk), from - first, end - first, tile.begin + first});
      if (begin < first) state = Op::merge(carries[chunk], state);
    }
    if (row == 0) {
      edges[tile.index].head = state;
    } else {
      out[tile.first_row + row] = Op::finish(state, {tile.begin + begin, end - begin});
    }
  }
}

// Merges the tails of tiles `from..to` across the block, in order.
template <class Op>
INLINE typename Op::State merge_tails(const Edges<typename Op::State>* edges, u64 from, u64 to) {
  const u64 each = div_ceil<u64>(to - from, WIDE_THREADS);
  const u64 first = from + threadIdx.x * each, end = lesser(first + each, to);
  auto state = Op::identity();
#pragma unroll 4
  for (u64 tile = first; tile < end; tile++) state = Op::merge(state, edges[tile].tail);
  return block_scan<Op, WIDE_THREADS>(state).total;
}

// A thread per tile finishes the first row that ends there.
template <class Op>
INLINE void join_tiles(const Shape& shape, const Edges<typename Op::State>* edges,
                       typename Op::Output* out) {
  const Tile tile(shape, lesser(thread_in_grid(), shape.tiles() - 1));
  const bool ends_row = tile.index == thread_in_grid() && tile.rows() > 0;
  const auto own = edges[tile.index];
  const Span span = {shape.begin_of(tile.first_row), shape.length_of(tile.first_row)};
  auto open = block_scan<Op, WIDE_THREADS>(own.tail, ends_row);

  // Only the block's first such row can have begun before its first tile.
  __shared__ u64 began_in;
  const bool is_first = ends_row && !open.restarted;
  if (is_first) began_in = span.begin / TILE;
  if (!__syncthreads_or(is_first)) return;
  const u64 first_tile = u64(blockIdx.x) * WIDE_THREADS;
  if (began_in < first_tile) {
    const auto earlier = merge_tails<Op>(edges, began_in, first_tile);
    if (is_first) open.before = Op::merge(earlier, open.before);
  }
  if (ends_row) out[tile.first_row] = Op::finish(Op::merge(open.before, own.head), span);
}

}  // namespace serrate

// Declares `name_ELEMENT` and `name_join_ELEMENT`, which reduce one array's rows with `Op`.
#define REDUCTION(name, Op)                                                                   \
  KERNEL(name, THREADS, BLOCKS)                                                                       \
  (Shape shape, Rows<const ELEMENT> rows, Edges<Op::State> * edges, Op::Output * out) {       \
    const auto load = [&](const Tile& tile) { return load_chunk(tile, rows); }; \
    reduce_tile<Op>(shape, load, edges, out);                                                 \
  }                                                                                           \
  KERNEL(name##_join, WIDE_THREADS)                                                           \
  (Shape shape, const Edges<Op::State>* edges, Op::Output* out) { join_tiles<Op>(shape, edges, out); }
