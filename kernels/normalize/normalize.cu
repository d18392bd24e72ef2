// Softmax and the other operations that rescale each row by its own totals, and the
// log-sum-exp that softmax rests on. The twins of src/ops/normalize/.
#include "../arithmetic/softmax.cuh"
#include "rescale_rows.cuh"
#include "rescale_tiles.cuh"

using namespace serrate;
using Element = ELEMENT;
using T = Work<Element>;

// A scale of zero counts as one, so that a row of zeros stays zeros.
INLINE T over(T value, T scale) { return value / (scale == 0 ? 1 : scale); }

// Within a tile, values are scaled down first, so that their squares cannot overflow.
struct UnitNorm : Norm<Element> {
  struct Totals {
    T scale;
    T sum;  // of the scaled values' powers
  };

  // A row that was reduced beforehand is scaled by its norm, clamped to the range of `T`.
  static INLINE Totals totals(State row, u64 option) {
    const Scaled size = norm(row, option);
    const T scale = fmin(f64(size), f64(Format<T>::LARGEST));
    const f64 ratio = size.value == 0 ? 0 : size.value / f64(Scaled{scale, -size.exponent});
    const f64 nan_if_infinite = 0 * size.value;
    return {scale, T((option == L2 ? ratio * ratio : ratio) + nan_if_infinite)};
  }

  template <class Spread>
  static INLINE Chunk<T> apply(const Chunk<T>& values, Spread spread, u64 option) {
    const Chunk<T> sizes = map_chunk(values, [](T value, u32) { return fabs(value); });
    const Chunk<T> scales = spread(Peak<T>{}, sizes, &Totals::scale);
    const Chunk<T> scaled =
        map_chunk(values, [&](T value, u32 k) { return over(value, scales[k]); });
    const Chunk<T> powers =
        map_chunk(scaled, [&](T value, u32) { return option == L2 ? value * value : fabs(value); });
    const Chunk<T> sums = spread(Add<T>{}, powers, &Totals::sum);
    return map_chunk(scaled, [&](T value, u32 k) {
      return over(value, option == L2 ? sqrt(sums[k]) : sums[k]);
    });
  }
};

struct Farthest {
  using State = T;
  static INLINE T identity() { return 0; }
  static INLINE T merge(T a, T b) { return fabs(a) < fabs(b) ? b : a; }
};

// Each row has an origin of about the same magnitude as its values. They are measured from it, and
// scaled by its exponent, so that no difference or square leaves the range.
struct Standardize : Variance<T> {
  static INLINE i32 exponent_at(T origin) {
    return clamped(exponent_of(origin), Format<T>::BIAS - 1);
  }

  // The last two are sums over `count` scaled values.
  struct Totals {
    T origin, count, gaps, squares;
  };

  static INLINE Totals totals(State row, u64) {
    const i32 exponent = row.size.exponent();
    const T variance = quick_divide(row.squares, row.size.count());
    const T base = row.pivot * row.pivot < variance ? sqrt(variance) : row.pivot;
    const T origin = kept_finite(base * power_of_two<T>(exponent));
    const T mean = row.pivot - origin * power_of_two<T>(-exponent) + row.mean;
    const T scale = power_of_two<T>(clamped(exponent - exponent_at(origin), Format<T>::BIAS));
    return {origin, 1, mean * scale, divide(row.squares, row.size.count()) * scale * scale};
  }

  template <class Spread>
  static INLINE Chunk<T> apply(const Chunk<T>& values, Spread spread, u64) {
    const Chunk<T> origins = spread(Farthest{}, values, &Totals::origin);
    Chunk<T> gaps = map_chunk(values, [&](T value, u32 k) {
      const T scale = power_of_two<T>(-exponent_at(origins[k]));
      return value * scale - origins[k] * scale;
    });
    const Chunk<T> ones = map_chunk(gaps, [](T, u32) { return T(1); });
    const Chunk<T> counts = spread(Add<T>{}, ones, &Totals::count);
    const auto mean = [&](const Chunk<T>& items, T Totals::* field) {
      return map_chunk(spread(Add<T>{}, items, field),
                       [&](T sum, u32 k) { return quick_divide(sum, counts[k]); });
    };
    const Chunk<T> means = mean(gaps, &Totals::gaps);
    gaps = map_chunk(gaps, [&](T gap, u32 k) { return gap - means[k]; });
    const Chunk<T> squares = map_chunk(gaps, [](T gap, u32) { return gap * gap; });
    const Chunk<T> variances = mean(squares, &Totals::squares);
    return map_chunk(gaps, [&](T gap, u32 k) {
      return gap * quick_rsqrt(variances[k] == 0 ? 1 : variances[k]);
    });
  }
};

#define NORMALIZATION(name, Op, BLOCKS)                                                          \
  KERNEL(name##_edges, THREADS, sizeof(T) == 4 ? 4 : 3)                                          \
  (Shape shape, Rows<const Element> from, u64 option, Edges<Op::State> * edges,                  \
   Op::Totals * totals) {                                                                        \
    measure_edges<Op>(shape, from, option, edges, totals);                                       \
  }                                                                                              \
  KERNEL(name##_join, WIDE_THREADS)(Shape shape, Edges<Op::State> * edges, u64 grouping,         \
                                    u64 option, Op::Totals * totals) {                           \
    join_tiles<Op>(shape, edges, grouping, [&](u64, Op::State state, Span) {                     \
      totals[thread_in_grid()] = Op::totals(state, option);                                      \
    });                                                                                          \
  }                                                                                              \
  KERNEL(name##_rows, WIDE_THREADS, sizeof(T) == 4 && BLOCKS > 4 ? 2 : 1)(                       \
      Shape shape, Rows<const Element> from, Rows<Element> to, u64 option, u64 team) {           \
    rescale_row<Op>(shape, from, to, option, team);                                              \
  }                                                                                              \
  KERNEL(name##_pieces, THREADS, sizeof(T) == 4 ? BLOCKS + 1 : 3)                                \
  (Shape shape, Rows<const Element> from, Rows<Element> to, u64 option, Board board, u64 pieces, \
   u64 lag) {                                                                                    \
    rescale_piece<Op>(shape, from, to, option, board, pieces, lag);                              \
  }                                                                                              \
  KERNEL(name, THREADS, sizeof(T) == 4 ? BLOCKS : 2)                                             \
  (Shape shape, Rows<const Element> from, Rows<Element> to, u64 option,                          \
   const Op::Totals* totals) {                                                                   \
    rescale_tile<Op>(shape, from, to, option, totals);                                           \
  }

struct RowLogSumExp : HeavyReduction<Element, T>, LogSumExp<T> {
  static constexpr u32 BLOCKS = sizeof(T) == 4 ? 6 : 3;
  static constexpr bool SIFTS = true;
};

REDUCTION(row_log_sum_exp, RowLogSumExp)
NORMALIZATION(softmax, Softmax<T>, 5)
NORMALIZATION(unit_norm, UnitNorm, 4)
NORMALIZATION(standardize, Standardize, 4)
