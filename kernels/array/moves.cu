// Copying, filling and padding rows of any plain data.
#include "../common/pack.cuh"
#include "../common/words.cuh"

using namespace serrate;
using Word = ELEMENT;

namespace serrate {

// The packs that a thread has in flight when it pads.
constexpr u32 PAD_BATCH = PACKED<Word> <= 4 ? 4 : 16 / PACKED<Word>;

// The blocks that a multiprocessor holds, if the loads in flight are to stay in registers.
constexpr u32 COPY_BLOCKS = sizeof(Word) <= 4 ? 5 : 32 / sizeof(Word);
constexpr u32 PAD_BLOCKS = 5;

// One element over and over, in packs of sixteen bytes.
struct Pattern {
  u128 pack;          // the only pack, if the element is one word
  const u128* packs;  // or else `period` of them
  u64 period;
};

// Whether `with_striped` can reach a tile.
template <class T>
INLINE bool can_be_striped(const Tile& tile, const Rows<T>& rows, u64 words) {
  return words == 1 && tile.size == TILE && (tile.shape.ragged || rows.access != Access::BY_ROW);
}

// Calls `use(address)`, where `address(k)` is that of `striped_slot(k)` and does not branch. The
// whole block calls it together.
template <class T, class Use>
INLINE void with_striped(const Tile& tile, const Rows<T>& rows, Use use) {
  if (rows.gapless()) {
    T* first = rows.base + tile.begin + threadIdx.x;
    use([&](u32 k) { return first + k * THREADS; });
  } else if (tile.shape.ragged) {
    Scattered(tile, rows, staging<u32>()).simplified(use);
  } else {
    const Strided address(tile.shape, tile.index, rows);
    use([&](u32 k) { return address(striped_slot(k)); });
  }
}

// Writes a tile of the uniform shape `packs`: each row's own words, and then `filler(column)`.
template <u32 BATCH, class Filler>
INLINE void pad_tile(const Tile& tile, const Shape& shape, const Rows<const Word>& from,
                     const Rows<u128>& to, u64 words, Filler filler) {
  // A slot past the end repeats the last, which spares the loads a branch.
  const auto cell_of = [&](u32 slot) {
    slot = lesser(slot, tile.size - 1);
    const u64 row = tile.first_row + tile.uniform.holding(slot), begin = row * tile.shape.width;
    return Cell{row, begin, tile.begin + slot - begin};
  };
#pragma unroll 1
  for (u32 first = threadIdx.x; first < tile.size; first += BATCH * THREADS) {
    Array<u64, BATCH> begins, ends;
    const auto find_rows = [&](auto begin_of) {
#pragma unroll
      for (u32 k = 0; k < BATCH; k++) {
        const u64 row = cell_of(first + k * THREADS).row;
        begins[k] = begin_of(row), ends[k] = begin_of(row + 1);
      }
    };
    shape.ragged ? find_rows([&](u64 row) { return __ldg(shape.offsets + row); })
                 : find_rows([&](u64 row) { return row * shape.width; });

    Array<Array<Word, PACKED<Word>>, BATCH> packs;
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      const Cell cell = cell_of(first + k * THREADS);
      const u64 skipped = cell.position * PACKED<Word>;
      const i64 left = (ends[k] - begins[k]) * words - skipped;
      const u32 own = greater<i64>(lesser<i64>(left, PACKED<Word>), 0);
      const Word* source = from.row(cell.row, begins[k] * words) + skipped;
      packs[k] = bit_cast<Array<Word, PACKED<Word>>>(filler(cell.position));
#pragma unroll
      for (u32 word = 0; word < PACKED<Word>; word++) {
        if (word < own) packs[k][word] = source[word];
      }
    }

    const Strided target(tile.shape, tile.index, to);
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      const u32 slot = first + k * THREADS;
      if (slot < tile.size) write_once(target(slot), bit_cast<u128>(packs[k]));
    }
  }
}

}  // namespace serrate

// If either array is ragged, `shape` is.
KERNEL(copy, THREADS, COPY_BLOCKS)
(Shape shape, Rows<const Word> from, Rows<Word> to, u64 words) {
  const Tile tile(shape, blockIdx.x);
  if (!can_be_striped(tile, from, words) || !can_be_striped(tile, to, words)) {
    return move_tile(tile, to, words, [&](Cell cell) { return first_word(from, cell, words); });
  }
  Chunk<Word> values;
  with_striped(tile, from, [&](auto address) { values = read_striped<Word, false>(address); });
  if (!to.gapless()) __syncthreads();  // the row index may be made again
  with_striped(tile, to, [&](auto address) {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) *address(k) = values[k];
  });
}

KERNEL(fill, THREADS, 8)(Shape shape, Pattern pattern, Rows<Word> to, u64 words) {
  const Tile tile(shape, blockIdx.x);
  const Word value = bit_cast<Array<Word, PACKED<Word>>>(pattern.pack)[0];
  if (can_be_striped(tile, to, words)) {
    return with_striped(tile, to, [&](auto address) {
#pragma unroll 4
      for (u32 k = 0; k < CHUNK; k++) *address(k) = value;
    });
  }
#pragma unroll 1
  for (u64 i = threadIdx.x; i < tile.size * words; i += THREADS) {
    const u64 word = i % words;
    first_word(to, tile.cell(i / words), words)[word] =
        words > 1 ? ((const Word*)pattern.packs)[word] : value;
  }
}

// `to` has the uniform shape `packs`, and gaps that fit `gap_bytes`.
KERNEL(pad, THREADS, PAD_BLOCKS)
(Shape shape, Rows<const Word> from, Pattern pattern, Shape packs, Rows<u128> to, u64 words) {
  const Tile tile(packs, blockIdx.x);
  if (words == 1) {
    pad_tile<PAD_BATCH>(tile, shape, from, to, 1, [&](u64) { return pattern.pack; });
  } else {
    pad_tile<1>(tile, shape, from, to, words,
                [&](u64 column) { return pattern.packs[column % pattern.period]; });
  }
}
