// Keeping the elements that a mask marks, once mask.cu has counted them.
#include "../common/words.cuh"
#include "compact.cuh"

using namespace serrate;
using Word = ELEMENT;

// A full tile whose result starts in the middle of a cache line gives a thread CHUNK + 1 values,
// which is two of these batches.
constexpr u32 BATCH = CHUNK / 2 + 1;

KERNEL(keep_values, THREADS, resident_blocks<Word>)
(Compaction compaction, Word* out, Rows<const Word> from, u64 words) {
  const bool simple = words == 1 && from.gapless();
  compact(compaction, simple ? from.base : nullptr,
          [&](const Tile& tile, const u16* slots, u32 count, u64 first) {
            Word* to = out + first * words;
            if (!simple) {
#pragma unroll 1
              for (u64 i = threadIdx.x; i < count * words; i += THREADS) {
                to[i] = first_word(from, tile.cell(slots[i / words]), words)[i % words];
              }
              return;
            }

            // `i` starts below zero, wrapping, so that each warp writes whole lines.
            const Word* source = from.base + tile.begin;
#pragma unroll 1
            for (u32 i = threadIdx.x - u32(first) % WARP; i32(i) < i32(count);
                 i += BATCH * THREADS) {
              Array<Word, BATCH> values;
#pragma unroll
              for (u32 k = 0; k < BATCH; k++) {
                if (i + k * THREADS < count) values[k] = read_once(source + slots[i + k * THREADS]);
              }
              Word* target = to + i32(i);
#pragma unroll
              for (u32 k = 0; k < BATCH; k++) {
                if (i + k * THREADS < count) write_once(target + k * THREADS, values[k]);
              }
            }
          });
}
