// Sums, means and extremes of rows. The twins of src/ops/reduce/sums.rs and extremes.rs.
#include "arithmetic/extremes.cuh"
#include "arithmetic/sums.cuh"
#include "common/reduce.cuh"

using namespace serrate;
using T = ELEMENT;

struct RowSum : Reduction<T>, Sum<T> {
  static constexpr bool SIFTS = Same<T, f64>;
};

struct RowMean : Reduction<T>, Mean<T> {
  static constexpr u32 BLOCKS = Number<T>::FLOAT ? resident_blocks<T> : 4;
  static constexpr bool SIFTS = Same<T, f64>;
};

struct Extreme : Reduction<T>, GreatestKey<T> {
  using Item = GreatestKey::Item;
  using Output = T;
  using GreatestKey::lift;

  static INLINE T finish(State key, Span, u64 reverse) { return from_order_key<T>(key, reverse); }
};

REDUCTION(row_sum, RowSum)
REDUCTION(row_mean, RowMean)
REDUCTION(row_extreme, Extreme)
