// The traversal behind every row reduction.
//
// `reduce_tile` finishes the rows that lie within a tile, and `join_tiles` those that may span
// tiles. An operation `Op` is a monoid (see block.cuh) that also has
//   Source                       the arrays that it reads,
//   Room                         the wider of their values and the items,
//   lift(value, option)          an `Item` for each of their values,
//   fold(run)                    the state of at most CHUNK neighbouring items,
//   finish(state, span, option)  the row's `Output`.
// `option` lets related operations share a kernel.
#pragma once
#include "carries.cuh"
#include "ends.cuh"
#include "join.cuh"
#include "load.cuh"
#include "queue.cuh"
#include "run.cuh"

namespace serrate {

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

  INLINE u32 end_row(const Tile& tile) const { return lesser(tile.rows, first_row + CROWD); }
};

// The values of one array, which pass through a staging area for a tile of `Room`.
template <class T, class Room = T>
struct OneArray {
  Rows<const T> rows;

  INLINE Chunk<T> load(const Shape& shape, u32 tile) const {
    return load_chunk<T, Room>(shape, tile, rows);
  }

  INLINE void prefetch(const Shape& shape, u32 tile) const { prefetch_values(shape, tile, rows); }
};

// What most operations have in common: they read one array of `T`, and convert its values.
template <class T, class I = T>
struct Reduction {
  using Item = I;
  using Room = Wider<T, Item>;
  using Source = OneArray<T, Room>;
  static constexpr u32 BLOCKS = resident_blocks<Room>;
  // Whether memory would idle while it computes, even on long rows. If not, prefetching values
  // costs more than it gains, unless rows are very short.
  static constexpr bool HEAVY = false;
  // Whether `fold` and `finish` cost enough that threads should pass over empty rows.
  static constexpr bool SIFTS = false;
  // Whether an item may not hold its value, so that some runs must be read again.
  static constexpr bool REREADS = false;
  static INLINE Item lift(T value, u64) { return value; }
};

template <class T, class Item = T>
struct HeavyReduction : Reduction<T, Item> {
  static constexpr bool HEAVY = true;
};

template <class Op>
INLINE typename Op::State fold_run(const Tile& tile, const typename Op::Source& source,
                                   const Run<typename Op::Item>& run) {
  auto state = Op::fold(run);
  if constexpr (Op::REREADS) {
    // A run past the last element belongs to no row.
    const u32 slot = u32(run.chunk_begin - tile.begin) + run.from;
    if (LIKELY(!Op::is_doubtful(state)) || slot >= tile.size) return state;
    state = source.reread(tile, slot, run.to - run.from);
  }
  return state;
}

// Gives each thread a whole row, if none is over SHORT_ROW. Nothing is then carried between
// threads.
template <class Op, class Put>
INLINE void reduce_short_rows(const Tile& tile, const Share& share,
                              const typename Op::Source& source,
                              const Staged<typename Op::Item>& staged, u64 option,
                              Edges<typename Op::State>& edges, Put put) {
  // The last share also takes the row that is left open.
  const u32 end_row = share.end_row(tile) + (share.end_row(tile) == tile.rows);
#pragma unroll 1
  for (u32 row = share.first_row + threadIdx.x; row < end_row; row += THREADS) {
    const u32 begin = tile.begin_of(row), end = row < tile.rows ? tile.end_of(row) : tile.size;
    auto state = Op::identity();
    if (begin < end) {
      Chunk<typename Op::Item> items = {};
#pragma unroll
      for (u32 k = 0; k < SHORT_ROW; k++) items[k] = staged[lesser(begin + k, end - 1)];
      state = fold_run<Op>(
          tile, source, {items, 0, end - begin, items[0], tile.begin + begin, option, SHORT_ROW});
    }
    if (row == 0 || row == tile.rows) {
      (row ? edges.tail : edges.head) = state;
    } else {
      put(tile.first_row + row, state, Span{tile.begin + begin, end - begin});
    }
  }
}

