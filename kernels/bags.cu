// The rows that embedding bags name. The twin of src/ops/pool/bags.rs.
#include "common/integers.cuh"
#include "common/rows.cuh"

using namespace serrate;

// `not_first_bad` starts as zero, and gets the complement of the first entry that names no row.
UNTYPED_KERNEL(point_at_members, THREADS)
(Integers members, u64 count, u64 rows, u64 base, u64 pitch_bytes, u64* table, u64* not_first_bad) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) {
    const u64 row = members[i];
    if (row >= rows) return void(atomicMax(not_first_bad, ~i));
    table[i] = base + row * pitch_bytes;
  }
}
