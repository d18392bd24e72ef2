// Rescaling rows of any lengths by their own totals, a tile at a time.
//
// `rescale_tile` reads once the rows that lie within a tile. For those that may not,
// `measure_edges` reads their heads and tails beforehand and `join_tiles` merges them.
//
// An operation is a reduction that also has `apply(values, spread, option)`, in which
// `spread(monoid, items, field)` totals items along their rows. For a row that was reduced
// beforehand, the same total is that field of `totals(state, option)`.
#pragma once
#include "../common/store.cuh"
#include "../reduce/reduce.cuh"
#include "lanes.cuh"
#include "spread.cuh"

namespace serrate {

// A warp folds `size` elements of one row, from `cell` on. Its last lane gets the state.
template <class Op, class T>
INLINE typename Op::State measure(const Rows<const T>& from, u64 option, Cell cell, u32 size) {
  auto state = Op::identity();
  if (size == 0) return state;
  cell.position += lane_id();
#pragma unroll 1
  for (i32 left = size - lane_id(); left > 0; left -= WARP * CHUNK) {
    const u32 count = lane_count(left, WARP);
    const auto values = LaneShare<const T, Work<T>>{from.at(cell), WARP, count}.read();
    state = Op::merge(state, Op::fold(Fragment<Work<T>>{values, 0, count, values[0], 0, option}));
    cell.position += WARP * CHUNK;
  }
  return warp_scan<Op, WARP, 1>(state);
}

// A warp per tile. They go from the last to the first, so that the next kernel finds its first
// tiles in the cache. If no row is over WARP_ROW, a warp reads all of the tile's first row, and
// leaves nothing to join.
template <class Op, class T, class State>
INLINE void measure_edges(const Shape& shape, const Rows<const T>& from, u64 option,
                          Edges<State>* edges, typename Op::Totals* totals) {
  const u32 warp = thread_in_grid() / WARP;
  if (warp >= shape.tiles) return;
  const Tile tile(shape, shape.tiles - 1 - warp);
  const bool whole = shape.longest <= WARP_ROW;
  const Span first = tile.first_span(), open = tile.first_span(true);
  const u64 head_begin = whole ? first.begin : tile.begin;
  const u64 head_end = tile.rows ? first.begin + first.length : head_begin;

  // One loop for both edges, so that there is one copy of its code.
#pragma unroll 1
  for (u32 edge = 0; edge < (whole ? 1 : 2); edge++) {
    Cell cell = {tile.first_row, first.begin, head_begin - first.begin};
    u32 size = head_end - head_begin;
    if (edge == 1) {
      const u64 begin = greater(open.begin, tile.begin);
      cell = {tile.first_row + tile.rows, open.begin, begin - open.begin};
      size = tile.begin + tile.size - begin;
    }
    const State state = measure<Op>(from, option, cell, size);
    if (lane_id() < WARP - 1) continue;
    if (whole) {
      totals[tile.index] = Op::totals(state, option);
    } else {
      (edge ? edges[tile.index].tail : edges[tile.index].head) = state;
    }
  }
}

// `totals` has, for each tile in which a row ends, those of the first such row.
template <class Op, class T, class Totals>
INLINE void rescale_tile(const Shape& shape, const Rows<const T>& from, const Rows<T>& to,
                         u64 option, const Totals* totals) {
  static_assert(sizeof(Totals) <= STATE_BYTES);
  __shared__ Totals of_first_row, of_open_row;
  using W = Work<T>;
  prefetch_values(shape, blockIdx.x, from);
  const Chunk<W> values =
      map_chunk(load_chunk(shape, blockIdx.x, from), [](W value, u32) { return value; });
  const Tile tile(shape, blockIdx.x);
  tile.prefetch_plan();

  if (threadIdx.x == THREADS - 1) {
    u32 ends_in = tile.index + 1;
    if (shape.longest > TILE) {
      const Span open = tile.first_span(true);
      ends_in = Shape::tile_ending(open.begin + open.length);
    }
    of_open_row = totals[lesser(ends_in, shape.tiles - 1)];
    if (tile.rows) of_first_row = totals[tile.index];
  }
  Spreader spreader(tile);
  if (tile.rows == 0) __syncthreads();
  const auto spread = [&](auto monoid, const Chunk<W>& items, W Totals::* field) {
    const W open = of_open_row.*field;
    return spreader.totals<decltype(monoid)>(items, tile.rows ? of_first_row.*field : open, open);
  };
  const Chunk<W> results = Op::apply(values, spread, option);
  store_chunk(shape, tile.index, to, map_chunk(results, [](W value, u32) { return T(value); }));
}

}  // namespace serrate
