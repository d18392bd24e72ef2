// Numbers that follow from shapes alone, and shapes that follow from numbers.
#include "../common/first_bad.cuh"
#include "../common/positions.cuh"

using namespace serrate;

// The twin of `Measure` in src/ops/reshape/measure.rs.
enum class Measure : u64 { BEGIN, LENGTH, PAIRS, CROSS_PAIRS };

INLINE u64 saturating_product(u64 a, u64 b) { return __umul64hi(a, b) ? ~0ull : a * b; }

UNTYPED_KERNEL(measure_rows, THREADS)
(Measure measure, Shape shape, Shape other, u64 scale, Integers start, u64 count, u64* out) {
  for (u64 row = thread_in_grid(); row < count; row += threads_in_grid()) {
    u64 size = measure == Measure::BEGIN ? shape.begin_of(row) : shape.length_of(row);
    if (measure == Measure::PAIRS) size = saturating_product(size / 2, (size - 1) | 1);
    if (measure == Measure::CROSS_PAIRS) size = saturating_product(size, other.length_of(row));
    out[row] = start[row] + size * scale;
  }
}

UNTYPED_KERNEL(number_cells, THREADS)(Shape shape, Rule rule, Rows<u64> to) {
  const Tile tile(shape, blockIdx.x);
  const Cells cells(tile, staging<u32>());
#pragma unroll 2
  for (u32 slot = threadIdx.x; slot < tile.size; slot += THREADS) {
    const Cell cell = cells[slot];
    *to.at(cell) = rule[cell];
  }
}

UNTYPED_KERNEL(count_up, THREADS)(u64 first, u64 count, IndexType type, void* out) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) type.write(out, i, first + i);
}

// Sets where each row with elements ends, in `bounds` that start as zeros. Reports the first entry
// that is out of range or out of order.
UNTYPED_KERNEL(end_named_rows, THREADS)
(Integers ids, u64 count, u64 rows, u64* bounds, FirstBad first_bad) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) {
    const u64 row = ids[i];
    if (row >= rows || (i > 0 && row < ids[i - 1])) {
      first_bad.report(i);
      return;
    }
    if (i + 1 == count || ids[i + 1] != row) bounds[row + 1] = i + 1;
  }
}

// Each remaining row searches for its end, so a long gap is no one thread's work.
UNTYPED_KERNEL(end_empty_rows, THREADS)(Integers ids, u64 count, u64 rows, u64* bounds) {
  for (u64 row = thread_in_grid(); row < rows; row += threads_in_grid()) {
    if (bounds[row + 1]) continue;
    u64 end = 0;
    for (u64 left = count; left > 0; left /= 2) {
      if (ids[end + left / 2] < row) end += left - left / 2;
    }
    bounds[row + 1] = end;
  }
}