// `put(row, state, span)` takes each finished row.
template <class Op, class Put>
INLINE void reduce_tile(const Shape& shape, const typename Op::Source& source, u64 option,
                        Edges<typename Op::State>* edges, Put put) {
  using Item = typename Op::Item;
  using State = typename Op::State;
  Staged<Item>& staged = staging<Item, typename Op::Room>();
  __shared__ Carries<Op> carries;

  const Share share = Share::of_block(shape);
  if (share.idle) return;
  const bool short_rows = shape.rows_ahead > 2 * THREADS * shape.tiles_ahead;
  if (Op::HEAVY || short_rows) source.prefetch(shape, share.tile);
  const Chunk<Item> items = map_chunk(source.load(shape, share.tile),
                                      [&](auto value, u32) { return Op::lift(value, option); });
  const Tile tile(shape, share.tile);
  tile.prefetch_plan();

  if (shape.longest <= SHORT_ROW) {
    staged.chunk() = items;
    __syncthreads();
    return reduce_short_rows<Op>(tile, share, source, staged, option, edges[tile.index], put);
  }

  // Threads fold what their chunks leave open. A scan carries that to the chunk where the row ends.
  const u32 closed = slots_closed(tile);
  if (closed) staged.chunk() = items;
  const State tail = fold_run<Op>(
      tile, source,
      Run<Item>{items, closed, CHUNK, items[CHUNK - 1], tile.begin + chunk_begin(), option});
  carries.leave(tail, closed);
  __syncthreads();
  // The later warps have fewer rows to finish. Tiles take them in turn, to use every scheduler.
  if (warp_id() == THREADS / WARP - 1 - tile.index % 4) {
    const State open = carries.scan(tile.rows);
    // `join_tiles` reads both edges, so the head gets a value even if no row ends here.
    if (lane_id() == WARP - 1 && share.first_row == 0) edges[tile.index] = {Op::identity(), open};
  }
  if (tile.rows == 0) return;
  __syncthreads();

  // Threads now take a row each, and add its last chunk to the carry.
  const auto put_empty = [&](u32 row) { put(tile.first_row + row, Op::identity(), Span{0, 0}); };
  RowQueue<Op::SIFTS> queue(tile, share.first_row, share.end_row(tile));
#pragma unroll 1
  for (Slots slots; queue.take(slots, put_empty);) {
    const auto [row, begin, end] = slots;
    State state = Op::identity();
    if (begin < end) {
      const u32 chunk = (end - 1) / CHUNK, first = chunk * CHUNK, from = greater(begin, first);
      state = fold_run<Op>(tile, source,
                           Run<Item>{staged.chunk(chunk), from - first, end - first,
                                     staged[end - 1], tile.begin + first, option});
      if (begin < first) state = Op::merge(carries[chunk], state);
    }
    if (row == 0) {
      edges[tile.index].head = state;
    } else {
      put(tile.first_row + row, state, Span{tile.begin + begin, end - begin});
    }
  }
}

// Finishes rows into a vector.
template <class Op>
struct Results {
  typename Op::Output* out;

  INLINE void operator()(u64 row, typename Op::State state, Span span, u64 option) const {
    out[row] = Op::finish(state, span, option);
  }
};

}  // namespace serrate

// Declares `name_ELEMENT` and `name_join_ELEMENT`, which reduce rows with `Op` and give each to a
// `Put`.
#define REDUCTION_INTO(name, Op, Put)                                                         \
  KERNEL(name, THREADS, Op::BLOCKS)                                                           \
  (Shape shape, Op::Source source, u64 option, Edges<Op::State> * edges, Put put) {           \
    reduce_tile<Op>(shape, source, option, edges, [=](auto... row) { put(row..., option); }); \
  }                                                                                           \
  KERNEL(name##_join, WIDE_THREADS)                                                           \
  (Shape shape, Edges<Op::State> * edges, u64 grouping, u64 option, Put put) {                \
    join_tiles<Op>(shape, edges, grouping, [=](auto... row) { put(row..., option); });        \
  }

#define REDUCTION(name, Op) REDUCTION_INTO(name, Op, Results<Op>)
