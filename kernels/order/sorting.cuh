// What the two stages of a sort share.
#pragma once
#include "../common/block.cuh"
#include "../common/tile.cuh"
#include "guarded.cuh"
#include "keys.cuh"

namespace serrate {

// A thread's room in shared memory. Odd, so that neighbours use different banks.
constexpr u32 ROOM = CHUNK + 1;

// The least `n` with `count <= 2^n`, for a count above zero.
INLINE u32 ceil_log2(u64 count) { return 64 - __clzll(count - 1); }

// The row that holds a tile's first slot. Only the first tile can start with empty rows.
INLINE u32 leading_row(const Tile& tile) { return tile.index ? 0 : tile.search(0); }

// Each merge pass moves a row from one of two buffers to the other. A row starts in whichever makes
// its own last pass end in `out`, and later passes leave it alone.
template <class T>
struct Buffers {
  Rows<T> out;
  T* spare;

  // Where a row is while its sorted runs are `run` long.
  INLINE T* row(u64 row, u64 begin, u64 length, u64 run) const {
    bool in_spare = false;
#pragma unroll 1
    for (; run < length; run *= MERGE_WAYS) in_spare = !in_spare;
    return in_spare ? spare + begin : out.row(row, begin);
  }
};

}  // namespace serrate
