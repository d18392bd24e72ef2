// Reading elements at given positions.
//
// `first_bad` gets the first entry that is out of range.
#include "../common/first_bad.cuh"
#include "../common/number.cuh"
#include "../common/pack.cuh"
#include "../common/positions.cuh"
#include "../common/words.cuh"

using namespace serrate;
using Word = ELEMENT;

// The twin of `Scope` in src/ops/take/mod.rs.
enum class Scope : u64 { OWN_ROW, OWN_ROW_OR_NONE, ONLY_ROW };

// `listed` and `to` have `shape`, and `from` has `source`.
KERNEL(take, THREADS, 4)
(Shape shape, Listed listed, Scope scope, Shape source, Rows<const Word> from, Rows<Word> to,
 u64 words, FirstBad first_bad) {
  const Tile tile(shape, blockIdx.x);
  listed.prefetch(tile);
  move_tile(tile, to, words, [&](Cell cell) -> const Word* {
    const u64 row = scope == Scope::ONLY_ROW ? 0 : cell.row, position = listed[cell];
    if (position < source.length_of(row)) {
      return first_word(from, {row, source.begin_of(row), position}, words);
    }
    const bool excused = scope == Scope::OWN_ROW_OR_NONE && position == NO_POSITION;
    if (!excused) first_bad.report(cell.row_begin + cell.position);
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

// The rest are for elements of one word, in arrays with no gaps.
constexpr u32 DEPTH = 4;

// Fills a tile of `to`, several loads at a time. `sources(elements, rows)` gives where each of some
// elements comes from, or null to leave it alone. Only if `by_row` are their rows found.
template <class Sources>
INLINE void fill_tile(const Tile& tile, bool by_row, Word* to, Sources sources) {
  const bool indexed = by_row && tile.shape.ragged && tile.rows > 0;
  if (indexed) index_rows(tile, staging<u32>());
#pragma unroll 1
  for (u32 first = threadIdx.x; first < tile.size; first += DEPTH * THREADS) {
    // Past the tile's end, a thread repeats its first.
    const auto slots = make_pack<DEPTH>(
        [&](u32 k) { return first + k * THREADS < tile.size ? first + k * THREADS : first; });
    const auto rows = make_pack<DEPTH>([&](u32 k) {
      return tile.first_row + (indexed ? staging<u32>()[slots[k]] : tile.uniform.holding(slots[k]));
    });
    const auto from = sources(make_pack<DEPTH>([&](u32 k) { return tile.begin + slots[k]; }), rows);
    Array<Word, DEPTH> values;
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      if (from[k]) values[k] = read_only(from[k]);
    }
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      if (from[k]) write_once(to + tile.begin + slots[k], values[k]);
    }
  }
}

// Where each of some rows begins, or with `next` set where it ends.
INLINE Pack<u64, DEPTH> bounds(const Shape& shape, const Pack<u64, DEPTH>& rows, bool next) {
  if (shape.ragged)
    return make_pack<DEPTH>([&](u32 k) { return __ldg(shape.offsets + rows[k] + next); });
  return make_pack<DEPTH>([&](u32 k) { return (rows[k] + next) * shape.width; });
}

// Threads copy whole rows only if a tile's rows times the longest come to at most so many steps.
constexpr u32 MOST_STEPS = 4 * TILE, LONGEST_COPIED = MOST_STEPS / THREADS;

// Whether rows are so short that finding each element's would take longer than moving it.
INLINE bool has_short_rows(const Tile& tile) {
  return sizeof(Word) < sizeof(u32) && tile.shape.ragged && tile.size == TILE &&
         tile.rows > THREADS && tile.shape.longest <= MOST_STEPS / tile.rows;
}

// Copies `count` elements that lie STEP apart.
template <i32 STEP>
INLINE void copy_row(const Word* from, u32 count, Word* to) {
  constexpr i32 BATCH = 8;
#pragma unroll 1
  for (i32 left = count; left > 0; left -= BATCH, from += BATCH * STEP, to += BATCH) {
    Array<Wider<Word, u32>, BATCH> values;
#pragma unroll
    for (i32 k = 0; k < BATCH; k++) {
      if (k < left) values[k] = read_only(from + k * STEP);
    }
#pragma unroll
    for (i32 k = 0; k < BATCH; k++) {
      if (k < left) to[k] = values[k];
    }
  }
}

// Fills a tile that `has_short_rows` through shared memory, with a thread for each row. `to` is a
// new array. `fill(row, elements, to)` writes a whole row, so there is a margin on each side of the
// tile.
template <class Fill>
INLINE void fill_by_rows(const Tile& tile, Word* to, Fill fill) {
  static_assert(sizeof(Staged<u32>) >= (TILE + 2 * LONGEST_COPIED) * sizeof(u32));
  Word* const staged = (Word*)&staging<u32>() + LONGEST_COPIED;
  tile.prefetch_plan();
#pragma unroll 1
  for (u32 row = threadIdx.x; row <= tile.rows; row += THREADS) {
    Span elements;
    if (row == 0 || row == tile.rows) {
      elements = tile.first_span(row > 0);
    } else {
      const auto [begin, end] = tile.slots_of(row);
      elements = {tile.begin + begin, end - begin};
    }
    if (elements.length)
      fill(tile.first_row + row, elements, staged + i32(elements.begin - tile.begin));
  }
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < CHUNK / PACKED<Word>; k++) {
    write_once((uint4*)(to + tile.begin) + striped_slot(k), ((uint4*)staged)[striped_slot(k)]);
  }
}

