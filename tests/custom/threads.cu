// The kernels of threads.rs: a thread for each entry of their lists.
#include <serrate.cuh>

using namespace serrate;
using Numbers = Flat<const unsigned>;

template <class Rows>
__device__ void push_each(Rows rows, Numbers targets, Numbers values, Flat<unsigned> taken) {
  for (auto i : grid_stride(targets.len())) taken[i] = rows.push(targets[i], values[i]);
}

extern "C" __global__ void push(Pusher<unsigned> rows, Numbers targets, Numbers values,
                                Flat<unsigned> taken) {
  push_each(rows, targets, values, taken);
}

extern "C" __global__ void append(Appender<unsigned> rows, Numbers targets, Numbers values,
                                  Flat<unsigned> taken) {
  push_each(rows, targets, values, taken);
}

extern "C" __global__ void pop(Popper<unsigned> rows, Numbers targets, Flat<unsigned> popped) {
  for (auto i : grid_stride(targets.len())) rows.pop(targets[i], popped[i]);
}

// A value of `none` stands for a pop.
extern "C" __global__ void churn(Stacks<unsigned> rows, Numbers targets, Numbers values,
                                 Flat<unsigned> moved) {
  for (auto i : grid_stride(targets.len())) {
    if (values[i] == none) {
      rows.pop(targets[i], moved[i]);
    } else if (rows.push(targets[i], values[i])) {
      moved[i] = values[i];
    }
  }
}

extern "C" __global__ void allocate(Arena<unsigned> arena, Numbers owners, Numbers counts,
                                    Flat<unsigned> firsts) {
  for (auto i : grid_stride(owners.len())) {
    unsigned* block = arena.allocate(counts[i], owners[i]);
    firsts[i] = arena.index_of(block);
    for (unsigned k = 0; block && k < counts[i]; k++) block[k] += i + 1;
  }
}
