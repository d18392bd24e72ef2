// The traversal behind every row reduction.
//
// `reduce_tile` finishes the rows that lie within a tile, and `join_tiles` those that may span
// tiles. An operation `Op` is a monoid (see block.cuh) that also has
//   Source                       the arrays that it reads,
//   Room                         the wider of their values and the items,
//   lift(value, option)          an `Item` for each of their values,
//   fold(fragment)               the state of at most CHUNK neighbouring items,
//   finish(state, span, option)  the row's `Output`.
// `option` lets related operations share a kernel.
#pragma once
#include "../common/ends.cuh"
#include "../common/fragment.cuh"
#include "../common/load.cuh"
#include "../common/share.cuh"
#include "carries.cuh"
#include "items.cuh"
#include "join.cuh"
#include "queue.cuh"

namespace serrate {

// The values of one array, which pass through a staging area for a tile of `Room`.
template <class T, class Room = T>
struct OneArray {
  using Value = T;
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
  // Threads in a block. With narrow values each takes several chunks, so that it has as many bytes
  // in flight as with 32-bit ones, and fewer warps repeat the tile's setup.
  static constexpr u32 BLOCK =
      sizeof(T) < sizeof(u32) ? THREADS * sizeof(T) / sizeof(u32) : THREADS;
  // Blocks of THREADS that a multiprocessor should hold.
  static constexpr u32 BLOCKS = resident_blocks<Room>;
  // Whether memory would idle while it computes, even on long rows. If not, prefetching values
  // costs more than it gains, unless rows are very short.
  static constexpr bool HEAVY = false;
  // Whether `fold` and `finish` cost enough that threads should pass over empty rows.
  static constexpr bool SIFTS = false;
  // Whether an item may not hold its value, so that some fragments must be read again.
  static constexpr bool REREADS = false;
  static INLINE Item lift(T value, u64) { return value; }
};

template <class T, class Item = T>
struct HeavyReduction : Reduction<T, Item> {
  static constexpr bool HEAVY = true;
};

template <class Op>
INLINE typename Op::State fold_fragment(const Tile& tile, const typename Op::Source& source,
                                        const Fragment<typename Op::Item>& fragment) {
  auto state = Op::fold(fragment);
  if constexpr (Op::REREADS) {
    // A fragment past the last element belongs to no row.
    const u32 slot = u32(fragment.chunk_begin - tile.begin) + fragment.from;
    if (LIKELY(!Op::is_doubtful(state)) || slot >= tile.size) return state;
    state = source.reread(tile, slot, fragment.to - fragment.from);
  }
  return state;
}

// Gives each thread a whole row, if none is over SHORT_ROW. Nothing is then carried between
// threads.
template <class Op, class Put>
INLINE void reduce_short_rows(const Tile& tile, const Share& share,
                              const typename Op::Source& source, const Items<Op>& staged,
                              u64 option, Edges<typename Op::State>& edges, Put put) {
  // The last share also takes the row that is left open.
  const u32 end_row = share.end_row(tile) + (share.end_row(tile) == tile.rows);
#pragma unroll 1
  for (u32 row = share.first_row + threadIdx.x; row < end_row; row += Op::BLOCK) {
    const auto [begin, end] =
        row < tile.rows ? tile.slots_of(row) : uint2{tile.begin_of(row), tile.size};
    auto state = Op::identity();
    if (begin < end) {
      const auto items = staged.short_row(begin, end);
      state = fold_fragment<Op>(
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
  constexpr u32 BLOCK = Op::BLOCK, WARPS = BLOCK / WARP;
  __shared__ Carries<Op> carries;

  const Share share = Share::of_block(shape);
  if (share.idle) return;
  const Items<Op> items(shape, share.tile, source, option);
  const Tile tile(shape, share.tile);
  tile.prefetch_plan();

  if (shape.longest <= SHORT_ROW) {
    items.share();
    __syncthreads();
    return reduce_short_rows<Op>(tile, share, source, items, option, edges[tile.index], put);
  }

  // Threads fold what their chunks leave open. A scan carries that to the chunk where the row ends.
  const SlotsClosed<BLOCK> slots_closed(tile);
  u32 closed = 0;
#pragma unroll 1
  for (u32 turn = 0, chunk = threadIdx.x; turn < THREADS / BLOCK; turn++, chunk += BLOCK) {
    closed = slots_closed[chunk];
    if (closed) items.share();
    const Chunk<Item> own = items.own(chunk);
    const Fragment<Item> open = {own,   closed, CHUNK, own[CHUNK - 1], tile.begin + chunk * CHUNK,
                                 option};
    carries.leave(chunk, fold_fragment<Op>(tile, source, open), closed);
  }
  const u32 chunks_with_ends = __syncthreads_count(closed);
  // One of the later warps scans, since they have fewer rows to finish. Which one varies with the
  // tile, to spread the work over the multiprocessor's four schedulers.
  if (warp_id() == WARPS - 1 - tile.index % lesser(WARPS, 4u)) {
    const State open = carries.scan(tile.rows);
    // `join_tiles` reads both edges, so the head gets a value even if no row ends here.
    if (lane_id() == WARP - 1 && share.first_row == 0) edges[tile.index] = {Op::identity(), open};
  }
  if (tile.rows == 0) return;
  __syncthreads();

  // Threads now take a row each, and add its last chunk to the carry.
  const auto put_empty = [&](u32 row) { put(tile.first_row + row, Op::identity(), Span{0, 0}); };
  RowQueue<Op::SIFTS, BLOCK> queue(tile, share.first_row, share.end_row(tile), chunks_with_ends);
#pragma unroll 1
  for (Slots slots; queue.take(slots, put_empty);) {
    const auto [row, begin, end] = slots;
    State state = Op::identity();
    if (begin < end) {
      const u32 chunk = (end - 1) / CHUNK, first = chunk * CHUNK, from = greater(begin, first);
      state = fold_fragment<Op>(tile, source,
                                Fragment<Item>{items.chunk(chunk), from - first, end - first,
                                               items[end - 1], tile.begin + first, option});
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
  KERNEL(name, Op::BLOCK, Op::BLOCKS* THREADS / Op::BLOCK)                                    \
  (Shape shape, Op::Source source, u64 option, Edges<Op::State> * edges, Put put) {           \
    reduce_tile<Op>(shape, source, option, edges, [=](auto... row) { put(row..., option); }); \
  }                                                                                           \
  KERNEL(name##_join, WIDE_THREADS)                                                           \
  (Shape shape, Edges<Op::State> * edges, u64 grouping, u64 option, Put put) {                \
    join_tiles<Op>(shape, edges, grouping, [=](auto... row) { put(row..., option); });        \
  }

#define REDUCTION(name, Op) REDUCTION_INTO(name, Op, Results<Op>)
