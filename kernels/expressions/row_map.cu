// An expression of each row.
#include <serrate.cuh>

#include "prelude.cuh"

INLINE U evaluate(const Row<const T> row, const size_t i) {
  return U(
#include "expression"
  );
}

UNTYPED_KERNEL(row_map, THREADS)(Shape shape, Rows<const T> from, U* to) {
  for (const size_t i : grid_stride(shape.rows)) {
    to[i] = evaluate({from.row(i, shape.begin_of(i)), shape.length_of(i), i}, i);
  }
}
