// The traversal behind every elementwise operation. The twin of src/ops/elementwise/cuda.rs.
#pragma once
#include "../common/load.cuh"

namespace serrate {

// An array, a value for each row, or a scalar. Without a table, the value for an element is at
// `base + element * element_bytes + row * row_bytes`.
struct Operand {
  char* base;
  const u64* table;  // only if the shape is ragged
  u64 scalar;
  u64 row_bytes, element_bytes;

  INLINE bool is_gapless() const { return !table && !row_bytes; }

  template <class T>
  INLINE T as() const {
    return bit_cast<T>(Bits<T>(scalar));
  }

  // Starts to fetch what a tile needs, so that memory is busy while the block indexes its rows.
  INLINE void prefetch_for(const Tile& tile) const {
    const u32 byte = threadIdx.x * 128;
    if (!element_bytes) {
      if (byte < (tile.rows + 1) * row_bytes) prefetch(base + tile.first_row * row_bytes + byte);
    } else if (is_gapless() && byte < tile.size * element_bytes) {
      prefetch(base + tile.begin * element_bytes + byte);
    }
  }
};

using Inputs = Array<Operand, 3>;

// For the traversal of map_packs.cuh.
struct Packing {
  // Positions that the host has added to each row of the shape, since writing part of a sector
  // costs a read. They lie in the result's padding, and must not be read from the inputs.
  u32 padding;
  u32 is_plain;  // whether `padding` is zero and every input's packs are aligned
};

// Elements that a thread has in flight. Each function's code is repeated this many times.
constexpr u32 BATCH = 4;

template <class T>
using Batch = Array<T, BATCH>;

template <class Make>
INLINE auto tabulate(Make make) {
  Batch<decltype(make(0u))> batch;
#pragma unroll
  for (u32 k = 0; k < BATCH; k++) batch[k] = make(k);
  return batch;
}

template <class Map, class... T>
INLINE auto each(Map map, const Batch<T>&... batches) {
  return tabulate([&](u32 k) { return map(batches[k]...); });
}

template <class Word, class Value>
INLINE void store(const Batch<char*>& addresses, const Batch<Value>& values) {
#pragma unroll
  for (u32 k = 0; k < BATCH; k++)
    write_once<Word>((Word*)addresses[k], bit_cast<Bits<Value>>(values[k]));
}

// The same value, hidden from the optimiser. It would otherwise hoist the arithmetic that the
// operands' lookups share out of their branches and loops, and run out of registers.
INLINE u32 opaque(u32 value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// BATCH of a thread's striped slots, and the row of each. Those past the tile's end repeat the
// first.
class Places {
 public:
  INLINE Places(const Tile& tile, u32 first_item, bool indexed)
      : tile(tile), first(striped_slot(first_item)) {
    rows = indexed ? tabulate([&](u32 k) { return staging<u32>().striped(first_item + k); })
                   : tabulate([&](u32 k) { return tile.uniform.holding(first + k * THREADS); });
    if (tile.size < TILE)
      rows = tabulate([&](u32 k) { return slot(k) == first ? rows[0] : rows[k]; });
  }

  // The addresses in an array whose elements take `bytes`.
  INLINE Batch<char*> in(const Operand& operand, u32 bytes) const {
    if (operand.is_gapless() && tile.size == TILE) {
      char* start = operand.base + (tile.begin + first) * bytes;
      return tabulate([&](u32 k) { return start + k * THREADS * bytes; });
    }
    if (operand.table) {
      return tabulate([&](u32 k) {
        const u64 row = tile.first_row + opaque(rows[k]);
        const u64 position = tile.begin + slot(k) - __ldg(tile.shape.offsets + row);
        return (char*)__ldg(operand.table + row) + position * bytes;
      });
    }
    char* origin = operand.base + tile.begin * bytes + tile.first_row * operand.row_bytes;
    return tabulate(
        [&](u32 k) { return origin + slot(k) * bytes + opaque(rows[k]) * operand.row_bytes; });
  }

  template <class T>
  INLINE Batch<T> read(const Operand& operand) const {
    if (operand.element_bytes) {
      return each([](char* address) { return read_once((const T*)address); },
                  in(operand, sizeof(T)));
    }
    if (!operand.row_bytes) return tabulate([&](u32) { return operand.as<T>(); });
    const Bits<T>* values = (const Bits<T>*)operand.base + tile.first_row;
    return each([&](u32 row) { return bit_cast<T>(__ldg(values + row)); }, rows);
  }

  INLINE u64 element(u32 k) const { return tile.begin + slot(k); }

 private:
  INLINE u32 slot(u32 k) const {
    const u32 wanted = opaque(first) + k * THREADS;
    return wanted < tile.size ? wanted : first;
  }

  const Tile& tile;
  const u32 first;
  Batch<u32> rows;
};

// Writes each slot's row to the staging area, if the tile is ragged and a row ends in it. Says
// whether it did. Any other ragged tile lies within one row, and its zeroed `uniform` gives row 0
// for every slot.
template <u32 INPUTS>
INLINE bool index_tile(const Tile& tile, const Inputs& inputs) {
  if (!tile.shape.ragged) return false;
#pragma unroll
  for (u32 i = 0; i < INPUTS; i++) inputs[i].prefetch_for(tile);
  if (tile.rows > 0) index_rows(tile, staging<u32>());
  return tile.rows > 0;
}

// Calls `visit(places)` until the block's tile is done. It must read a batch before it writes any.
template <u32 INPUTS, class Visit>
INLINE void for_each_batch(const Shape& shape, const Inputs& inputs, Visit visit) {
  const Tile tile(shape, blockIdx.x);
  const bool indexed = index_tile<INPUTS>(tile, inputs);
#pragma unroll 1
  for (u32 k = 0; striped_slot(k) < tile.size; k += BATCH) {
    visit(Places(tile, opaque(k), indexed));
  }
}

}  // namespace serrate

// Declares `name_ELEMENT`. Every elementwise kernel takes the same parameters, of which `option` is
// one word.
#define ELEMENTWISE(name, BLOCKS, option)                                        \
  KERNEL(name, THREADS, BLOCKS)(Shape shape, option, Inputs inputs, Operand out, \
                                [[maybe_unused]] Packing packing)
