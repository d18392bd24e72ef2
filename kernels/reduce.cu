// Sums and extremes of rows, compiled for every type. The twins of src/ops/reduce/basic.rs.
#include "common/reductions.cuh"

using namespace serrate;
using T = ELEMENT;

// The sum, or with the option set the mean of floats.
struct Sum : Reduction<T>, Addition<T> {
  using Output = Total<T>;

  static INLINE Output finish(State sum, Span span, u64 mean) {
    if (Number<T>::FLOAT && mean) return divide(Real<T>(sum), Real<T>(span.length));
    return sum;
  }
};

struct Extreme : Reduction<T>, GreatestKey<T> {
  using Item = GreatestKey::Item;
  using Output = T;
  using GreatestKey::lift;

  static INLINE T finish(State key, Span, u64 reverse) { return from_order_key<T>(key, reverse); }
};

REDUCTION(row_sum, Sum)
REDUCTION(row_extreme, Extreme)
