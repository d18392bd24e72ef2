// Turns numbers of any type into unsigned keys that rise in the order wanted, so that a kernel is
// needed only for each size. The twin of src/ops/order/keys.rs, which says what each field means.
#pragma once
#include "../common/types.cuh"

namespace serrate {

// What holds the key of a value with the bits `T`.
template <class T>
using KeyOf = Wider<T, u32>;

template <class T>
struct Codec {
  using Key = KeyOf<T>;
  static constexpr T LAST = T(~0ull);

  u64 negate, direction, bias, magnitude, infinity;

  // Different bits give different keys.
  INLINE Key encode(T value) const { return T(unfold(value) * Key(direction) + Key(bias)); }
  INLINE T decode(Key key) const { return unfold((key - Key(bias)) * Key(direction)); }

  // Both zeros give one key, and all NaNs another.
  INLINE Key rank(T value) const {
    const T size = value & T(magnitude);
    return encode(size > T(infinity) ? T(magnitude) : size ? value : 0);
  }

  // Whether other bits have the same rank.
  INLINE bool shares_rank(T value) const {
    const T size = value & T(magnitude);
    return negate && (size == 0 || size > T(infinity));
  }

 private:
  INLINE Key unfold(T value) const {
    const Key negative = -Key(value >> (8 * sizeof(T) - 1));
    return value ^ (negative & Key(negate));
  }
};

}  // namespace serrate
