// The steps around a sort that make argsort, sort by key and search. Each works on one element at a
// time.
#include "../common/locate.cuh"
#include "../common/search.cuh"
#include "keys.cuh"

using namespace serrate;
using T = ELEMENT;

namespace serrate {

// Calls `store(cell, load(cell))` for each element of a tile, with several loads in flight.
template <class Load, class Store>
INLINE void map_cells(const Tile& tile, Load load, Store store) {
  constexpr u32 BATCH = 4;
  __shared__ Staged<u32> row_of;
  const Cells cells(tile, row_of);
#pragma unroll 1
  for (u32 first = threadIdx.x; first < tile.size; first += BATCH * THREADS) {
    Array<decltype(load(cells[0])), BATCH> loaded;
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      const u32 slot = first + k * THREADS;
      loaded[k] = load(cells[slot < tile.size ? slot : first]);
    }
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      if (first + k * THREADS < tile.size) store(cells[first + k * THREADS], loaded[k]);
    }
  }
}

template <class U>
INLINE bool is_given(const Rows<U>& rows) {
  return rows.base || rows.table;
}

}  // namespace serrate

// Puts each key's bits from `shift` on above its position, as many as fit. If an `order` is given,
// the keys are taken in it. A tag is 4 or 8 bytes.
KERNEL(tag_keys, THREADS)
(Shape shape, Rows<const T> keys, Codec<T> codec, Rows<const u64> order, u32 shift,
 u32 position_bits, Rows<u64> tagged, u32 tag_bytes, u32 first_tile) {
  map_cells(
      Tile(shape, first_tile + blockIdx.x),
      [&](Cell cell) {
        if (is_given(order)) cell.position = *order.at(cell);
        return *keys.at(cell);
      },
      [&](Cell cell, T key) {
        const u64 tag = u64(codec.rank(key)) >> shift << position_bits | cell.position;
        if (sizeof(T) < sizeof(u32) && tag_bytes == sizeof(u32)) {
          *bit_cast<Rows<u32>>(tagged).at(cell) = tag;
        } else {
          *tagged.at(cell) = tag;
        }
      });
}

// Gathers from each row of `from` at the positions `order & mask`, or with no `from` writes those
// positions. An element is `words` of ELEMENT. `to` may be `order`, whose values have 4 or 8 bytes.
KERNEL(take_in_order, THREADS)
(Shape shape, Shape from_shape, Rows<const T> from, Shape order_shape, Rows<const u64> order,
 u64 order_bytes, u64 mask, u64 words, Rows<T> to) {
#pragma unroll 1
  for (u64 word = 0; word < words; word++) {
    map_cells(
        Tile(shape, blockIdx.x),
        [&](Cell cell) {
          const u64 begin = from_shape.begin_of(cell.row);
          const Cell listed = {cell.row, order_shape.begin_of(cell.row), cell.position};
          const bool is_short = order_bytes == sizeof(u32);
          const u64 position =
              mask & (is_short ? *bit_cast<Rows<const u32>>(order).at(listed) : *order.at(listed));
          return is_given(from) ? from.row(cell.row, begin * words)[position * words + word]
                                : T(position);
        },
        [&](Cell cell, T value) {
          to.row(cell.row, cell.row_begin * words)[cell.position * words + word] = value;
        });
    __syncthreads();
  }
}

KERNEL(search, THREADS)
(Shape shape, Rows<const T> needles, Shape sorted_shape, Rows<const T> sorted, Codec<T> codec,
 u64 after_equals, Rows<u64> places) {
  const Tile tile(shape, blockIdx.x);
#pragma unroll 1
  for (u32 slot = threadIdx.x; slot < tile.size; slot += THREADS) {
    const Cell cell = tile.cell(slot);
    const T* row = sorted.row(cell.row, sorted_shape.begin_of(cell.row));
    const auto needle = codec.rank(*needles.at(cell));
    *places.at(cell) = partition_point(0, sorted_shape.length_of(cell.row), [&](u64 i) {
      const auto key = codec.rank(row[i]);
      return after_equals ? key <= needle : key < needle;
    });
  }
}
