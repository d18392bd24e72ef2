// Offsets, plans, row-pointer tables and views: all that depends on where rows lie, but not on what
// they hold.
#include "../common/block.cuh"
#include "../common/first_bad.cuh"
#include "../common/integers.cuh"
#include "../common/rows.cuh"

namespace serrate {

// All that the host reads back about new offsets. It starts as zeros.
struct Summary {
  u64 origin, elements, longest;
  u64 not_first_bad_row;  // the complement, so that zero means none and the greatest is the first
};

// What a thread has seen of the rows' lengths.
class Survey {
 public:
  INLINE void see(u64 row, u64 length) {
    longest = greater(longest, length);
    if (length >= INVALID) not_first_bad_row = greater(not_first_bad_row, ~row);
  }

  INLINE void report(Summary* summary) const {
    const u64 longest_in_warp = warp_scan<Greatest<u64>>(longest);
    if (lane_id() == WARP - 1) atomicMax(&summary->longest, longest_in_warp);
    if (not_first_bad_row) atomicMax(&summary->not_first_bad_row, not_first_bad_row);
  }

 private:
  u64 longest = 0, not_first_bad_row = 0;
};

// Offsets being made. The plan's `ends` are made with them, which saves reading them again.
struct NewOffsets {
  u64* offsets;
  u16* ends;

  INLINE void put(u64 row, u64 begin, u64 end) const {
    offsets[row] = begin;
    put_end(row, end);
  }

  INLINE void put_end(u64 row, u64 end) const { ends[row] = Shape::end_in_tile(end); }
};

struct SaturatingAdd {
  using State = u64;
  static INLINE u64 identity() { return 0; }
  static INLINE u64 merge(u64 a, u64 b) { return a + b < a ? ~0ull : a + b; }
};

INLINE Scanned<u64> scan_lengths(u64 length) {
  const auto scanned = block_scan<SaturatingAdd, WIDE_THREADS>(length);
  __syncthreads();
  return scanned;
}

// The run of rows that this block takes.
struct Part {
  u64 begin, end;
  INLINE explicit Part(u64 rows) {
    const u64 each = div_ceil<u64>(rows, threads_in_grid()) * blockDim.x;
    begin = lesser(blockIdx.x * each, rows);
    end = lesser(begin + each, rows);
  }
};

// Row `i` of a view is `lengths[i]` elements of row `rows[i]`, from `starts[i]` on.
struct Window {
  Integers rows, starts, lengths;
  u64 cut_back;  // elements at the end of each row that are left out
  u64 clip;      // whether to shorten what does not fit, rather than refuse it
};

}  // namespace serrate

using namespace serrate;

// Makes offsets from `rows + 1` bounds by subtracting the first. If that is zero, the bounds may be
// the offsets' own memory.
UNTYPED_KERNEL(offsets_from_bounds, WIDE_THREADS)
(Integers bounds, u64 rows, NewOffsets out, Summary* summary) {
  constexpr u32 AT_ONCE = 4;
  const u64 origin = bounds[0], stride = threads_in_grid();
  const bool in_place = bounds.values == out.offsets;
  Survey survey;
#pragma unroll 1
  for (u64 first = thread_in_grid(); first < rows; first += AT_ONCE * stride) {
    u64 begins[AT_ONCE], ends[AT_ONCE];
    bounds.specialized([&](Integers known) {
#pragma unroll
      for (u32 k = 0; k < AT_ONCE; k++) {
        const u64 row = lesser(first + k * stride, rows - 1);
        begins[k] = known[row], ends[k] = known[row + 1];
      }
    });
#pragma unroll
    for (u32 k = 0; k < AT_ONCE; k++) {
      const u64 row = first + k * stride;
      if (row >= rows) break;
      in_place ? out.put_end(row, ends[k]) : out.put(row, begins[k] - origin, ends[k] - origin);
      survey.see(row, ends[k] < INVALID ? ends[k] - begins[k] : INVALID);
    }
  }
  survey.report(summary);
  if (thread_in_grid() == 0) {
    summary->origin = origin;
    summary->elements = bounds[rows] - origin;
    if (!in_place) out.offsets[rows] = summary->elements;
  }
}

