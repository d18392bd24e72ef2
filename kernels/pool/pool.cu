// Sums, means, extremes and variances down columns. The twins of src/ops/pool/pools.rs.
#include "../arithmetic/extremes.cuh"
#include "../arithmetic/moments.cuh"
#include "pool.cuh"

using namespace serrate;
using T = ELEMENT;

template <class Op>
struct Unchecked : Op {
  static constexpr bool CHECKED = false;
};

// Reverses the order of all values if `mirror` is set. Doing it twice gives the value back.
INLINE T mirrored(T value, bool mirror) {
  constexpr Bits<T> ALL = Bits<T>(~0ull), FLIP = Number<T>::FLOAT ? ALL - ALL / 2 : ALL;
  return bit_cast<T>(Bits<T>(bit_cast<Bits<T>>(value) ^ (mirror ? FLIP : 0)));
}

// The maximum, or with the option set the minimum.
struct Extreme {
  using State = Work<T>;
  using Output = T;

  static INLINE State identity() { return Number<T>::lowest(); }
  static INLINE State merge(State earlier, State later) { return maximum(earlier, later); }

  static INLINE State fold(const Fragment<T>& fragment) {
    State greatest = identity();
    fragment.each(
        [&](T value, u32) { greatest = merge(greatest, mirrored(value, fragment.option)); });
    return greatest;
  }

  static INLINE T finish(State greatest, Span, u64 least) { return mirrored(T(greatest), least); }
};

struct ArgExtreme : FirstGreatestKey<T> {
  static INLINE State fold(const Fragment<T>& fragment) {
    const auto keys =
        map_chunk(fragment.items, [&](T value, u32) { return lift(value, fragment.option); });
    return FirstGreatestKey::fold(
        {keys, fragment.from, fragment.to, 0, fragment.chunk_begin, 0, fragment.room});
  }
};

using ColumnVariance = Variance<T, f64>;

POOLING(pool_sum, Unchecked<Sum<T>>)
POOLING(pool_mean, Unchecked<Mean<T>>)
POOLING(pool_extreme, Unchecked<Extreme>)
POOLING(pool_arg_extreme, Unchecked<ArgExtreme>)
POOLING(pool_variance, Unchecked<ColumnVariance>)
