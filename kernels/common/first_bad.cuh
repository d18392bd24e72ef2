// How a kernel tells the host of the first thing that failed a check. The twin of
// src/rows/first_bad.rs.
#pragma once
#include "types.cuh"

namespace serrate {

struct FirstBad {
  u64* complement;  // so that it can start as zero

  // Reads first, since most callers find a lower number already reported, and need no atomic.
  INLINE void report(u64 number) const {
    if (*(volatile u64*)complement < ~number) atomicMax(complement, ~number);
  }
};

}  // namespace serrate
