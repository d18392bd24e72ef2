// The steps around radix.cu that group keys.
#include "../common/first_bad.cuh"
#include "../common/search.cuh"
#include "radix.cuh"

using namespace serrate;

// Also reports the first key that is not below `limit`.
UNTYPED_KERNEL(count_digits, THREADS, 6)(RadixPass pass, u64 limit, FirstBad first_bad) {
  constexpr u32 DEPTH = 8;
  __shared__ u32 counts[DIGITS];
  counts[threadIdx.x] = 0;
  const u64 first_tile = u64(blockIdx.x) * pass.section_tiles;
#pragma unroll 1
  for (u64 tile = first_tile; tile < first_tile + pass.section_tiles && tile * TILE < pass.count;
       tile++) {
    pass.before_tiles[tile * DIGITS + threadIdx.x] = counts[threadIdx.x];
    __syncthreads();
    const u64 end = lesser(pass.count, (tile + 1) * TILE);
    pass.keys.specialized([&](Integers all) {
#pragma unroll 1
      for (u64 first = tile * TILE + threadIdx.x; first < end; first += DEPTH * THREADS) {
        const u32 left = end - first;
        const auto keys = make_pack<DEPTH>(
            [&](u32 k) { return k * THREADS < left ? all[first + k * THREADS] : 0; });
#pragma unroll
        for (u32 k = 0; k < DEPTH; k++) {
          if (k * THREADS >= left) break;
          atomicAdd(counts + pass.digit_of(keys[k]), 1);
          if (!LIKELY(keys[k] < limit)) first_bad.report(first + k * THREADS);
        }
      }
    });
    __syncthreads();
  }
  pass.of_sections[blockIdx.x * DIGITS + threadIdx.x] = counts[threadIdx.x];
}

// A block for each digit replaces each section's count with the sum of those before it.
UNTYPED_KERNEL(add_up_digits, THREADS)(RadixPass pass) {
  u64* counts = pass.of_sections + blockIdx.x;
  const u32 each = div_ceil(pass.sections, THREADS), first = threadIdx.x * each,
            end = lesser(first + each, pass.sections);
  u64 total = 0;
  for (u32 section = first; section < end; section++) total += counts[section * DIGITS];
  const auto sums = block_scan<Add<u64>>(total);
  if (threadIdx.x == 0) counts[pass.sections * DIGITS] = sums.total;
  total = sums.before;
  for (u32 section = first; section < end; section++) {
    const u64 count = counts[section * DIGITS];
    counts[section * DIGITS] = total, total += count;
  }
}

// Finds where every THREADS-th group begins among the sorted keys, and where the last ends.
UNTYPED_KERNEL(bound_blocks, THREADS)(const u32* keys, u64 count, u64 groups, u64* bounds) {
  const u64 group = thread_in_grid() * THREADS;
  if (group < groups)
    bounds[group] = partition_point(0, count, [&](u64 i) { return keys[i] < group; });
  if (group == 0) bounds[groups] = count;
}

// Finds the others, between those.
UNTYPED_KERNEL(bound_groups, THREADS)(const u32* keys, u64 groups, u64* bounds) {
  const u64 group = thread_in_grid(), first = group - threadIdx.x;
  const u64 begin = bounds[first], end = bounds[lesser(first + THREADS, groups)];
  // The searches would wait for these one at a time.
  prefetch(keys + begin + (end - begin) * threadIdx.x / THREADS);
  if (threadIdx.x == 0 || group >= groups) return;
  bounds[group] = partition_point(begin, end, [&](u64 i) { return keys[i] < group; });
}

UNTYPED_KERNEL(find_rows, THREADS)(Shape shape, const u64* elements, u64 count, u64* rows) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid())
    rows[i] = cell_of(shape, elements[i]).row;
}
