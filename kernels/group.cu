// The steps before and after the argsort that groups keys.
#include "common/integers.cuh"
#include "common/tile.cuh"
#include "order/search.cuh"

using namespace serrate;

// `not_first_bad` starts as zero, and gets the complement of the first entry out of range.
UNTYPED_KERNEL(narrow_keys, THREADS)
(Integers keys, u64 count, u64 groups, u32* narrow, u64* not_first_bad) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) {
    const u64 key = keys[i];
    if (key >= groups) {
      atomicMax(not_first_bad, ~i);
      return;
    }
    narrow[i] = key;
  }
}

UNTYPED_KERNEL(bound_groups, THREADS)
(const u32* keys, const u64* order, u64 count, u64 groups, u64* bounds) {
  for (u64 group = thread_in_grid(); group <= groups; group += threads_in_grid()) {
    bounds[group] = partition_point(0, count, [&](u64 i) { return keys[order[i]] < group; });
  }
}

UNTYPED_KERNEL(find_rows, THREADS)(Shape shape, const u64* elements, u64 count, u64* rows) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) {
    const Tile tile(shape, elements[i] / TILE);
    rows[i] = tile.first_row + tile.search(elements[i] % TILE);
  }
}
