// Running sums, products and extremes, in one pass. The twins of src/ops/scan/.
//
// An operation is a reduction's monoid and `fold`, and also has
//   Running                 what a thread runs along its chunk in,
//   step(running, item)     how it does,
//   lower(running, option)  a result.
#include "common/look_back.cuh"
#include "common/reductions.cuh"
#include "common/store.cuh"

using namespace serrate;
using T = ELEMENT;

// Integers are unsigned, so that they wrap.
using Wide = Choice<Number<T>::FLOAT, Work<T>, u64>::Type;

struct RunningSum : Reduction<T, Wide>, Addition<Wide> {
  using Running = Wide;
  using Output = Wide;
  static INLINE Wide step(Wide a, Wide b) { return a + b; }
  static INLINE Wide lower(Wide sum, u64) { return sum; }
};

struct RunningProduct : Reduction<T, Wide>, Multiplication<Wide> {
  using Running = State;
  using Output = Wide;
  static INLINE State step(State a, State b) { return a * b; }
  static INLINE Wide lower(State product, u64) { return product; }
};

struct RunningExtreme : GreatestKey<T> {
  using Running = State;
  using Output = T;
  static INLINE State step(State a, State b) { return merge(a, b); }
  static INLINE T lower(State key, u64 reverse) { return from_order_key<T>(key, reverse); }
};

template <class Output>
struct Scan {
  Rows<const T> from;
  Rows<Output> to;
  u64 option, exclusive;
  Board board;
};

// What earlier slots hold of the row that is open at the start of this thread's chunk.
template <class Op, class State>
INLINE State carry_into_chunk(const Tile& tile, const Board& board, State tail, bool restarts) {
  static_assert(sizeof(State) <= sizeof(u64));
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

template <class Op, class Output>
INLINE void scan_tile(const Shape& shape, const Scan<Output>& scan) {
  static_assert(sizeof(typename Op::Item) == sizeof(Output), "results take their items' places");
  using Running = typename Op::Running;
  const u32 index = scan.board.take_ticket();
  auto items = map_chunk(load_chunk<T, Output>(shape, index, scan.from),
                         [&](T value, u32) { return Op::lift(value, scan.option); });
  const Tile tile(shape, index);
  tile.prefetch_plan();
  prefetch_values(shape, index + shape.tiles_ahead, scan.from);

  const u32 ends = end_bits(tile);
  const auto tail = Op::fold({items, after_last_end(ends), CHUNK});
  // Out of registers while the block waits, so that more blocks can be resident.
  auto& staged = staging<typename Op::Item, Output>();
  staged.chunk() = items;

  // The carry stays apart from the running part, or a large one would swallow small items.
  Running carry = carry_into_chunk<Op>(tile, scan.board, tail, ends), running = Op::identity();
  items = staged.chunk();
  const Chunk<Output> results = map_chunk(items, [&](auto item, u32 k) {
    const Running before = running;
    running = Op::step(running, item);
    const Running result = Op::step(carry, scan.exclusive ? before : running);
    if (ends >> k & 1) carry = running = Op::identity();
    return Op::lower(result, scan.option);
  });
  store_chunk(shape, index, scan.to, results);
}

#define SCAN(name, Op)                                                                     \
  KERNEL(name, THREADS, resident_blocks<Op::Output>)(Shape shape, Scan<Op::Output> scan) { \
    scan_tile<Op>(shape, scan);                                                            \
  }

SCAN(running_sum, RunningSum)
SCAN(running_product, RunningProduct)
SCAN(running_extreme, RunningExtreme)
