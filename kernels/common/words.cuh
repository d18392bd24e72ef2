// Moving plain data. An element is `words` values of the widest unsigned type that divides it.
#pragma once
#include "load.cuh"

namespace serrate {

template <class Word>
INLINE Word* first_word(const Rows<Word>& rows, Cell cell, u64 words) {
  return rows.row(cell.row, cell.row_begin * words) + cell.position * words;
}

// Fills a tile of `to`, several loads at a time. `source(cell)` gives the first word of a cell's
// value, or null to leave the cell alone.
template <class Word, class Source>
INLINE void move_tile(const Tile& tile, const Rows<Word>& to, u64 words, Source source) {
  constexpr u32 BATCH = 4;
  struct Move {
    const Word* from;
    Word* to;
  };
  const Cells cells(tile, staging<u32>());
  const u64 count = tile.size * words;
#pragma unroll 1
  for (u64 first = threadIdx.x; first < count; first += BATCH * THREADS) {
    // Finding a move takes much code, so this loop stays rolled. Shifting the queue along, rather
    // than indexing it, keeps it in registers.
    Array<Move, BATCH> queue = {};
#pragma unroll 1
    for (u64 i = first; i < lesser<u64>(first + BATCH * THREADS, count); i += THREADS) {
      const u32 slot = words > 1 ? i / words : i;
      const u64 word = i - slot * words;
      const Cell cell = cells[slot];
      const Word* from = source(cell);
      if (!from) continue;
#pragma unroll
      for (u32 k = BATCH - 1; k > 0; k--) queue[k] = queue[k - 1];
      queue[0] = {from + word, first_word(to, cell, words) + word};
    }

    Array<Word, BATCH> values;
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      if (queue[k].to) values[k] = *queue[k].from;
    }
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      if (queue[k].to) *queue[k].to = values[k];
    }
  }
}

// Prefetches the rows of a gapless array that have the same numbers as those that end in the tile.
// It does nothing if any row of the array is longer than a tile.
template <class Word>
INLINE void prefetch_same_rows(const Tile& tile, const Shape& shape, const Word* values) {
  if (shape.longest > TILE || tile.rows == 0) return;
  const u64 element = shape.begin_of(tile.first_row) + threadIdx.x * (128 / sizeof(Word));
  if (element < shape.begin_of(tile.first_row + tile.rows)) prefetch(values + element);
  if (shape.ragged && threadIdx.x * 16 < tile.rows)
    prefetch(shape.offsets + tile.first_row + threadIdx.x * 16);
}

}  // namespace serrate
