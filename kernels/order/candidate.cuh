// A value that a selection may keep.
#pragma once
#include "../common/types.cuh"

namespace serrate {

// Of equal keys the earlier wins.
template <class Key>
struct alignas(2 * sizeof(Key)) Candidate {
  Key position, key;

  INLINE bool operator<(const Candidate& other) const {
    if constexpr (sizeof(key) == sizeof(u32)) {
      return bit_cast<u64>(*this) < bit_cast<u64>(other);  // the key is the high half
    } else {
      return key < other.key || (key == other.key && u32(position) < u32(other.position));
    }
  }
};

}  // namespace serrate
