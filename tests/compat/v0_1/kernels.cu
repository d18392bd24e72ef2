#include <serrate.cuh>

using namespace serrate;

extern "C" __global__ void read_handles(Ragged<const int> rows, Pitched<const int> grid,
                                        Flat<int> out) {
  for (auto i : grid_stride(rows.first(), rows.first() + rows.rows())) {
    for (const int& value : rows[i]) atomic_add(out[0], value);
    for (size_t j = 0; j < rows.len(i); j++) atomic_add(out[1], rows[i][j]);
  }
  for (auto i : grid_stride(grid.rows())) atomic_add(out[2], grid.table()[i][grid.width() - 1]);
  for (auto i : grid_stride(1)) out[out.len() - 1 - i] = rows.elements() + grid.pitch_bytes() % 16;
}

extern "C" __global__ void number(Ragged<int> rows) {
  rows.for_each([](size_t row, size_t position, int& value) { value = 10 * row + position; });
}

extern "C" __global__ void grow(Pusher<int> pusher, Appender<int> appender, Arena<int> arena) {
  for (auto i : grid_stride(pusher.rows())) {
    pusher.push(i, pusher.capacity(i) > 0);
    appender.push(0, 7);
    if (int* block = arena.allocate(1, i)) arena[arena.index_of(block)] = i;
  }
}

extern "C" __global__ void shrink(Popper<int> popper, Stacks<int> stacks) {
  int value;
  for (auto i : grid_stride(popper.rows())) {
    if (popper.pop(i, value) && stacks.push(i, value) && stacks.pop(i, value))
      stacks.push(i, 2 * value);
  }
}
