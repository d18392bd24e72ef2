// The steps after the argsort that groups keys.
#include "common/integers.cuh"
#include "common/tile.cuh"
#include "order/search.cuh"

using namespace serrate;

UNTYPED_KERNEL(bound_groups, THREADS)
(Integers keys, const u64* order, u64 count, u64 groups, u64* bounds) {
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
