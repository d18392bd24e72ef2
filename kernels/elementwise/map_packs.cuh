// The elementwise traversal for results that allow the widest stores. The twin of `has_packs` in
// src/ops/elementwise/cuda.rs.
//
// A thread takes P neighbouring elements, two packs at a time. No pack spans two rows of an array
// with gaps.
#pragma once
#include "../common/pack.cuh"
#include "map.cuh"

namespace serrate {

// Writes the first `bytes` of a pack, for the partial one at the end of an array.
inline __device__ __noinline__ void write_part(char* to, u32 bytes, uint4 value) {
  const u128 words = bit_cast<u128>(value);
#pragma unroll 1
  for (u32 k = 0; k < bytes; k++) to[k] = (k < 8 ? words.low : words.high) >> k % 8 * 8;
}

// A value's bytes, truncated or padded with zeros to the size of `To`.
template <class To, class From>
INLINE To resized(const From& from) {
  To to = {};
  memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

// A pack as it was loaded. Left to itself, the compiler gives each narrow value a register at once,
// and so waits for one load before it starts the next.
template <class T, u32 P>
class Loaded {
 public:
  INLINE Loaded(const Pack<T, P>& values) : words(bit_cast<Words>(values)) {}
  INLINE operator Pack<T, P>() const { return bit_cast<Pack<T, P>>(words); }

 private:
  using Words = typename Plain<Pack<T, P>>::Type;
  Words words;
};

// One pack's place in a tile.
template <u32 P>
struct PackPlace {
  const Tile& tile;
  u32 slot;
  Packing packing;
  bool indexed;

  template <class T>
  INLINE Loaded<T, P> read_array(const Operand& array) const {
    const char* from = address<T>(array);
    prefetch_ahead<T>(array, from);
    const u32 plain_end = packing.is_plain ? tile.size : 0;
    if (LIKELY(slot + P <= plain_end)) return read_once((const Pack<T, P>*)from);
    // A warp has both whole and partial packs of padded rows. Reading words serves both at once.
    if constexpr (sizeof(T) < sizeof(u32) && P == PACKED<T>) {
      const bool has_words = (u32(u64(from)) | left() * sizeof(T)) % sizeof(u64) == 0;
      if (has_words && packing.padding) return read_by<u64, T>(from);
    }
    const bool is_aligned = (u64(array.base) | array.row_bytes) % sizeof(Pack<T, P>) == 0;
    if (is_aligned && left() >= i32(P)) return read_once((const Pack<T, P>*)from);
    return read_by<Bits<T>, T>(from);
  }

  template <class T>
  INLINE Loaded<T, P> read(const Operand& operand) const {
    if (operand.element_bytes) return read_array<T>(operand);
    T value = operand.as<T>();
    if (operand.row_bytes) {
      const T* of_rows = (const T*)operand.base + tile.first_row;
      const u32 last = lesser(slot + P, tile.size) - 1;
      if (row_of(slot) != row_of(last)) return read_each_row(of_rows, last);
      value = read_only(of_rows + row_of(slot));
    }
    return make_pack<P>([&](u32) { return value; });
  }

  template <class T>
  INLINE void write(const Operand& array, const Pack<T, P>& values) const {
    char* to = address<T>(array);
    if (LIKELY(slot + P <= tile.size)) return write_once((Pack<T, P>*)to, values);
    write_part(to, (tile.size - slot) * sizeof(T), resized<uint4>(values));
  }

 private:
  // The elements from `slot` to the end of the tile, or with padding to the end of the row. It is
  // only exact below P, and is zero or less for a pack that is all padding.
  INLINE i32 left() const {
    if (!packing.padding) return tile.size - slot;
    return tile.uniform.end_of(tile.uniform.holding(slot), tile.shape.span) - packing.padding -
           slot;
  }

  // Reads a pack that is partial or unaligned, a `Word` at a time. Missing elements are 1, so that
  // no integer is divided by zero.
  template <class Word, class T>
  INLINE Pack<T, P> read_by(const char* from) const {
    constexpr i32 EACH = sizeof(Word) / sizeof(T);
    const Word ones = bit_cast<Word>(make_pack<EACH>([](u32) { return Bits<T>(1); }));
    const auto words = read_singly<P / EACH, true>((const Word*)from, left() / EACH, ones);
    return bit_cast<Pack<T, P>>(words);
  }

  INLINE u32 row_of(u32 at) const {
    return indexed ? staging<u32>()[at] : tile.uniform.holding(at);
  }

  template <class T>
  INLINE char* address(const Operand& array) const {
    const u64 row = tile.first_row + tile.uniform.holding(slot);
    return array.base + (tile.begin + slot) * sizeof(T) + row * array.row_bytes;
  }

  // Prefetches a later tile of narrow values, since threads that unpack them have too few loads in
  // flight. Ragged tiles prefetch in `index_tile` instead.
  template <class T>
  INLINE void prefetch_ahead(const Operand& array, const char* from) const {
    const bool has_gaps = array.row_bytes && array.row_bytes + packing.padding * sizeof(T);
    const bool starts_line = u64(from) % 128 < sizeof(Pack<T, P>);
    if (sizeof(T) >= sizeof(u32) || tile.shape.ragged || has_gaps || !starts_line) return;
    const u32 tiles = tile.shape.tiles_ahead * (sizeof(u32) / sizeof(T));
    if (tile.index + tiles < tile.shape.tiles) prefetch(from + u64(tiles) * TILE * sizeof(T));
  }

  template <class T>
  INLINE Pack<T, P> read_each_row(const T* of_rows, u32 last) const {
    auto rows = make_pack<P>([&](u32 k) { return tile.uniform.holding(slot + k); });
    if (indexed) rows = *(const Pack<u32, P>*)&staging<u32>()[slot];
    const u32 last_row = row_of(last);
    return make_pack<P>([&](u32 k) { return read_only(of_rows + lesser(rows[k], last_row)); });
  }
};

// Calls `finish(place, read(place))` for each pack of the block's tile. If the shape is ragged the
// block has THREADS threads, and otherwise any number.
template <u32 P, class Read, class Finish>
INLINE void for_each_pack(const Tile& tile, Packing packing, bool indexed, Read read,
                          Finish finish) {
  const u32 step = blockDim.x * P;
  PackPlace<P> place = {tile, threadIdx.x * P, packing, indexed};
#pragma unroll 1
  while (place.slot < tile.size) {
    auto values = read(place), later = values;
    if (place.slot + step < tile.size)
      later = read(PackPlace<P>{tile, place.slot + step, packing, indexed});
    // Not unrolled, so that both packs share one copy of the function's code.
#pragma unroll 1
    for (u32 turn = 0; turn < 2 && place.slot < tile.size; turn++, place.slot += step) {
      finish(place, values);
      values = later;
    }
  }
}

}  // namespace serrate
