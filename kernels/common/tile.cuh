// A tile: TILE consecutive elements, in slots 0..TILE, and the rows that end among them.
//
// Giving each block one tile is what makes a kernel's speed independent of row lengths.
#pragma once
#include "rows.cuh"

namespace serrate {

INLINE void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
#if PREFETCH == 1
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#elif PREFETCH == 2
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
#endif
}

// Rows are numbered from the tile's first here. Row `rows()` is the one left open at its end.
class Tile {
 public:
  const Shape shape;
  const u64 index;
  const u64 begin;
  const u32 size;
  u64 first_row;

  INLINE Tile(const Shape& shape, u64 index)
      : shape(shape),
        index(index),
        begin(index * TILE),
        size(lesser<u64>(shape.elements - begin, TILE)) {
    if (shape.uniform()) {
      first_row = index ? shape.row_holding(begin) : 0;
      end_row = begin + size < shape.elements ? shape.row_holding(begin + TILE) : shape.rows;
    } else {
      first_row = shape.first_rows[index];
      end_row = shape.first_rows[index + 1];
    }
  }

  INLINE u32 rows() const { return end_row - u32(first_row); }

  // One past the last slot of a row that ends here.
  INLINE u32 end_of(u32 row) const {
    u32 end = first_end() + row * u32(shape.width);
    if (!shape.uniform()) end = (shape.ends + first_row)[row];
    return end;
  }

  // A row's first slot, or 0 if it began in an earlier tile.
  INLINE u32 begin_of(u32 row) const { return row ? end_of(row - 1) : 0; }

  // The row that holds `slot`, in a uniform shape: a division, done as one multiplication.
  INLINE u32 divide(u32 slot) const {
    // A wider row leaves at most one end in the tile, just as one of TILE elements does.
    const u32 lead = rows() ? u32(lesser<u64>(shape.width, TILE)) - first_end() : 0;
    const u32 reciprocal = greater(u32(shape.reciprocal >> 33) + 1, (1u << 31) / TILE);
    return __umulhi(2 * (lead + slot), reciprocal);
  }

  // The row that holds `slot`, in any shape.
  INLINE u32 search(u32 slot) const {
    if (shape.uniform()) return lesser(divide(slot), rows());
    const u16* ends = shape.ends + first_row;
    u32 row = 0;
#pragma unroll 1
    for (u32 left = rows(); left > 0; left /= 2) {
      if (ends[row + left / 2] <= slot) row += left - left / 2;
    }
    return row;
  }

  // Asks for the row ends all at once, so that a search does not miss the cache at each step.
  INLINE void prefetch_ends() const {
    constexpr u32 PER_SECTOR = 32 / sizeof(u16);
    const u32 row = threadIdx.x * PER_SECTOR;
    if (!shape.uniform() && row < rows()) prefetch(shape.ends + first_row + row);
  }

 private:
  INLINE u32 first_end() const { return (u32(first_row) + 1) * u32(shape.width) - u32(begin); }

  u32 end_row;  // its low half, which is enough to count rows with
};

// A thread's chunk is the CHUNK neighbouring slots from here on.
INLINE u32 chunk_begin() { return threadIdx.x * CHUNK; }

// A thread's stripe is every THREADS-th slot, so that a warp's accesses lie side by side.
INLINE u32 stripe_slot(u32 k) { return k * THREADS + threadIdx.x; }

}  // namespace serrate
