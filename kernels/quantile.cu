// Quantiles of sorted rows. The twin of src/ops/order/quantile.rs.
#include "common/number.cuh"
#include "common/rows.cuh"

using namespace serrate;
using T = ELEMENT;

// `high` is the greater.
template <class W>
static INLINE f64 between(W low, W high, f64 fraction) {
  if constexpr (Number<W>::FLOAT) {
    const f64 gap = f64(high) - f64(low);
    return is_finite(gap) ? low + gap * fraction : low * (1 - fraction) + high * fraction;
  } else {
    // Each is cut into two parts that an `f64` holds, so that nothing rounds before it can cancel.
    const auto rest = [](auto value) { return needs_low_bits(value) ? u64(value) & LOW_BITS : 0; };
    const u64 gap = u64(high) - u64(low);
    return fma(f64(gap - rest(gap)), fraction, f64(W(low - rest(low)))) +
           fma(f64(rest(gap)), fraction, f64(rest(low)));
  }
}

static INLINE f64 quantile_of(const T* sorted, u64 length, f64 quantile) {
  if (length == 0 || is_nan(Work<T>(sorted[length - 1]))) return bit_cast<f64>(0x7FF8ull << 48);
  const f64 place = quantile * f64(length - 1);
  const u64 below = lesser(u64(place), length - 1);
  const Work<T> low = sorted[below], high = sorted[lesser(below + 1, length - 1)];
  return place == f64(below) || low == high ? f64(low) : between(low, high, place - f64(below));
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
