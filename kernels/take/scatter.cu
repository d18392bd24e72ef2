// Writing elements of a vector at given indices.
#include "../common/positions.cuh"
#include "../common/words.cuh"

using namespace serrate;
using Word = ELEMENT;

namespace serrate {

// Entries `first..first + count` of an array of indices. Its twin is in src/ops/take/cuda.rs.
struct Batch {
  Shape shape;
  Listed listed;
  u64 first, count;

  INLINE Cell cell(u64 i) const { return Tile(shape, (first + i) / TILE).cell((first + i) % TILE); }

  INLINE u64 operator[](u64 i) const { return listed[cell(i)]; }
};

INLINE void copy_element(const Word* from, Word* to, u64 words) {
#pragma unroll 1
  for (u64 word = 0; word < words; word++) to[word] = from[word];
}

}  // namespace serrate

// Entries with the same index write the same bits, so they need no order.
KERNEL(scatter_repeated, THREADS)(Batch batch, const Word* value, Word* to, u64 words) {
  for (u64 i = thread_in_grid(); i < batch.count; i += threads_in_grid()) {
    copy_element(value, to + batch[i] * words, words);
  }
}

// Leaves in a hash table, for each index, one more than the last entry that names it. The table
// starts as `2^bits` zeros, which is more than there are entries.
KERNEL(scatter_claims, THREADS)(Batch batch, u32* claims, u32 bits) {
  if (thread_in_grid() >= batch.count) return;
  // Later entries go first, so that most losers find that out without an atomic.
  const u32 claim = batch.count - thread_in_grid();
  const u64 index = batch[claim - 1];
  for (u32 at = index * 0x9E3779B97F4A7C15 >> (64 - bits);; at = (at + 1) % (1u << bits)) {
    u32 holder = __ldcg(claims + at);
    if (!holder) holder = atomicCAS(claims + at, 0, claim);
    if (!holder) return;
    if (batch[holder - 1] != index) continue;
    if (holder < claim) atomicMax(claims + at, claim);
    return;
  }
}

// Has a thread for each place in the table.
KERNEL(scatter_claimed, THREADS)
(Batch batch, const u32* claims, Rows<const Word> from, Word* to, u64 words) {
  const u32 claim = claims[thread_in_grid()];
  if (!claim) return;
  const Cell cell = batch.cell(claim - 1);
  copy_element(first_word(from, cell, words), to + batch.listed[cell] * words, words);
}
