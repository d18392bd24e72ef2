// An expression of each element.
#include "prelude.cuh"

INLINE U evaluate(const Value x, const size_t i, const size_t j) {
  return U(
#include "expression"
  );
}

UNTYPED_KERNEL(map, THREADS)(Shape shape, Rows<const T> from, Rows<U> to) {
  const Tile tile(shape, blockIdx.x);
  prefetch_values(shape, tile.index, from);
  const Cells cells(tile, staging<u32>());
  for (u32 slot = threadIdx.x; slot < tile.size; slot += THREADS) {
    const Cell cell = cells[slot];
    *to.at(cell) = evaluate(*from.at(cell), cell.row, cell.position);
  }
}
