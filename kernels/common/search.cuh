// Binary search.
#pragma once
#include "types.cuh"

namespace serrate {

// The first of `begin..end` that is not `before`, or `end`.
template <class Before>
INLINE u64 partition_point(u64 begin, u64 end, Before before) {
#pragma unroll 1
  for (u64 left = end - begin; left > 0; left /= 2) {
    if (before(begin + left / 2)) begin += left - left / 2;
  }
  return begin;
}

}  // namespace serrate
