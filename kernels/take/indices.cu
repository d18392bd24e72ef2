// Checking an array of indices. The twin of src/ops/listed.rs.
#include "../common/first_bad.cuh"
#include "../common/positions.cuh"

using namespace serrate;

// Reports the first entry that is not below its row's limit. If `excusing`, the value `excused` is
// allowed too.
UNTYPED_KERNEL(check_indices, THREADS)
(Shape shape, Listed listed, Integers limits, u64 excusing, u64 excused, FirstBad first_bad) {
  for (u64 i = thread_in_grid(); i < shape.elements; i += threads_in_grid()) {
    const Cell cell = cell_of(shape, i);
    const u64 index = listed[cell];
    if (index < limits[cell.row] || (excusing && index == excused)) continue;
    first_bad.report(i);
    return;
  }
}
