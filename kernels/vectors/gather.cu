// Copying chosen rows of a matrix. The twin of src/ops/vectors/gather.rs.
//
// ELEMENT is the widest word that the rows can be read in. The result is written in whole packs.
#include "../common/positions.cuh"
#include "matrix.cuh"

using namespace serrate;
using Word = ELEMENT;

struct Gathering {
  Matrix<const Word> from;
  Listed members;   // the checked number of each row to take. If none, each entry takes its run's.
  Matrix<Word> to;  // a row for each entry
  u64 words;        // in a row
  // Written to each row. Writing part of a sector costs a read, so zeros complete the last.
  u64 packs;
  u32 lanes, panels;  // threads across a block, which is a power of two, and blocks across a row
};

KERNEL(gather_rows, THREADS, 6)(Shape entries, Gathering job) {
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

  // The rows in flight: as many as fill sixteen registers, with one for each narrow word.
  constexpr u32 P = PACKED<Word>, DEPTH = P <= 4 ? 4 : 16 / P;
  const u64 pack = u64(blockIdx.x % job.panels) * job.lanes + threadIdx.x % job.lanes;
  if (pack >= job.packs) return;
  const i32 words = lesser<i64>(job.words - pack * P, P);
#pragma unroll 1
  for (u32 row = threadIdx.x / job.lanes; row < count; row += DEPTH * down) {
    const auto packs = make_pack<DEPTH>([&](u32 k) {
      const u32 i = row + k * down;
      return read_singly<P>(sources[lesser(i, count - 1)] + pack * P, words, Word{});
    });
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      const u32 i = row + k * down;
      if (i < count) write_once((Pack<Word, P>*)job.to.row(first + i) + pack, packs[k]);
    }
  }
}
