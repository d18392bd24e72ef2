#include <serrate.cuh>

using namespace serrate;

// Uses all three of its arguments, so that the compiler can leave out none of the loop's work.
extern "C" __global__ void shift(Ragged<float> data) {
  data.for_each(
      [](size_t row, size_t position, float& element) { element += unsigned(row + position) % 4; });
}

// The count varies as far as the compiler knows, as it would in real use.
extern "C" __global__ void from_arena(Arena<float> arena, Flat<const unsigned> counts,
                                      Flat<float*> blocks) {
  for (auto i : grid_stride(blocks.len())) blocks[i] = arena.allocate(counts[i], i);
}

extern "C" __global__ void from_heap(Flat<const unsigned> counts, Flat<float*> blocks) {
  for (auto i : grid_stride(blocks.len())) blocks[i] = (float*)malloc(counts[i] * sizeof(float));
}

extern "C" __global__ void back_to_heap(Flat<float*> blocks) {
  for (auto i : grid_stride(blocks.len())) free(blocks[i]);
}

// Its twin is in custom.rs.
__device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x7FEB352D;
  x = (x ^ x >> 15) * 0x846CA68B;
  return x ^ x >> 16;
}

extern "C" __global__ void push_at_random(Pusher<unsigned> rows, size_t pushes) {
  for (auto i : grid_stride(pushes)) rows.push(scramble(i) & (rows.rows() - 1), i);
}
