// The steps around a sort that make argsort, sort by key, unique and search. Each works on one
// element at a time.
#include "common/locate.cuh"
#include "order/keys.cuh"
#include "order/search.cuh"

using namespace serrate;
using T = ELEMENT;

namespace serrate {

// Calls `visit(cell)` for each element of this block's tile. For work that outweighs a search for
// the element's row.
template <class Visit>
INLINE void for_each_cell(const Shape& shape, Visit visit) {
  const Tile tile(shape, blockIdx.x);
#pragma unroll 1
  for (u32 slot = threadIdx.x; slot < tile.size; slot += THREADS) visit(tile.cell(slot));
}

// Calls `store(cell, load(cell))` for each element, with several loads in flight.
template <class Load, class Store>
INLINE void map_cells(const Shape& shape, Load load, Store store) {
  constexpr u32 BATCH = 4;
  __shared__ Staged<u32> row_of;
  const Tile tile(shape, blockIdx.x);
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

// Which elements of sorted rows differ from the one before them: a bit for each, and for each word
// of bits how many are set in earlier words.
struct Heads {
  const u32* bits;
  const u64* earlier;

  INLINE bool has(u64 element) const { return bits[element / WARP] >> element % WARP & 1; }

  INLINE u64 before(u64 element) const {
    const u32 below = (1u << element % WARP) - 1;
    return earlier[element / WARP] + (below ? __popc(bits[element / WARP] & below) : 0);
  }
};

}  // namespace serrate

// Puts each key's bits from `shift` on above its position, as many as fit. If an `order` is given,
// the keys are taken in it.
KERNEL(tag_keys, THREADS)
(Shape shape, Rows<const T> keys, Codec<T> codec, Rows<const u64> order, u32 shift,
 u32 position_bits, Rows<u64> tagged) {
  map_cells(
      shape,
      [&](Cell cell) {
        if (is_given(order)) cell.position = *order.at(cell);
        return *keys.at(cell);
      },
      [&](Cell cell, T key) {
        *tagged.at(cell) = u64(codec.rank(key)) >> shift << position_bits | cell.position;
      });
}

// Takes from each row of `from` at the positions that `mask` leaves of that row of `order`, or
// with no `from` gives those positions. An element is `words` of ELEMENT. `to` may be `order`.
KERNEL(take_in_order, THREADS)
(Shape shape, Shape from_shape, Rows<const T> from, Shape order_shape, Rows<const u64> order,
 u64 mask, u64 words, Rows<T> to) {
#pragma unroll 1
  for (u64 word = 0; word < words; word++) {
    map_cells(
        shape,
        [&](Cell cell) {
          const u64 begin = from_shape.begin_of(cell.row);
          const u64 position =
              order.row(cell.row, order_shape.begin_of(cell.row))[cell.position] & mask;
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
  for_each_cell(shape, [&](Cell cell) {
    const T* row = sorted.row(cell.row, sorted_shape.begin_of(cell.row));
    const auto needle = codec.rank(*needles.at(cell));
    *places.at(cell) = partition_point(0, sorted_shape.length_of(cell.row), [&](u64 i) {
      const auto key = codec.rank(row[i]);
      return after_equals ? key <= needle : key < needle;
    });
  });
}

// Writes the bits of `Heads`, and how many each word has.
KERNEL(mark_heads, THREADS)
(Shape shape, Rows<const T> sorted, Codec<T> codec, u32* bits, u32* counts) {
  __shared__ Staged<u32> row_of;
  const Tile tile(shape, blockIdx.x);
  const Cells cells(tile, row_of);
#pragma unroll 1
  for (u32 slot = threadIdx.x; slot - lane_id() < tile.size; slot += THREADS) {
    bool head = false;
    if (slot < tile.size) {
      const Cell cell = cells[slot];
      const T* value = sorted.at(cell);
      head = cell.position == 0 || codec.rank(value[-1]) != codec.rank(*value);
    }
    const u32 heads = __ballot_sync(ALL_LANES, head);
    const u64 word = (tile.begin + slot) / WARP;
    if (lane_id() == 0) bits[word] = heads, counts[word] = __popc(heads);
  }
}

// Writes each head and how often it repeats, and the `rows + 1` bounds of the result.
KERNEL(collect_heads, THREADS)
(Shape shape, Rows<const T> sorted, Heads heads, T* values, u64* counts, u64* bounds) {
#pragma unroll 1
  for (u64 row = thread_in_grid(); row <= shape.rows; row += threads_in_grid()) {
    bounds[row] = heads.before(shape.begin_of(row));
  }
  if (blockIdx.x >= shape.tiles) return;
  for_each_cell(shape, [&](Cell cell) {
    const u64 element = cell.row_begin + cell.position;
    if (!heads.has(element)) return;
    const u64 number = heads.before(element);
    const auto repeats = [&](u64 i) { return heads.before(i + 1) == number + 1; };
    u64 reach = 1;
    while (element + reach < shape.elements && repeats(element + reach)) reach *= 2;
    const u64 limit = lesser(element + reach, shape.elements);
    values[number] = *sorted.at(cell);
    counts[number] = partition_point(element + reach / 2 + 1, limit, repeats) - element;
  });
}
