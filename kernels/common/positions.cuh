// Two ways to give each cell a position: from a list, and by a rule.
#pragma once
#include "integers.cuh"
#include "load.cuh"

namespace serrate {

// An array of indices in any layout. The twin of `Listed` in src/ops/listed.rs.
struct Listed {
  Rows<const char> rows;
  IndexType index_type;

  INLINE explicit operator bool() const { return index_type.bytes; }

  INLINE const char* row(u64 row, u64 begin) const {
    return rows.row(row, begin * index_type.bytes);
  }

  INLINE u64 operator[](Cell cell) const {
    return index_type.read(row(cell.row, cell.row_begin), cell.position);
  }

  // The indices from `slot` to the end of its row. Like `Tile::address`, it searches if rows have
  // gaps.
  INLINE Integers from(const Tile& tile, u32 slot) const {
    if (rows.gapless()) return {index_type, rows.base + (tile.begin + slot) * index_type.bytes};
    const Cell cell = tile.cell(slot);
    return {index_type, row(cell.row, cell.row_begin) + cell.position * index_type.bytes};
  }

  INLINE void prefetch(const Tile& tile) const {
    if (index_type.bytes == 8) prefetch_values(tile.shape, tile.index, bit_cast<Rows<u64>>(rows));
    if (index_type.bytes == 4) prefetch_values(tile.shape, tile.index, bit_cast<Rows<u32>>(rows));
  }
};

// The twin of src/ops/reshape/rule.rs, which says what each kind gives.
struct Rule {
  enum Kind : u64 { ROW, POSITION, REVERSED, QUOTIENT, REMAINDER, EARLIER, LATER };
  Kind kind;
  Shape lengths;

  INLINE u64 operator[](Cell cell) const {
    if (kind == ROW) return cell.row;
    if (kind == POSITION) return cell.position;
    const u64 length = lengths.length_of(cell.row);
    return kind == REVERSED ? length - 1 - cell.position : of_pair(kind, cell.position, length);
  }

 private:
  static __device__ __noinline__ u64 of_pair(Kind kind, u64 pair, u64 length) {
    if (kind == QUOTIENT) return pair / length;
    if (kind == REMAINDER) return pair % length;
    // Counted from the last, pairs come in runs of 1, 2, 3 and so on that have the same earlier
    // element.
    const u64 from_last = length * (length - 1) / 2 - 1 - pair;
    u64 run = sqrt(2.0 * from_last);
    if (run * (run + 1) / 2 > from_last) run--;
    return kind == EARLIER ? length - 2 - run : length - 1 - (from_last - run * (run + 1) / 2);
  }
};

}  // namespace serrate
