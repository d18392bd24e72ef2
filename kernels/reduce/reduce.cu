// Sums, means and extremes of rows. The twins of src/ops/reduce/sums.rs and extremes.rs.
#include "../arithmetic/extremes.cuh"
#include "../arithmetic/sums.cuh"
#include "reduce.cuh"

using namespace serrate;
using T = ELEMENT;

// Narrow integers are added up in wider ones, which need more registers.
struct RowSum : Reduction<T>, Sum<T> {
  static constexpr u32 BLOCKS = !Number<T>::FLOAT && sizeof(T) <= 2 ? 6 : resident_blocks<T>;
  static constexpr bool SIFTS = Same<T, f64>;
};

struct RowMean : Reduction<T>, Mean<T> {
  static constexpr u32 BLOCKS = !Number<T>::FLOAT && sizeof(T) <= 4 ? 6 : resident_blocks<T>;
  static constexpr bool SIFTS = Same<T, f64>;
};

// The key of an `f32` is quicker to make than that of a half.
using Compared = Either<Number<T>::FLOAT, Work<T>, T>;

struct Extreme : Reduction<T>, GreatestKey<Compared> {
  using Item = GreatestKey::Item;
  using Output = T;
  using GreatestKey::lift;
  static constexpr bool SIFTS = Same<T, f64>;

  static INLINE T finish(State key, Span, u64 reverse) {
    return T(from_order_key<Compared>(key, reverse));
  }
};

// The maximum of some words has the greatest of their top bytes. So each byte is shifted to the
// top, and the bytes below it need no masking.
template <class Byte>
struct ByteExtreme : Reduction<Byte>, Greatest<u32> {
  using Output = Byte;

  static INLINE u32 fold(const Fragment<Byte>& fragment) {
    const u32 to_keys = order_key(Byte(0), fragment.option) * 0x01010101u;
    u32 top = 0;
    fragment.each_word([&](u32 word, u32 ones) {
      const u32 keys = (word ^ to_keys) & ones * 0xFF;
      top = greater(greater(top, greater(keys, keys << 8)), greater(keys << 16, keys << 24));
    });
    return top >> 24;
  }

  static INLINE Byte finish(u32 key, Span, u64 reverse) {
    return from_order_key<Byte>(key, reverse);
  }
};

using RowExtreme = Either<sizeof(T) == 1, ByteExtreme<T>, Extreme>;

REDUCTION(row_sum, RowSum)
REDUCTION(row_mean, RowMean)
REDUCTION(row_extreme, RowExtreme)
