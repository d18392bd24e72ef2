// Quantiles of sorted rows. The twin of src/ops/order/quantile.rs.
#include "common/number.cuh"
#include "common/rows.cuh"

using namespace serrate;
using T = ELEMENT;

static INLINE f64 quantile_of(const T* sorted, u64 length, f64 quantile) {
  if (length == 0 || is_nan(Work<T>(sorted[length - 1]))) return bit_cast<f64>(0x7FF8ull << 48);
  const f64 place = quantile * f64(length - 1);
  const u64 below = lesser(u64(place), length - 1);
  const f64 low = Work<T>(sorted[below]), high = Work<T>(sorted[lesser(below + 1, length - 1)]);
  if (place == f64(below) || low == high) return low;
  const f64 fraction = place - f64(below), gap = high - low;
  return gap < __builtin_huge_val() ? low + gap * fraction : low * (1 - fraction) + high * fraction;
}

// Writes one column of `out`.
KERNEL(quantile, THREADS)
(Shape shape, Rows<const T> sorted, f64 quantile, Rows<Real<T>> out, u64 width, u64 column) {
#pragma unroll 1
  for (u64 row = thread_in_grid(); row < shape.rows; row += threads_in_grid()) {
    const T* values = sorted.row(row, shape.begin_of(row));
    out.row(row, row * width)[column] = quantile_of(values, shape.length_of(row), quantile);
  }
}
