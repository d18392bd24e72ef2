// The access patterns of the layout benchmark: rows as people write them by hand, not tuned.
//
// Each kernel either adds up what it visits into `sums` or, with `sums` null, writes ones.
#include "../common/block.cuh"
#include "../common/rows.cuh"

using namespace serrate;

namespace serrate {

struct Data {
  Shape shape;
  Rows<f32> rows;

  INLINE f32* operator[](u64 row) const { return rows.row(row, shape.begin_of(row)); }
};

// Visits every `step`-th element of a row from `first` on.
INLINE f32 walk_row(const Data& data, u64 row, u32 first, u32 step, bool read) {
  f32* values = data[row];
  const u64 length = data.shape.length_of(row);
  f32 sum = 0;
  if (read) {
    for (u64 j = first; j < length; j += step) sum += values[j];
  } else {
    for (u64 j = first; j < length; j += step) values[j] = 1;
  }
  return sum;
}

INLINE f32 visit(f32& value, bool read) { return read ? value : value = 1; }

// The twin of `splitmix64` in src/layouts/shapes.rs.
INLINE u64 splitmix64(u64 index) {
  u64 z = (index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

}  // namespace serrate

UNTYPED_KERNEL(thread_per_row, THREADS)(Data data, f32* sums) {
  const u64 row = thread_in_grid();
  if (row >= data.shape.rows) return;
  const f32 sum = walk_row(data, row, 0, 1, sums);
  if (sums) sums[row] = sum;
}

UNTYPED_KERNEL(warp_per_row, THREADS)(Data data, f32* sums) {
  const u64 row = thread_in_grid() / WARP;
  if (row >= data.shape.rows) return;
  const f32 part = walk_row(data, row, lane_id(), WARP, sums);
  if (!sums) return;
  const f32 sum = warp_scan<Add<f32>>(part);
  if (lane_id() == WARP - 1) sums[row] = sum;
}

UNTYPED_KERNEL(block_per_row, THREADS)(Data data, f32* sums) {
  const f32 part = walk_row(data, blockIdx.x, threadIdx.x, THREADS, sums);
  if (!sums) return;
  const f32 sum = block_scan<Add<f32>>(part).total;
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// Each of `walkers` threads goes down one column of some neighbouring rows.
UNTYPED_KERNEL(column_walk, THREADS)(Data data, f32* sums, u64 walkers, u64 width,
                                     u64 rows_per_walker) {
  const u64 walker = thread_in_grid();
  if (walker >= walkers) return;
  const u64 column = walker % width, first = walker / width * rows_per_walker;
  f32 sum = 0;
  for (u64 row = first; row < lesser(first + rows_per_walker, data.shape.rows); row++) {
    if (column < data.shape.length_of(row)) sum += visit(data[row][column], sums);
  }
  if (sums) sums[walker] = sum;
}

// Each of `walkers` threads draws `draws` rows, and a position in each that has one.
UNTYPED_KERNEL(random_access, THREADS)(Data data, f32* sums, u64 walkers, u64 draws) {
  const u64 walker = thread_in_grid();
  if (walker >= walkers) return;
  f32 sum = 0;
  for (u64 draw = walker * draws; draw < (walker + 1) * draws; draw++) {
    const u64 row = __umul64hi(splitmix64(2 * draw), data.shape.rows);
    const u64 length = data.shape.length_of(row);
    if (length) sum += visit(data[row][__umul64hi(splitmix64(2 * draw + 1), length)], sums);
  }
  if (sums) sums[walker] = sum;
}

// The fastest read we know: the yardstick for the rest. Leaves a sum per block, so it takes
// another launch for each factor of TILE in the count.
UNTYPED_KERNEL(flat_sum, THREADS)(const f32* values, u64 count, f32* sums) {
  const u64 begin = u64(blockIdx.x) * TILE;
  f32 part = 0;
  if (begin + TILE <= count) {
#pragma unroll
    for (u32 k = 0; k < CHUNK / 4; k++) {
      const float4 four = __ldg((const float4*)(values + begin) + k * THREADS + threadIdx.x);
      part += (four.x + four.y) + (four.z + four.w);
    }
  } else {
    for (u64 i = begin + threadIdx.x; i < count; i += THREADS) part += values[i];
  }
  const f32 sum = block_scan<Add<f32>>(part).total;
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
