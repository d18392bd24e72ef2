// One pass of a stable radix sort, from the lowest digit up. The twin of src/ops/group/cuda.rs.
//
// One kernel counts the digits in each section of several tiles, a second scans the counts into
// places, and a third scatters each tile. Neighbouring tiles are scattered at about the same time,
// so the cache joins their writes to a sector.
#pragma once
#include "../common/integers.cuh"
#include "../common/pack.cuh"

namespace serrate {

constexpr u32 DIGITS = 1 << GROUP_DIGIT_BITS;
static_assert(DIGITS == THREADS);

struct RadixPass {
  Integers keys;
  u64 count;
  u32 section_tiles, sections;
  // Rows of DIGITS counts. `of_sections` has one for each section, and then the totals.
  // `before_tiles` has one for each tile, which counts the earlier tiles of its section.
  u64* of_sections;
  u32* before_tiles;
  u32 shift, bits;

  INLINE u32 digit_of(u32 key) const { return key >> shift & ((1u << bits) - 1); }
};

}  // namespace serrate
