// One pass of a stable radix sort, from the lowest digit up. The twin of src/ops/group/cuda.rs.
//
// A block first counts the digits of each stretch of tiles, a scan turns the counts into places,
// and then a block deals out each tile. Neighbouring tiles are dealt at about the same time, so the
// cache joins what they write to the same sector.
#pragma once
#include "../common/integers.cuh"
#include "../common/pack.cuh"

namespace serrate {

constexpr u32 DIGITS = 1 << GROUP_DIGIT_BITS;
static_assert(DIGITS == THREADS);

struct RadixPass {
  Integers keys;
  u64 count;
  u32 stretch_tiles, stretches;
  // Each has a row of DIGITS counts: for each stretch and then for them all, and for each tile of
  // those before it in its stretch.
  u64* of_stretches;
  u32* before_tiles;
  u32 shift, bits;

  INLINE u32 digit_of(u32 key) const { return key >> shift & ((1u << bits) - 1); }
};

}  // namespace serrate
