// Sums, extremes and moments down columns. The twins of src/ops/pool/pools.rs.
#include "common/number.cuh"
#include "common/pool.cuh"

using namespace serrate;
using T = ELEMENT;

constexpr u32 WIDE_COLUMNS = sizeof(T) <= 4 ? POOL_COLUMNS : POOL_COLUMNS / 2;

// The option is zero for the sum itself, and otherwise one more than is taken off its divisor.
INLINE f64 averaged(f64 sum, u64 length, u64 option) {
  return !option ? sum : length >= option ? sum / (length + 1 - option) : __builtin_nan("");
}

// Only the additions within a batch round to `f32`, which bounds the error at any length. Floats
// can be averaged.
struct Sum : Add<Carry<T>> {
  using Output = Total<T>;
  static constexpr u32 COLUMNS = WIDE_COLUMNS;

  Sum() = default;
  INLINE Sum(const PoolOptions&, u64) {}
  static INLINE Subtotal<T> empty() { return 0; }
  INLINE Subtotal<T> add(Subtotal<T> sum, Work<T> value) const { return sum + value; }

  static INLINE Output finish(State sum, u64 length, const PoolOptions& options) {
    if (Number<T>::FLOAT) return averaged(sum, length, options.option);
    return sum;
  }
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
  static constexpr u32 COLUMNS = WIDE_COLUMNS;
  bool least;

  Extreme() = default;
  INLINE Extreme(const PoolOptions& options, u64) : least(options.option) {}
  static INLINE State identity() { return Number<T>::lowest(); }
  static INLINE State merge(State earlier, State later) { return maximum(earlier, later); }
  static INLINE State empty() { return identity(); }
  INLINE State add(State greatest, T value) const {
    return merge(greatest, mirrored(value, least));
  }

  static INLINE T finish(State greatest, u64, const PoolOptions& options) {
    return mirrored(T(greatest), options.option);
  }
};

// In `f64` throughout: the mean of the values, or given centres that of their squared distances
// from those. Its seams are those of the `Sum` of `f64`.
struct Moment : Add<f64> {
  using Output = f64;
  static constexpr u32 COLUMNS = 1;
  bool centred;
  f64 centre;

  Moment() = default;
  INLINE Moment(const PoolOptions& options, u64 column)
      : centred(options.centres), centre(centred ? options.centres[column] : 0) {}
  static INLINE f64 empty() { return 0; }

  INLINE f64 add(f64 sum, Work<T> value) const {
    const f64 distance = value - centre;
    return sum + distance * (centred ? distance : 1);
  }

  static INLINE f64 finish(f64 sum, u64 length, const PoolOptions& options) {
    return averaged(sum, length, options.option);
  }
};

POOLING(pool_sum, Sum)
POOLING_SEAMS(pool_sum, Sum)
POOLING(pool_extreme, Extreme)
POOLING_SEAMS(pool_extreme, Extreme)
POOLING(pool_moment, Moment)
