// How elements fall into rows, and where the rows lie. The twins of src/rows/raw.rs.
//
// Every warp repeats whatever a kernel derives from these, so the host works out all that it can.
#pragma once
#include "tuning.cuh"

namespace serrate {

// The elements of one row.
struct alignas(16) Span {
  u64 begin, length;
};

// Elements are numbered from 0, row after row, wherever in memory the rows are.
struct Shape {
  u64 rows, elements, longest;
  u32 ragged;
  u32 tiles, full_tiles;
  u32 prefetching_tiles;  // those with a tile `tiles_ahead` further on
  u32 tiles_ahead, rows_ahead;

  // If ragged. The plan is there for kernels that work on tiles; a row belongs to the tile it ends
  // in.
  const u64* offsets;
  const u64* first_rows;    // each tile's first row, and then the number of rows
  const Span* first_spans;  // the elements of those rows, and then an empty span
  const u16* ends;          // where each row ends, counted from the start of its tile

  // If uniform.
  u64 width, width_reciprocal;  // (2^64 - 1) / width
  u32 span, span_reciprocal;    // min(width, WIDEST_SPAN), and 2^31 / span rounded up

  INLINE u64 begin_of(u64 row) const { return ragged ? offsets[row] : row * width; }
  INLINE u64 length_of(u64 row) const { return ragged ? offsets[row + 1] - offsets[row] : width; }

  // The tile of a row that ends at `end`. Empty rows at the very start belong to the first.
  static INLINE u32 tile_ending(u64 end) { return (greater<u64>(end, 1) - 1) / TILE; }

  // Where it ends, counted from the start of that tile.
  static INLINE u16 end_in_tile(u64 end) { return end ? (u32(end) - 1) % TILE + 1 : 0; }
};

// One element's place in a shape.
struct Cell {
  u64 row;
  u64 row_begin;
  u64 position;  // within the row
};

template <class T>
INLINE T* offset_bytes(T* pointer, u64 bytes) {
  return (T*)((const char*)pointer + bytes);
}

// The quickest way to reach the elements of a full tile.
enum class Access : u32 {
  WIDE,     // as STRIDED, and sixteen bytes at a time
  STRIDED,  // from `base` on, skipping `gap_bytes` after each row
  BY_ROW,   // by looking up each element's row
};

// Rows lie at the pointers of a table (ragged shapes only), or a pitch apart, or back to back.
template <class T>
struct Rows {
  using Element = T;

  T* base;
  u64 pitch_bytes;
  const u64* table;
  Access access;
  u32 gap_bytes;

  INLINE bool gapless() const { return access != Access::BY_ROW && !gap_bytes; }

  // `begin` counts the `T`s in earlier rows.
  INLINE T* row(u64 row, u64 begin) const {
    const u64 from_base = pitch_bytes ? row * pitch_bytes : begin * sizeof(T);
    return table ? (T*)table[row] : offset_bytes(base, from_base);
  }

  INLINE T* at(Cell cell) const { return row(cell.row, cell.row_begin) + cell.position; }
};

}  // namespace serrate
