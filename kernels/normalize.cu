// Softmax and the other operations that rescale each row by its own totals. The twins of
// src/ops/normalize/.
//
// Rows that lie within a tile are read once. For those that may not, `measure_edges` reads their
// pieces beforehand and `join_tiles` merges them. An operation is the reduction for that, with
// `apply(values, spread, option)`, in which `spread(monoid, items, of)` totals items along their
// rows and `of(state)` gives the same total from the reduction's state.
#include "common/reductions.cuh"
#include "common/spread.cuh"

using namespace serrate;
using T = ELEMENT;

// Passes over NaNs, which the sums that follow do not.
struct Peak {
  using State = T;
  static INLINE T identity() { return Number<T>::lowest(); }
  static INLINE T merge(T a, T b) { return fmax(a, b); }
};

// A row with no spread is left as zeros.
INLINE T over(T value, T scale) { return value / (scale == 0 ? 1 : scale); }

// With the option set, its logarithm.
struct Softmax : LogSumExp<T> {
  template <class Spread>
  static INLINE Chunk<T> apply(const Chunk<T>& values, Spread spread, u64 logarithm) {
    // An infinity leaves the whole row NaN, wherever the row lies.
    const auto greatest_of = [](State row) {
      return row.sum > LARGEST ? not_a_number<T>() : row.greatest;
    };
    const Chunk<T> greatest = spread(Peak{}, values, greatest_of);
    const Chunk<T> shifted = map_chunk(values, [&](T value, u32 k) { return value - greatest[k]; });
    const Chunk<T> weights = map_chunk(shifted, [](T value, u32) { return quick_exp(value); });
    const Chunk<T> kept = logarithm ? shifted : weights;
    const Chunk<T> sums = spread(Add<T>{}, weights, [](State row) { return row.sum; });
    if (logarithm)
      return map_chunk(kept, [&](T value, u32 k) { return value - quick_log(sums[k]); });
    return map_chunk(kept, [&](T weight, u32 k) { return quick_divide(weight, sums[k]); });
  }
};

// Values are scaled down first, so that their squares cannot overflow.
struct UnitNorm : Norm<T> {
  template <class Spread>
  static INLINE Chunk<T> apply(const Chunk<T>& values, Spread spread, u64 option) {
    // A row that spans tiles is scaled by its norm, or as much of that as a `T` holds.
    const auto norm = [&](State sum) { return option == L2 ? sqrt(sum) : sum; };
    const auto scale = [&](State sum) { return T(fmin(norm(sum), f64(LogSumExp<T>::LARGEST))); };
    const auto rest = [&](State sum) {
      const f64 ratio = sum == 0 ? 0 : norm(sum) / scale(sum) + 0 * sum;  // NaN if it is infinite
      return T(option == L2 ? ratio * ratio : ratio);
    };
    const Chunk<T> sizes = map_chunk(values, [](T value, u32) { return fabs(value); });
    const Chunk<T> scales = spread(Peak{}, sizes, scale);
    const Chunk<T> scaled =
        map_chunk(values, [&](T value, u32 k) { return over(value, scales[k]); });
    const Chunk<T> powers =
        map_chunk(scaled, [&](T value, u32) { return option == L2 ? value * value : fabs(value); });
    const Chunk<T> sums = spread(Add<T>{}, powers, rest);
    return map_chunk(scaled, [&](T value, u32 k) {
      return over(value, option == L2 ? sqrt(sums[k]) : sums[k]);
    });
  }
};

struct Standardize : Variance<T> {
  template <class Spread>
  static INLINE Chunk<T> apply(const Chunk<T>& values, Spread spread, u64) {
    const Chunk<T> pivots = spread(Peak{}, values, [](State row) { return row.pivot; });
    Chunk<T> gaps = map_chunk(values, [&](T value, u32 k) { return value - pivots[k]; });
    const Chunk<T> counts =
        spread(Add<T>{}, map_chunk(gaps, [](T, u32) { return T(1); }), [](State) { return T(1); });
    const auto mean = [&](const Chunk<T>& items, auto of) {
      return map_chunk(spread(Add<T>{}, items, of),
                       [&](T sum, u32 k) { return quick_divide(sum, counts[k]); });
    };
    const Chunk<T> means = mean(gaps, [](State row) { return row.mean; });
    gaps = map_chunk(gaps, [&](T gap, u32 k) { return gap - means[k]; });
    const Chunk<T> squares = map_chunk(gaps, [](T gap, u32) { return gap * gap; });
    const Chunk<T> variances = mean(squares, [](State row) { return row.squares / row.count; });
    return map_chunk(gaps, [&](T gap, u32 k) { return over(gap, sqrt(variances[k])); });
  }
};

