// What the two stages of a sort share.
#pragma once
#include "../common/block.cuh"
#include "../common/tile.cuh"
#include "guarded.cuh"
#include "keys.cuh"

namespace serrate {

// The keys that one thread merges. Odd, so that neighbouring threads use different banks.
constexpr u32 MERGE_KEYS = CHUNK + 1;

// The least `n` with `count <= 2^n`, for a count above zero.
INLINE u32 ceil_log2(u64 count) { return 64 - __clzll(count - 1); }

// Some neighbouring tiles, whose runs are sorted together. Its twin is in
// src/ops/order/cuda/sort.rs.
//
// Each merge pass moves a row from one of two buffers to the other. A row starts in whichever makes
// its own last pass end in `out`, and later passes leave it alone.
//
// If the tiles are sorted in several ranges, the rows of `out` lie back to back. A row that began
// in an earlier range then ends in `spare` instead, for merge_in_place.cuh to join its two parts.
template <class T>
struct TileRange {
  Rows<T> out;
  // Where element 0 would be. If it is null, `sort_runs` skips rows of bytes that are longer than a
  // tile, and leaves them to counting_sort.cu.
  T* spare;
  u32 first_tile, tiles;

  // The runs of a row that end in these tiles.
  INLINE Span part_of(Span row) const {
    const u64 begin = u64(first_tile) * TILE, end = begin + u64(tiles) * TILE;
    const u64 skipped = (greater(begin, row.begin) - row.begin) / TILE * TILE;
    const u64 kept = row.begin + row.length <= end ? row.length : (end - row.begin) / TILE * TILE;
    return {row.begin + skipped, kept - skipped};
  }

  // Where such a part is while its sorted runs are `run` long.
  INLINE T* place(u64 row, Span part, u64 run) const {
    bool in_spare = first_tile > 0 && part.begin <= u64(first_tile) * TILE;
#pragma unroll 1
    for (; run < part.length; run *= MERGE_WAYS) in_spare = !in_spare;
    return in_spare ? spare + part.begin : out.row(row, part.begin);
  }
};

// The row that holds a tile's first slot. Only the first tile can start with empty rows.
INLINE u32 leading_row(const Tile& tile) { return tile.index ? 0 : tile.search(0); }

}  // namespace serrate