UNTYPED_KERNEL(total_lengths, WIDE_THREADS)
(Integers lengths, u64 rows, u64* block_totals, Summary* summary) {
  const Part part(rows);
  Survey survey;
  u64 total = 0;
  for (u64 row = part.begin + threadIdx.x; row < part.end; row += blockDim.x) {
    const u64 length = lengths[row];
    survey.see(row, length);
    total = SaturatingAdd::merge(total, length);
  }
  survey.report(summary);
  total = scan_lengths(total).total;
  if (threadIdx.x == 0) block_totals[blockIdx.x] = total;
}

// Follows `total_lengths` with the same grid, of at most WIDE_THREADS blocks.
UNTYPED_KERNEL(offsets_from_lengths, WIDE_THREADS)
(Integers lengths, u64 rows, const u64* block_totals, NewOffsets out, Summary* summary) {
  const Part part(rows);
  u64 total = scan_lengths(threadIdx.x < blockIdx.x ? block_totals[threadIdx.x] : 0).total;
  for (u64 first = part.begin; first < part.end; first += blockDim.x) {
    const u64 row = first + threadIdx.x;
    const u64 length = row < part.end ? lengths[row] : 0;
    const auto scanned = scan_lengths(length);
    if (row < part.end) out.put(row, total + scanned.before, total + scanned.before + length);
    total = SaturatingAdd::merge(total, scanned.total);
  }
  if (thread_in_grid() == threads_in_grid() - 1) summary->elements = out.offsets[rows] = total;
}

UNTYPED_KERNEL(plan_tiles, THREADS)(Shape shape, u64* first_rows, Span* first_spans) {
  for (u64 tile = thread_in_grid(); tile <= shape.tiles; tile += threads_in_grid()) {
    // A four-way search waits for memory half as often as a binary one.
    u64 row = 0;
#pragma unroll 1
    for (u64 step = 1ull << (63 - __clzll(shape.rows | 1)) / 2 * 2; step > 0; step /= 4) {
      u32 passed = 0;
#pragma unroll
      for (u32 k = 1; k < 4; k++) {
        const u64 rows = row + k * step, end = shape.offsets[lesser(rows, shape.rows)];
        passed += rows <= shape.rows && Shape::tile_ending(end) < tile;
      }
      row += passed * step;
    }
    first_rows[tile] = row;
    first_spans[tile] = {shape.begin_of(row), row < shape.rows ? shape.length_of(row) : 0};
  }
}

// For offsets that were made without them.
UNTYPED_KERNEL(plan_ends, THREADS)(Shape shape, u16* ends) {
#pragma unroll 4
  for (u64 row = thread_in_grid(); row < shape.rows; row += threads_in_grid()) {
    ends[row] = Shape::end_in_tile(__ldg(shape.offsets + row + 1));
  }
}

UNTYPED_KERNEL(point_at_rows, THREADS)
(Shape shape, Rows<char> rows, u64 element_bytes, char** table) {
  for (u64 row = thread_in_grid(); row < shape.rows; row += threads_in_grid()) {
    table[row] = rows.row(row, shape.begin_of(row) * element_bytes);
  }
}

// A row that is out of range, or that does not fit and is not clipped, gets the length INVALID.
UNTYPED_KERNEL(point_at_windows, THREADS)
(Shape shape, Rows<char> rows, u64 element_bytes, Window window, u64 count, char** table,
 u64* lengths) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) {
    const u64 row = window.rows[i];
    if (row >= shape.rows) {
      lengths[i] = INVALID;
      continue;
    }
    const u64 room = greater(shape.length_of(row), window.cut_back) - window.cut_back;
    const u64 start = lesser(window.starts[i], room);
    const u64 length = lesser(window.lengths[i], room - start);
    const bool fits = start == window.starts[i] && length == window.lengths[i];
    table[i] = rows.row(row, shape.begin_of(row) * element_bytes) + start * element_bytes;
    lengths[i] = fits || window.clip ? length : INVALID;
  }
}

// Reports the first row whose lengths differ.
UNTYPED_KERNEL(compare_shapes, THREADS)(Shape a, Shape b, FirstBad first_bad) {
  for (u64 row = thread_in_grid(); row < a.rows; row += threads_in_grid()) {
    if (a.length_of(row) == b.length_of(row)) continue;
    first_bad.report(row);
    return;
  }
}