// `count` values from `first` on, a warp's width apart.
template <class Element>
INLINE Chunk<T> read_lanes(const Element* first, u32 count) {
  Chunk<T> values = {};
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    if (k < count) values[k] = T(first[k * WARP]);
  }
  return values;
}

inline __device__ __noinline__ Chunk<T> read_narrower_lanes(AnyRows<T> from, Cell cell, u32 count) {
  return from.narrower([&](auto rows) { return read_lanes(rows.at(cell), count); });
}

// A warp folds some slots of one row, which therefore have no gaps. Its last lane gets the state.
template <class Op>
INLINE typename Op::State measure(const Tile& tile, const AnyRows<T>& from, u64 option, u32 row,
                                  u32 begin, u32 end) {
  auto state = Op::identity();
  if (begin == end) return state;
  const u64 row_begin = tile.shape.begin_of(tile.first_row + row);
#pragma unroll 1
  for (u32 slot = begin + lane_id(); slot < end; slot += WARP * CHUNK) {
    const Cell cell = {tile.first_row + row, row_begin, tile.begin + slot - row_begin};
    const u32 count = lesser(div_ceil(end - slot, WARP), CHUNK);
    const Chunk<T> values = from.is_native() ? read_lanes(from.as<T>().at(cell), count)
                                             : read_narrower_lanes(from, cell, count);
    state = Op::merge(state, Op::fold({values, 0, count, values[0], 0, option}));
  }
  return warp_scan<Op, WARP, 1>(state);
}

// A warp per tile, from the last to the first, which the next kernel then finds in the cache.
template <class Op, class State>
INLINE void measure_edges(const Shape& shape, const AnyRows<T>& from, u64 option,
                          Edges<State>* edges) {
  const u32 warp = thread_in_grid() / WARP;
  if (warp >= shape.tiles) return;
  const Tile tile(shape, shape.tiles - 1 - warp);
  const u32 head_end = tile.rows ? tile.end_of(0) : 0, tail_begin = tile.begin_of(tile.rows);
#pragma unroll 1
  for (u32 is_tail = 0; is_tail < 2; is_tail++) {
    const State state = measure<Op>(tile, from, option, is_tail ? tile.rows : 0,
                                    is_tail ? tail_begin : 0, is_tail ? tile.size : head_end);
    if (lane_id() == WARP - 1) (is_tail ? edges[tile.index].tail : edges[tile.index].head) = state;
  }
}

// `totals` has, for each tile in which a row ends, the state of the first such row.
template <class Op, class State>
INLINE void normalize_tile(const Shape& shape, const AnyRows<T>& from, const AnyRows<T>& to,
                           u64 option, const State* totals) {
  __shared__ State of_first_row, of_open_row;
  from.prefetch(shape, blockIdx.x);
  const Chunk<T> values = from.load(shape, blockIdx.x);
  const Tile tile(shape, blockIdx.x);
  tile.prefetch_plan();

  if (threadIdx.x == THREADS - 1) {
    const u64 open_row = tile.first_row + tile.rows;
    u32 ends_in = tile.index + 1;
    if (shape.longest > TILE && open_row < shape.rows)
      ends_in = Shape::tile_ending(shape.begin_of(open_row + 1));
    of_open_row = totals[lesser(ends_in, shape.tiles - 1)];
    if (tile.rows) of_first_row = totals[tile.index];
  }
  const Spreader spreader(tile);
  if (tile.rows == 0) __syncthreads();
  const auto spread = [&](auto monoid, const Chunk<T>& items, auto of) {
    const T open = of(of_open_row);
    return spreader.totals<decltype(monoid)>(items, tile.rows ? of(of_first_row) : open, open);
  };
  to.store(shape, tile.index, Op::apply(values, spread, option));
}

#define NORMALIZATION(name, Op, BLOCKS)                                                           \
  KERNEL(name##_edges, THREADS, sizeof(T) == 4 ? 4 : 3)(Shape shape, AnyRows<T> from, u64 option, \
                                                        Edges<Op::State> * edges) {               \
    measure_edges<Op>(shape, from, option, edges);                                                \
  }                                                                                               \
  KERNEL(name##_join, WIDE_THREADS)(Shape shape, const Edges<Op::State>* edges,                   \
                                    Op::State* totals) {                                          \
    join_tiles<Op>(shape, edges,                                                                  \
                   [&](u64, Op::State state, Span) { totals[thread_in_grid()] = state; });        \
  }                                                                                               \
  KERNEL(name, THREADS, sizeof(T) == 4 ? BLOCKS : 2)                                              \
  (Shape shape, AnyRows<T> from, AnyRows<T> to, u64 option, const Op::State* totals) {            \
    normalize_tile<Op>(shape, from, to, option, totals);                                          \
  }

NORMALIZATION(softmax, Softmax, 4)
NORMALIZATION(unit_norm, UnitNorm, 4)
NORMALIZATION(standardize, Standardize, 3)
