// Reading elements at given positions.
//
// `not_first` starts as zero, and gets the complement of the first entry that is out of range.
#include "common/number.cuh"
#include "common/positions.cuh"
#include "common/words.cuh"

using namespace serrate;
using Word = ELEMENT;

// The twin of `Scope` in src/ops/take/mod.rs.
enum class Scope : u64 { OWN_ROW, OWN_ROW_OR_NONE, ONLY_ROW };

// `listed` and `to` have `shape`, and `from` has `source`.
KERNEL(take, THREADS, 4)
(Shape shape, Listed listed, Scope scope, Shape source, Rows<const Word> from, Rows<Word> to,
 u64 words, u64* not_first) {
  const Tile tile(shape, blockIdx.x);
  listed.prefetch(tile);
  move_tile(tile, to, words, [&](Cell cell) -> const Word* {
    const u64 row = scope == Scope::ONLY_ROW ? 0 : cell.row, position = listed[cell];
    if (position < source.length_of(row)) {
      return first_word(from, {row, source.begin_of(row), position}, words);
    }
    const bool excused = scope == Scope::OWN_ROW_OR_NONE && position == NO_POSITION;
    if (!excused) atomicMax(not_first, ~(cell.row_begin + cell.position));
    return nullptr;
  });
}

// The rule's positions lie within the rows of `source`.
KERNEL(rearrange, THREADS, 4)
(Shape shape, Rule rule, Shape source, Rows<const Word> from, Rows<Word> to, u64 words) {
  move_tile(Tile(shape, blockIdx.x), to, words, [&](Cell cell) {
    return first_word(from, {cell.row, source.begin_of(cell.row), rule[cell]}, words);
  });
}
