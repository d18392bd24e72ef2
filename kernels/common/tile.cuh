// A tile: TILE consecutive elements, in slots 0..TILE, and the rows that end among them.
//
// Giving each block one tile is what makes a kernel's speed independent of row lengths.
#pragma once
#include "rows.cuh"

namespace serrate {

// Starts moving some memory to the L2 cache. The address need not be valid.
INLINE void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// The rows of one tile of a uniform shape, found by multiplying instead of dividing.
class UniformRows {
 public:
  u64 first;

  UniformRows() = default;

  INLINE UniformRows(const Shape& shape, u32 tile) : reciprocal(shape.span_reciprocal) {
    const u64 begin = u64(tile) * TILE;
    first = __umul64hi(begin, shape.width_reciprocal);
    u64 to_end = (first + 1) * shape.width - begin;
    if (i64(to_end) <= 0 && tile) first++, to_end += shape.width;  // the product can be one short
    lead = shape.span - u32(lesser<u64>(to_end, WIDEST_SPAN));
  }

  // The row that holds `slot`, counted from the first.
  INLINE u32 holding(u32 slot) const { return __umulhi(2 * (lead + slot), reciprocal); }

  // One past the last slot of a row that ends in the tile.
  INLINE u32 end_of(u32 row, u32 span) const { return (row + 1) * span - lead; }

 private:
  u32 lead, reciprocal;
};

// Rows are numbered from the tile's first here. Row `rows` is the one left open at its end.
struct Tile {
  const Shape& shape;
  const u32 index;
  const u64 begin;
  const u32 size;
  u64 first_row;
  u32 rows;
  UniformRows uniform = {};

  INLINE Tile(const Shape& shape, u32 index)
      : shape(shape),
        index(index),
        begin(u64(index) * TILE),
        size(index < shape.full_tiles ? TILE : u32(shape.elements) % TILE) {
    if (shape.ragged) {
      first_row = shape.first_rows[index];
      rows = u32(shape.first_rows[u64(index) + 1]) - u32(first_row);
    } else {
      uniform = {shape, index};
      first_row = uniform.first;
      rows = size ? uniform.holding(size) : shape.rows;
    }
  }

  // One past the last slot of a row that ends here.
  INLINE u32 end_of(u32 row) const {
    return shape.ragged ? (shape.ends + first_row)[row] : uniform.end_of(row, shape.span);
  }

  // A row's `begin_of` and `end_of`, which share one address calculation.
  INLINE uint2 slots_of(u32 row) const {
    if (!shape.ragged) return {begin_of(row), end_of(row)};
    const u16* end = shape.ends + first_row + row;
    return {row ? end[-1] : 0u, end[0]};
  }

  // A row's first slot, or 0 if it began in an earlier tile.
  INLINE u32 begin_of(u32 row) const { return row ? end_of(row - 1) : 0; }

  // The elements of the first row, or with `next` set of the row that is left open.
  INLINE Span first_span(bool next = false) const {
    if (shape.ragged) return shape.first_spans[u64(index) + next];
    return {(first_row + (next ? rows : 0)) * shape.width, shape.width};
  }

  // The row that holds `slot`.
  INLINE u32 search(u32 slot) const {
    if (!shape.ragged) return uniform.holding(slot);
    u32 row = 0;
#pragma unroll 1
    for (u32 left = rows; left > 0; left /= 2) {
      if (end_of(row + left / 2) <= slot) row += left - left / 2;
    }
    return row;
  }

  INLINE Cell cell(u32 slot) const {
    const u64 row = first_row + search(slot), row_begin = shape.begin_of(row);
    return {row, row_begin, begin + slot - row_begin};
  }

  // The slow way to a slot, which works for any rows.
  template <class T>
  INLINE T* address(const Rows<T>& rows, u32 slot) const {
    return rows.gapless() ? rows.base + begin + slot : rows.at(cell(slot));
  }

  // Prefetches the plan of a later tile. Its block would otherwise wait for `first_rows`, and then
  // again for `ends`.
  INLINE void prefetch_plan() const {
    constexpr u32 PER_SECTOR = SECTOR_BYTES / sizeof(u16);
    const u32 row = threadIdx.x * PER_SECTOR;
    if (!shape.ragged || index >= shape.prefetching_tiles || row >= rows) return;
    prefetch(shape.ends + first_row + (shape.rows_ahead + row));
    if (row == 0) prefetch(shape.first_rows + (index + 2 * shape.tiles_ahead));
  }
};

// The cell of any element.
INLINE Cell cell_of(const Shape& shape, u64 element) {
  return Tile(shape, element / TILE).cell(element % TILE);
}

// The blocked arrangement: a thread's chunk is the CHUNK neighbouring slots from here on.
INLINE u32 chunk_begin() { return threadIdx.x * CHUNK; }

// The striped arrangement: a thread has every THREADS-th slot, so that a warp's accesses coalesce.
INLINE u32 striped_slot(u32 k) { return k * THREADS + threadIdx.x; }

}  // namespace serrate
