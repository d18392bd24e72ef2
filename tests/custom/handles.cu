#include <serrate.cuh>

using namespace serrate;
using Out = Flat<size_t>;

template <class... Handles>
__device__ void measure(Out out) {
  const size_t measures[] = {sizeof(Handles)..., alignof(Handles)...};
  for (size_t i = 0; i < out.len(); i++) out[i] = measures[i];
}

extern "C" __global__ void measure_handles(Out out) {
  measure<Flat<const int>, Flat<int>, Pitched<const int>, Pitched<int>, Ragged<const int>,
          Ragged<int>, Arena<int>, Appender<int>, Pusher<int>, Popper<int>, Stacks<int>>(out);
}

// Narrow members lie between the handles, so that a wrong size or alignment would shift the rest.
struct Everything {
  char tag;
  Flat<const int> flat;
  short number;
  Pitched<int> pitched;
  Ragged<const int> ragged;
  Pusher<int> growable;
  Arena<int> arena;
  Appender<int> appended;
  bool flag;
};

extern "C" __global__ void describe(Everything all, Out out) {
  const auto& [tag, flat, number, pitched, ragged, growable, arena, appended, flag] = all;
  size_t* next = out.begin();
  const auto put = [&](auto... facts) { ((*next++ = size_t(facts)), ...); };
  put(tag, number, flag);
  put(flat.first(), flat.len(), flat.begin(), flat[11]);
  put(pitched.first(), pitched.rows(), pitched.width(), pitched.len(21), pitched.elements());
  put(pitched.pitch_bytes(), pitched.table(), &pitched[20][0], pitched[21][2]);
  put(ragged.first(), ragged.rows(), ragged.len(32), ragged.elements(), ragged.table());
  put(ragged[32][1], ragged.table()[0][0]);
  put(growable.rows(), growable.capacity(1), arena.capacity(), appended.rows());
}

// Each visit adds to the element, so one that comes twice or never shows.
template <class Array>
__device__ void stamp(Array data) {
  data.for_each([](size_t row, size_t position, size_t& element) {
    atomic_add(element, (row << 32) + position + 1);
  });
}

extern "C" __global__ void stamp_ragged(Ragged<size_t> data) { stamp(data); }
extern "C" __global__ void stamp_pitched(Pitched<size_t> data) { stamp(data); }
extern "C" __global__ void stamp_flat(Flat<size_t> data) { stamp(data); }

extern "C" __global__ void copy_three_ways(Ragged<const int> from, Ragged<int> to) {
  for (auto i : grid_stride(from.rows())) {
    int* next = to[i].begin();
    for (const int element : from[i]) *next++ = element;
    for (size_t j = 0; j < from.len(i); j++) to[i][j] += from[i][j] + from.table()[i][j];
  }
}

struct Twelve {
  unsigned words[3];
};

#define READ_CELLS(bytes, T)                                                           \
  extern "C" __global__ void read_cells_##bytes(Pitched<const T> from, Flat<T> to) {   \
    for (auto i : grid_stride(from.rows())) {                                          \
      for (size_t j = 0; j < from.width(); j++) to[i * from.width() + j] = from[i][j]; \
    }                                                                                  \
  }
READ_CELLS(1, char)
READ_CELLS(2, short)
READ_CELLS(4, int)
READ_CELLS(8, double)
READ_CELLS(12, Twelve)

extern "C" __global__ void count(Flat<float> a, Flat<double> b, Flat<int> c, Flat<long long> d) {
  atomic_add(a[0], 1);
  atomic_add(b[0], 0.5);
  atomic_add(c[0], -1);
  atomic_add(d[0], -(1ll << 32));
}
