// Checking an array of indices. The twin of src/ops/listed.rs.
#include "common/positions.cuh"

using namespace serrate;

// `not_first_bad` starts as zero, and gets the complement of the first entry that is out of range.
UNTYPED_KERNEL(check_indices, THREADS)(Shape shape, Listed listed, u64 limit, u64* not_first_bad) {
  for (u64 i = thread_in_grid(); i < shape.elements; i += threads_in_grid()) {
    if (listed[Tile(shape, i / TILE).cell(i % TILE)] < limit) continue;
    atomicMax(not_first_bad, ~i);
    return;
  }
}
