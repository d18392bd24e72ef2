// Quantiles of sorted rows, or of the values that ranks.cu picked. The twin of
// src/ops/order/quantile.rs.
#include "../common/number.cuh"
#include "../common/rows.cuh"
#include "quantile.cuh"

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

static INLINE f64 quantile_of(Picked<T> picked, f64 fraction) {
  if (is_nan(Work<T>(picked.greatest))) return bit_cast<f64>(0x7FF8ull << 48);
  const Work<T> low = picked.low, high = picked.high;
  return fraction == 0 || low == high ? f64(low) : between(low, high, fraction);
}

// Writes one column of `out`. It reads `picked` if that is given, and else `sorted`.
KERNEL(quantile, THREADS)
(Shape shape, Rows<const T> sorted, const Picked<T>* picked, f64 quantile, Rows<Real<T>> out,
 u64 width, u64 column) {
#pragma unroll 1
  for (u64 row = thread_in_grid(); row < shape.rows; row += threads_in_grid()) {
    f64 result = bit_cast<f64>(0x7FF8ull << 48);
    if (const u64 length = shape.length_of(row)) {
      const auto [below, fraction] = place_of(length, quantile);
      const T* values = sorted.row(row, shape.begin_of(row));
      result = quantile_of(picked ? picked[row]
                                  : Picked<T>{values[below], values[lesser(below + 1, length - 1)],
                                              values[length - 1]},
                           fraction);
    }
    out.row(row, row * width)[column] = result;
  }
}
