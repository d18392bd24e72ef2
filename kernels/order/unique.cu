// The different values of sorted rows. The twin of src/ops/order/cuda/heads.rs.
#include "../common/locate.cuh"
#include "../common/search.cuh"
#include "keys.cuh"

using namespace serrate;
using T = ELEMENT;

namespace serrate {

// A tile's heads: the slots that start a run of equal values in sorted rows. The whole block must
// construct it.
class Heads {
 public:
  INLINE Heads(const Tile& tile, const Cells& cells, const Rows<const T>& sorted,
               const Codec<T>& codec) {
#pragma unroll 1
    for (u32 slot = threadIdx.x; slot < TILE; slot += THREADS) {
      bool head = false;
      if (slot < tile.size) {
        const Cell cell = cells[slot];
        const T* value = sorted.at(cell);
        head = cell.position == 0 || codec.rank(value[-1]) != codec.rank(*value);
      }
      const u32 bits = __ballot_sync(ALL_LANES, head);
      if (lane_id() == 0) word(slot / WARP).bits = bits;
    }
    __syncthreads();
    const bool has_word = threadIdx.x < WORDS;
    const auto counted = block_scan<Add<u32>>(has_word ? __popc(word(threadIdx.x).bits) : 0);
    if (has_word) word(threadIdx.x).before = counted.before;
    count = counted.total;
    __syncthreads();
  }

  INLINE bool has(u32 slot) const { return word(slot / WARP).bits >> slot % WARP & 1; }

  INLINE u32 before(u32 slot) const {
    const Word own = word(slot / WARP);
    return own.before + __popc(own.bits & ((1u << slot % WARP) - 1));
  }

  u32 count;

 private:
  static constexpr u32 WORDS = TILE / WARP;
  struct Word {
    u32 bits, before;
  };

  static INLINE Word& word(u32 index) {
    __shared__ Word words[WORDS];
    return words[index];
  }
};

// How many of `left` sorted values equal the first. Most runs are short, so it gallops.
INLINE u64 count_repeats(const T* values, u64 left, const Codec<T>& codec) {
  const auto rank = codec.rank(*values);
  const auto repeats = [&](u64 i) { return codec.rank(values[i]) == rank; };
  u64 reach = 1;
#pragma unroll 1
  while (reach < left && repeats(reach)) reach *= 2;
  return partition_point(reach / 2 + 1, lesser(reach, left), repeats);
}

}  // namespace serrate

// Launched twice. Given `in_tiles`, it counts each tile's heads. Given their scan as
// `before_tiles`, it writes each head, how often it repeats, and the offset of any row that it
// starts.
KERNEL(find_heads, THREADS)
(Shape shape, Rows<const T> sorted, Codec<T> codec, u32* in_tiles, const u64* before_tiles,
 T* values, u64* counts, u64* bounds) {
  __shared__ Staged<u32> row_of;
  const Tile tile(shape, blockIdx.x);
  const Cells cells(tile, row_of);
  const Heads heads(tile, cells, sorted, codec);
  if (in_tiles) {
    if (threadIdx.x == 0) in_tiles[tile.index] = heads.count;
    return;
  }
#pragma unroll 1
  for (u32 slot = threadIdx.x; slot < tile.size; slot += THREADS) {
    if (!heads.has(slot)) continue;
    const Cell cell = cells[slot];
    const u64 number = before_tiles[tile.index] + heads.before(slot);
    values[number] = *sorted.at(cell);
    counts[number] =
        count_repeats(sorted.at(cell), shape.length_of(cell.row) - cell.position, codec);
    if (cell.position == 0) bounds[cell.row] = number;
  }
}

// An empty row starts where the next row with elements does, and the last bound is the count of
// `heads`.
KERNEL(bound_empty_rows, THREADS)(Shape shape, u64 heads, u64* bounds) {
#pragma unroll 1
  for (u64 row = thread_in_grid(); row <= shape.rows; row += threads_in_grid()) {
    const u64 begin = shape.begin_of(row);
    if (begin == shape.elements) {
      bounds[row] = heads;
    } else if (shape.length_of(row) == 0) {
      bounds[row] = bounds[Tile(shape, begin / TILE).cell(begin % TILE).row];
    }
  }
}
