// Copying chosen rows of a matrix. The twin of src/ops/vectors/gather.rs.
#include "../common/positions.cuh"
#include "matrix.cuh"

using namespace serrate;
using Word = ELEMENT;

struct Gathering {
  Matrix<const Word> from;
  Listed members;    // the checked number of each row to take. If none, each entry takes its run's.
  Matrix<Word> to;   // a row for each entry
  u64 words;         // in a row
  u64 padded_words;  // Memory must read a sector that is only partly written, so zeros complete it.
  u32 lanes, panels;  // threads across a block, which is a power of two, and blocks across a row
};

KERNEL(gather_rows, THREADS, 8)(Shape entries, Gathering job) {
  __shared__ const Word* sources[GATHERED_ROWS * THREADS];
  const u32 down = THREADS / job.lanes;
  const u64 first = u64(blockIdx.x / job.panels) * (GATHERED_ROWS * down);
  const u32 count = lesser<u64>(entries.elements - first, GATHERED_ROWS * down);
  const Tile tile(entries, first / TILE);
  if (first % TILE == 0) tile.prefetch_plan();
#pragma unroll 2
  for (u32 i = threadIdx.x; i < count; i += THREADS) {
    const u32 slot = first % TILE + i;
    sources[i] = job.from.row(job.members ? job.members.from(tile, slot)[0]
                                          : tile.first_row + tile.search(slot));
  }
  __syncthreads();

  const u64 word = u64(blockIdx.x % job.panels) * job.lanes + threadIdx.x % job.lanes;
  const u32 top = threadIdx.x / job.lanes;
  if (word >= job.padded_words) return;
  constexpr u32 DEPTH = sizeof(Word) <= 8 ? GATHERED_ROWS : GATHERED_ROWS / 2;
#pragma unroll 1
  for (u32 row = top; row < count; row += DEPTH * down) {
    Array<Word, DEPTH> values = {};
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      const u32 i = row + k * down;
      if (i < count && word < job.words) values[k] = read_only(sources[i] + word);
    }
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      const u32 i = row + k * down;
      if (i < count) write_once(job.to.row(first + i) + word, values[k]);
    }
  }
}
