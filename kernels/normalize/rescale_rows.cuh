// Rescaling rows of similar lengths that are not short, with the same number of threads for each.
// The operations are those of rescale_tiles.cuh.
//
// `rescale_row` holds a row in the registers of a team. A longer row is cut, from its start, into
// pieces of a tile's size, and `rescale_piece` reads each twice: the second time from the cache.
#pragma once
#include "../common/board.cuh"
#include "../reduce/reduce.cuh"
#include "lanes.cuh"

namespace serrate {

// One thread's part of a row of `length` elements, which `lanes` threads take in turn.
template <class W>
struct Part {
  Cell first;
  u32 lanes, length;

  template <class T>
  INLINE LaneShare<T, W> source(const Rows<T>& from) const {
    return {from.at(first), lanes, lane_count(length - u32(first.position), lanes)};
  }

  // Writing part of a sector costs a read, so a new array's padding is written too.
  template <class T>
  INLINE LaneShare<T, W> target(const Rows<T>& to) const {
    const u32 padded = to.gap_bytes ? div_ceil(length, PADDED_TO) * PADDED_TO : length;
    return Part{first, lanes, padded}.source(to);
  }
};

template <class Op, class T, class W>
INLINE typename Op::State read_and_fold(const LaneShare<T, W>& source, u64 option,
                                        Chunk<W>& values) {
  values = {};
  if (source.count == 0) return Op::identity();
  values = source.read();
  return Op::fold(Fragment<W>{values, 0, source.count, values[0], 0, option});
}

template <class Op, class T>
INLINE Chunk<T> rescaled(const Chunk<T>& values, typename Op::State state, u64 option) {
  const auto totals = Op::totals(state, option);
  const auto spread = [&](auto, const Chunk<T>& items, auto field) {
    return map_chunk(items, [&](T, u32) { return totals.*field; });
  };
  return Op::apply(values, spread, option);
}

// This thread's first position, where each warp takes a chunk for each of its lanes.
INLINE u32 position_in_block() { return warp_id() * WARP * CHUNK + lane_id(); }

// A `team` is a power of two up to a warp, or else the whole block. Its chunks hold any row.
template <class Op, class T, class W = Work<T>>
INLINE void rescale_row(const Shape& shape, const Rows<const T>& from, const Rows<T>& to,
                        u64 option, u32 team) {
  const bool in_warp = team <= WARP;
  const u32 lanes = lesser(team, WARP), lane = lane_id() & (lanes - 1);
  const u64 wanted = in_warp ? thread_in_grid() >> (31 - __clz(team)) : blockIdx.x;
  const u64 row = lesser(wanted, shape.rows - 1), begin = shape.begin_of(row);
  const u32 length = row == wanted ? shape.length_of(row) : 0;

  // A multiprocessor holds few wide blocks, and memory would idle while they compute.
  const u32 line = threadIdx.x * (128 / sizeof(T));
  if (team > WIDE_THREADS / 2 && from.gapless() && line < length) {
    prefetch(from.base + begin + u64(shape.tiles_ahead) * TILE + line);
  }

  const Part<W> part = {{row, begin, in_warp ? lane : position_in_block()}, lanes, length};
  const LaneShare<T, W> target = part.target(to);
  Chunk<W> values;
  auto total = read_and_fold<Op>(part.source(from), option, values);
  if (in_warp) {
    total = warp_scan<Op, WARP, 1>(total, __ballot_sync(ALL_LANES, lane == 0));
    total = shuffle(total, lane_id() | (lanes - 1));
  } else {
    total = block_scan<Op, WIDE_THREADS>(total).total;
  }
  target.write(rescaled<Op>(values, total, option));
}

// The whole block posts the merge of its threads' states.
template <class Op, class State>
INLINE void post_total(State state, Post<State>& post) {
  constexpr u32 WARPS = THREADS / WARP;
  __shared__ State of_warps[WARPS];
  state = warp_scan<Op>(state);
  if (lane_id() == WARP - 1) of_warps[warp_id()] = state;
  __syncthreads();
  if (warp_id() > 0) return;
  state = warp_scan<Op, WARPS>(of_warps[lane_id() % WARPS]);
  if (lane_id() == WARPS - 1) post.write(state);
}

// Gives the whole block the merge of some posts. The first warp may still be posting.
template <class Op, class State>
INLINE State merge_posts(const Post<State>* posts, u32 count) {
  __shared__ State total;
  if (warp_id() == 1) {
    State state = Op::identity();
#pragma unroll 1
    for (u32 i = lane_id(); i < count; i += WARP) state = Op::merge(state, posts[i].wait());
    state = warp_scan<Op>(state);
    if (lane_id() == WARP - 1) total = state;
  }
  __syncthreads();
  return total;
}

// Every row is cut into `pieces` pieces. A block posts the total of one, and rescales the one `lag`
// before that. `lag` is at least `pieces`, and the grid has `lag` extra blocks.
template <class Op, class T, class W = Work<T>, class State = typename Op::State>
INLINE void rescale_piece(const Shape& shape, const Rows<const T>& from, const Rows<T>& to,
                          u64 option, const Board& board, u32 pieces, u32 lag) {
  static_assert(sizeof(State) <= 4 * sizeof(W));
  Post<State>* posts = board.posts<State>();
  const auto part_of = [&](u32 piece) {
    const u32 row = piece / pieces, position = piece % pieces * TILE + position_in_block();
    return Part<W>{{row, shape.begin_of(row), position}, WARP, u32(shape.length_of(row))};
  };
  const u32 ticket = board.take_ticket();
  if (ticket < gridDim.x - lag) {
    Chunk<W> values;
    post_total<Op>(read_and_fold<Op>(part_of(ticket).source(from), option, values), posts[ticket]);
  }
  if (ticket < lag) return;

  const u32 piece = ticket - lag;
  const Part<W> part = part_of(piece);
  const Chunk<W> values = part.source(from).template read<true>();
  const State total = merge_posts<Op>(posts + piece / pieces * pieces, pieces);
  part.target(to).write(rescaled<Op>(values, total, option));
}

}  // namespace serrate