constexpr u32 BLOCKS = sizeof(Word) <= 4 ? 5 : 4;

KERNEL(take_gapless, THREADS, 4)
(Shape shape, Listed listed, Scope scope, Shape source, const Word* from, Word* to,
 FirstBad first_bad) {
  const Tile tile(shape, blockIdx.x);
  const bool by_row = scope != Scope::ONLY_ROW;
  // A gather of wider words has enough loads in flight, and prefetching slows it by up to 10%.
  if (by_row || sizeof(Word) < sizeof(u32)) listed.prefetch(tile);
  if (by_row && source.elements <= 2 * shape.elements) prefetch_same_rows(tile, source, from);
  fill_tile(tile, by_row, to, [&](const auto& elements, const auto& rows) {
    Pack<u64, DEPTH> positions, begins = {},
                                ends = make_pack<DEPTH>([&](u32) { return source.elements; });
    Integers{listed.index_type, listed.rows.base}.specialized([&](Integers all) {
      positions = make_pack<DEPTH>([&](u32 k) { return all[elements[k]]; });
    });
    if (by_row) begins = bounds(source, rows, false), ends = bounds(source, rows, true);
    return make_pack<DEPTH>([&](u32 k) -> const Word* {
      if (LIKELY(positions[k] < ends[k] - begins[k])) return from + begins[k] + positions[k];
      if (scope != Scope::OWN_ROW_OR_NONE || positions[k] != NO_POSITION)
        first_bad.report(elements[k]);
      return nullptr;
    });
  });
}

KERNEL(reverse_gapless, THREADS, BLOCKS)(Shape shape, const Word* from, Word* to) {
  const Tile tile(shape, blockIdx.x);
  prefetch_same_rows(tile, shape, from);
  if (has_short_rows(tile)) {
    return fill_by_rows(tile, to, [&](u64, Span row, Word* to) {
      copy_row<-1>(from + (row.begin + row.length - 1), row.length, to);
    });
  }
  fill_tile(tile, true, to, [&](const auto& elements, const auto& rows) {
    const auto begins = bounds(shape, rows, false), ends = bounds(shape, rows, true);
    return make_pack<DEPTH>([&](u32 k) { return from + (begins[k] + ends[k] - 1 - elements[k]); });
  });
}

// Each row of `shape` is that of the first array, and then that of the second.
KERNEL(join_gapless, THREADS, BLOCKS)
(Shape shape, Shape first_shape, const Word* first, Shape second_shape, const Word* second,
 Word* to) {
  const Tile tile(shape, blockIdx.x);
  prefetch_same_rows(tile, first_shape, first), prefetch_same_rows(tile, second_shape, second);
  if (has_short_rows(tile)) {
    return fill_by_rows(tile, to, [&](u64 row, Span joined, Word* to) {
      const u64 begin = first_shape.begin_of(row);
      const u32 length = first_shape.length_of(row);
      copy_row<1>(first + begin, length, to);
      copy_row<1>(second + (joined.begin - begin), joined.length - length, to + length);
    });
  }
  fill_tile(tile, true, to, [&](const auto& elements, const auto& rows) {
    const auto first_ends = bounds(first_shape, rows, true),
               second_begins = bounds(second_shape, rows, false);
    return make_pack<DEPTH>([&](u32 k) {
      const u64 in_first = elements[k] - second_begins[k];
      return in_first < first_ends[k] ? first + in_first : second + (elements[k] - first_ends[k]);
    });
  });
}
