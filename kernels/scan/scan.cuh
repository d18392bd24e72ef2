// The traversal behind every scan, which takes one pass. The twin of src/ops/scan/cuda.rs.
//
// An operation is a reduction's monoid, `lift` and `fold`, and also has `run(items, carry, steps)`,
// which gives a chunk's results. Its items are in shared memory, and may be overwritten.
#pragma once
#include "../common/ends.cuh"
#include "../common/first_bad.cuh"
#include "../common/fragment.cuh"
#include "../common/store.cuh"
#include "look_back.cuh"

namespace serrate {

template <class T, class Output>
struct Scan {
  Rows<const T> from;
  Rows<Output> to;
  u64 option, exclusive;
  Board board;
  FirstBad overflow;  // of the elements, if the operation checks
};

// How a thread runs along its chunk.
struct Steps {
  u64 first;  // the number of the chunk's first element
  u32 ends;   // a bit for each item that is the last of its row
  bool exclusive;
  u64 option;
  FirstBad overflow;

  INLINE bool ends_row(u32 k) const { return ends >> k & 1; }

  // Item `k`'s result. A runner is a running total with `add(item)` and `result()`, and `Runner()`
  // starts a row.
  template <class Runner, class Item>
  INLINE auto take(Runner& runner, Item item, u32 k) const {
    const Runner before = runner;
    runner.add(item);
    const auto result = (exclusive ? Runner(before) : Runner(runner)).result();
    if (ends_row(k)) runner = Runner();
    return result;
  }

  template <class Runner, class Item>
  INLINE auto along(Chunk<Item> items, Runner runner) const {
    return map_chunk(items, [&](Item item, u32 k) { return take(runner, item, k); });
  }
};

// For the rare chunks that need a costly runner. It is out of line, and its loop is not unrolled.
template <class Runner, class Item>
__device__ __noinline__ void run_in_place(Item* items, Runner runner, u32 ends, bool exclusive) {
  const Steps steps = {0, ends, exclusive};
#pragma unroll 1
  for (u32 k = 0; k < CHUNK; k++) items[k] = steps.take(runner, items[k], k);
}

// What earlier slots hold of the row that is open at the start of this thread's chunk.
template <class Op, class State>
INLINE State carry_into_chunk(const Tile& tile, const Board& board, State tail, bool restarts) {
  static_assert(sizeof(State) <= RUNNING_STATE_BYTES);
  __shared__ State into_tile;
  const Shape& shape = tile.shape;
  u32 began_in = greater(tile.index, 1u) - 1;
  if (shape.longest > TILE) began_in = tile.first_span().begin / TILE;

  const auto open = block_scan<Op>(tail, restarts);
  if (warp_id() == 0) {
    const auto posts = board.posts<State>();
    const State before =
        look_back<Op>(posts, shape.tiles, tile.index, began_in, open.total, tile.rows);
    if (threadIdx.x == 0) into_tile = before;
  }
  __syncthreads();
  return open.restarted ? open.before : Op::merge(into_tile, open.before);
}

template <class Op, class T, class Output>
INLINE void scan_tile(const Shape& shape, const Scan<T, Output>& scan) {
  static_assert(sizeof(typename Op::Item) == sizeof(Output), "results take their items' places");
  const u32 index = scan.board.take_ticket();
  const auto items = map_chunk(load_chunk<T, Output>(shape, index, scan.from),
                               [&](T value, u32) { return Op::lift(value, scan.option); });
  const Tile tile(shape, index);
  tile.prefetch_plan();
  prefetch_values(shape, index + shape.tiles_ahead, scan.from);

  const u32 ends = end_bits(tile);
  const auto tail = Op::fold({items, after_last_end(ends), CHUNK});
  // Out of registers while the block waits, so that more blocks can be resident.
  auto& staged = staging<typename Op::Item, Output>();
  staged.chunk() = items;

  const auto carry = carry_into_chunk<Op>(tile, scan.board, tail, ends);
  const Steps steps = {tile.begin + chunk_begin(), ends, scan.exclusive != 0, scan.option,
                       scan.overflow};
  store_chunk<Output>(shape, index, scan.to, Op::run(staged.chunk(), carry, steps));
}

}  // namespace serrate

// Declares `name_ELEMENT`, which scans with `Op`.
#define SCAN(name, Op)                                                             \
  KERNEL(name, THREADS, Op::BLOCKS)(Shape shape, Scan<ELEMENT, Op::Output> scan) { \
    scan_tile<Op>(shape, scan);                                                    \
  }
