// Copying, filling and padding rows of any plain data.
//
// An element is `words` values of ELEMENT, the widest unsigned type that divides it.
#include "common/locate.cuh"

using namespace serrate;
using Word = ELEMENT;

namespace serrate {

constexpr u32 WORDS_PER_PIECE = sizeof(u128) / sizeof(Word);
using Piece = Array<Word, WORDS_PER_PIECE>;

// One element over and over, in pieces of sixteen bytes.
struct Pattern {
  u128 piece;          // the only piece, if the element divides it
  const u128* pieces;  // or else `period` of them
  u64 period;

  INLINE Piece operator[](u64 i) const {
    u128 chosen = piece;
    if (pieces) chosen = pieces[i % period];
    return bit_cast<Piece>(chosen);
  }

  INLINE Word word(u64 i) const { return pieces ? ((const Word*)pieces)[i] : (*this)[0][0]; }
};

// One word's place.
struct WordCell : Cell {
  u64 word;  // within its element
};

// Calls `store(cell, load(cell))` for each word of this block's tile, with several loads in flight.
template <class Load, class Store>
INLINE void move_words(const Shape& shape, u64 words, Load load, Store store) {
  constexpr u32 BATCH = 8;
  __shared__ Staged<u32> row_of;
  const Tile tile(shape, blockIdx.x);
  const Cells cells(tile, row_of);

  if (words > 1) {
    for (u64 i = threadIdx.x; i < tile.size * words; i += THREADS) {
      const Cell cell = cells[i / words];
      const u64 word = i % words;
      const WordCell place = {{cell.row, cell.row_begin * words, cell.position * words + word},
                              word};
      store(place, load(place));
    }
    return;
  }
#pragma unroll 1
  for (u32 first = threadIdx.x; first < tile.size; first += BATCH * THREADS) {
    Array<Word, BATCH> values;
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      values[k] = load({cells[lesser(first + k * THREADS, tile.size - 1)], 0});
    }
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      if (first + k * THREADS < tile.size) store({cells[first + k * THREADS], 0}, values[k]);
    }
  }
}

}  // namespace serrate

KERNEL(copy, THREADS)(Shape shape, Rows<const Word> from, Rows<Word> to, u64 words) {
  move_words(
      shape, words, [&](WordCell cell) { return *from.at(cell); },
      [&](WordCell cell, Word value) { *to.at(cell) = value; });
}

KERNEL(fill, THREADS)(Shape shape, Pattern pattern, Rows<Word> to, u64 words) {
  move_words(
      shape, words, [&](WordCell cell) { return pattern.word(cell.word); },
      [&](WordCell cell, Word value) { *to.at(cell) = value; });
}

// Writes the uniform shape `pieces`: each row's own words, and then the pattern.
KERNEL(pad, THREADS)
(Shape shape, Rows<const Word> from, Pattern pattern, Shape pieces, Rows<u128> to, u64 words) {
  const Tile tile(pieces, blockIdx.x);
#pragma unroll 2
  for (u32 slot = threadIdx.x; slot < tile.size; slot += THREADS) {
    const u64 row = tile.first_row + tile.uniform.holding(slot);
    const u64 column = tile.begin + slot - row * pieces.width;
    const u64 first = column * WORDS_PER_PIECE, length = shape.length_of(row) * words;
    const Word* source = from.row(row, shape.begin_of(row) * words) + first;
    Piece piece = pattern[column];
#pragma unroll
    for (u32 k = 0; k < WORDS_PER_PIECE; k++) {
      if (first + k < length) piece[k] = source[k];
    }
    *to.at({row, row * pieces.width, column}) = bit_cast<u128>(piece);
  }
}
