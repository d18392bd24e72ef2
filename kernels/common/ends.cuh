// Where rows end within each thread's chunk.
#pragma once
#include "tile.cuh"

namespace serrate {

// Calls `mark(slot, next)` with each slot that is the last of a row, and the next such slot. The
// calls come between two barriers.
template <u32 BLOCK = THREADS, class Mark>
INLINE void mark_ends(const Tile& tile, Mark mark) {
  const u16* ends = tile.shape.ends + tile.first_row;
  const u32 last = tile.rows - 1;
  __syncthreads();
#pragma unroll 1
  for (u32 row = threadIdx.x; row <= last; row += BLOCK) {
    const u16* end = ends + row;
    const u32 slot = end[0] - 1, next = row < last ? end[1] - 1 : 2 * TILE;
    if (slot < TILE) mark(slot, next);
  }
  __syncthreads();
}

// Marking is quicker than a search per thread, unless there are a great many rows to go through.
INLINE bool worth_marking(const Tile& tile) {
  return tile.shape.ragged && tile.rows <= MOST_BLOCK_ROWS;
}

// How many of each chunk's slots belong to rows that end in it. All BLOCK threads must construct
// it.
template <u32 BLOCK>
class SlotsClosed {
 public:
  INLINE explicit SlotsClosed(const Tile& tile) : tile(tile) {
    if (tile.rows == 0 || !worth_marking(tile)) return;
    ((typename UnsignedOf<THREADS / BLOCK>::Type*)closed())[threadIdx.x] = 0;
    mark_ends<BLOCK>(tile, [](u32 slot, u32 next) {
      if ((slot ^ next) >= CHUNK) closed()[slot / CHUNK] = slot % CHUNK + 1;
    });
  }

  INLINE u32 operator[](u32 chunk) const {
    if (tile.rows == 0) return 0;
    if (worth_marking(tile)) return closed()[chunk];
    const u32 first = chunk * CHUNK;
    return greater(tile.begin_of(tile.search(first + CHUNK)), first) - first;
  }

 private:
  static INLINE u8* closed() {
    alignas(u32) __shared__ u8 counts[THREADS];
    return counts;
  }

  const Tile& tile;
};

// Bit `k` is set if a row ends with item `k` of this thread's chunk.
INLINE u32 end_bits(const Tile& tile) {
  if (tile.rows == 0) return 0;
  if (!worth_marking(tile)) {
    u32 bits = 0;
#pragma unroll 1
    for (u32 slot = chunk_begin();;) {
      const u32 row = tile.search(slot);
      if (row >= tile.rows || (slot = tile.end_of(row)) > chunk_begin() + CHUNK) return bits;
      bits |= 1u << (slot - 1) % CHUNK;
    }
  }
  __shared__ u32 bits[THREADS];
  bits[threadIdx.x] = 0;
  mark_ends(tile, [](u32 slot, u32 next) {
    if (slot != next) atomicOr(&bits[slot / CHUNK], 1u << slot % CHUNK);
  });
  return bits[threadIdx.x];
}

// Where a chunk's open row starts: after the last end, or at 0 if there is none.
INLINE u32 after_last_end(u32 end_bits) { return 32 - __clz(end_bits); }

}  // namespace serrate
