// Softmax and the other operations that rescale each row by its own totals, and the
// log-sum-exp that softmax rests on. The twins of src/ops/normalize/.
#include "common/reductions.cuh"
#include "common/rescale_rows.cuh"
#include "common/rescale_tiles.cuh"

using namespace serrate;
using Element = ELEMENT;
using T = Work<Element>;

// Passes over NaNs, which the sums that follow do not.
struct Peak {
  using State = T;
  static INLINE T identity() { return Number<T>::lowest(); }
  static INLINE T merge(T a, T b) { return fmax(a, b); }
};

// A row with no spread is left as zeros.
INLINE T over(T value, T scale) { return value / (scale == 0 ? 1 : scale); }

// With the option set, its logarithm.
struct Softmax : LogSumExp<Element> {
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

// Within a tile, values are scaled down first, so that their squares cannot overflow.
struct UnitNorm : Norm<Element> {
  template <class Spread>
  static INLINE Chunk<T> apply(const Chunk<T>& values, Spread spread, u64 option) {
    // Any other row is scaled by its norm, or as much of that as a `T` holds.
    const auto norm = [&](State sum) { return option == L2 ? sqrt(sum) : sum; };
    const auto scale = [&](State sum) {
      return T(fmin(norm(sum), f64(LogSumExp<Element>::LARGEST)));
    };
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

struct Standardize : Variance<Element> {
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

#define NORMALIZATION(name, Op, BLOCKS)                                                            \
  KERNEL(name##_edges, THREADS, sizeof(T) == 4 ? 4 : 3)                                            \
  (Shape shape, Rows<const Element> from, u64 option, Edges<Op::State> * edges,                    \
   Op::State * totals) {                                                                           \
    measure_edges<Op>(shape, from, option, edges, totals);                                         \
  }                                                                                                \
  KERNEL(name##_join, WIDE_THREADS)(Shape shape, Edges<Op::State> * edges, u64 grouping, u64,      \
                                    Op::State * totals) {                                          \
    join_tiles<Op>(shape, edges, grouping,                                                         \
                   [&](u64, Op::State state, Span) { totals[thread_in_grid()] = state; });         \
  }                                                                                                \
  KERNEL(name##_rows, WIDE_THREADS, sizeof(T) == 4 && BLOCKS > 4 ? 2 : 1)(                         \
      Shape shape, Rows<const Element> from, Rows<Element> to, u64 option, u64 team) {             \
    rescale_row<Op>(shape, from, to, option, team);                                                \
  }                                                                                                \
  KERNEL(name##_pieces, THREADS, sizeof(T) == 4 ? BLOCKS + 1 : 3)                                  \
  (Shape shape, Rows<const Element> from, Rows<Element> to, u64 option, Board board, u64 pieces,   \
   u64 lag) {                                                                                      \
    rescale_piece<Op>(shape, from, to, option, board, pieces, lag);                                \
  }                                                                                                \
  KERNEL(name, THREADS, sizeof(T) == 4 ? BLOCKS : 2)                                               \
  (Shape shape, Rows<const Element> from, Rows<Element> to, u64 option, const Op::State* totals) { \
    rescale_tile<Op>(shape, from, to, option, totals);                                             \
  }

REDUCTION(row_log_sum_exp, LogSumExp<Element>)
NORMALIZATION(softmax, Softmax, 5)
NORMALIZATION(unit_norm, UnitNorm, 4)
NORMALIZATION(standardize, Standardize, 3)
