// How elements fall into rows, and where the rows lie. The twins of src/rows/raw.rs.
#pragma once
#include "tuning.cuh"

namespace serrate {

// Elements are numbered from 0, row after row, wherever in memory the rows are.
struct Shape {
  u64 rows, elements;
  u64 width;           // of every row, if there are no offsets
  u64 reciprocal;      // (2^64 - 1) / width
  const u64* offsets;  // or null

  // The plan, for kernels that work on tiles. A row belongs to the tile that it ends in.
  const u64* first_rows;  // each tile's first row, and then the number of rows
  const u16* ends;        // where each row ends, counted from the start of its tile

  INLINE bool uniform() const { return offsets == nullptr; }
  INLINE u64 begin_of(u64 row) const { return uniform() ? row * width : offsets[row]; }
  INLINE u64 length_of(u64 row) const { return begin_of(row + 1) - begin_of(row); }
  INLINE u64 tiles() const { return greater<u64>(div_ceil<u64>(elements, TILE), 1); }

  // The row that holds `element`, in a uniform shape.
  INLINE u64 row_holding(u64 element) const {
    const u64 estimate = __umul64hi(element, reciprocal);
    return estimate + (element - estimate * width >= width);
  }

  // The tile of a row that ends at `end`. Empty rows at the very start belong to the first.
  static INLINE u64 tile_ending(u64 end) { return (greater<u64>(end, 1) - 1) / TILE; }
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

// Rows lie at the pointers of a table (ragged shapes only), or a pitch apart, or back to back.
template <class T>
struct Rows {
  T* base;
  u64 pitch_bytes;
  const u64* table;

  INLINE bool packed() const { return !table && !pitch_bytes; }

  // `begin` counts the `T`s in earlier rows.
  INLINE T* row(u64 row, u64 begin) const {
    const u64 from_base = pitch_bytes ? row * pitch_bytes : begin * sizeof(T);
    return table ? (T*)table[row] : offset_bytes(base, from_base);
  }

  INLINE T* at(Cell cell) const { return row(cell.row, cell.row_begin) + cell.position; }
};

}  // namespace serrate
