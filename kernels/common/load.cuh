// Reading a tile's values, wherever its rows lie.
//
// Slots past the end of the last tile repeat its last value.
#pragma once
#include "locate.cuh"

namespace serrate {

// A block's shared memory for values of one type. Loading indexes the rows there first.
template <class T>
union Staging {
  Staged<T> values;
  Staged<u32> row_of;

  static INLINE Staging& of_block() {
    __shared__ Staging staging;
    return staging;
  }
};

// All the loads are issued before the first is used.
template <class T, class Address>
INLINE Chunk<T> read_stripe(const Tile& tile, Address address) {
  Chunk<T> values;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) values[k] = __ldg(address(lesser(stripe_slot(k), tile.size - 1)));
  return values;
}

// Copies a tile to the block's staging, and ends with a barrier. A module needs only one copy of it.
template <class T>
__device__ GATHER void stage_tile(Shape shape, u64 index, Rows<const T> rows) {
  Staging<T>& staging = Staging<T>::of_block();
  const Tile tile(shape, index);
  if (tile.size == 0) return;

  Chunk<T> stripe;
  if (rows.packed() || shape.uniform()) {
    const u64 gap_bytes = rows.packed() ? 0 : rows.pitch_bytes - shape.width * sizeof(T);
    const T* first = offset_bytes(rows.base + tile.begin, tile.first_row * gap_bytes);
    stripe = read_stripe<T>(
        tile, [&](u32 slot) { return offset_bytes(first + slot, tile.divide(slot) * gap_bytes); });
  } else {
    index_rows(tile, staging.row_of);
    stripe = read_stripe<T>(tile, [&](u32 slot) {
      const u64 row = tile.first_row + staging.row_of[slot];
      return rows.row(row, 0) + (tile.begin + slot - __ldg(shape.offsets + row));
    });
    __syncthreads();
  }
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) staging.values.stripe(k) = stripe[k];
  __syncthreads();
}

// Whether the tile can be moved sixteen bytes at a time.
template <class T>
INLINE bool is_wide(const Tile& tile, Rows<T> rows) {
  return !NARROW && rows.packed() && tile.size == TILE && u64(rows.base) % sizeof(u128) == 0;
}

// This thread's chunk. Afterwards a thread may write its own chunk of the staging, but no other.
template <class T>
INLINE Chunk<T> load_chunk(const Tile& tile, Rows<const T> rows) {
  if (!is_wide(tile, rows)) {
    stage_tile(tile.shape, tile.index, rows);
    return Staging<T>::of_block().values.chunk();
  }
  constexpr u32 PIECES = sizeof(Chunk<T>) / sizeof(uint4);
  const uint4* first = (const uint4*)(rows.base + tile.begin + chunk_begin());
  Array<uint4, PIECES> pieces;
#pragma unroll
  for (u32 k = 0; k < PIECES; k++) pieces[k] = __ldg(first + k);
  return bit_cast<Chunk<T>>(pieces);
}

}  // namespace serrate
