// What a reduction's arithmetic works on, whichever traversal finds it.
#pragma once
#include "block.cuh"
#include "locate.cuh"
#include "number.cuh"

namespace serrate {

// The items `from..to` of a chunk, which belong to one row.
template <class T>
struct Fragment {
  Chunk<T> items;
  u32 from, to;
  T sample = {};        // one of the fragment's items, if it has any
  u64 chunk_begin = 0;  // counted in elements of the whole shape
  u64 option = 0;
  u32 room = CHUNK;  // a bound on `to` that the compiler knows

  // Calls `visit(item, k)` for each `k` in `from..to`.
  template <class Visit>
  INLINE void each(Visit visit) const {
    const u32 mask = (1u << to) - (1u << from);  // quicker to test than `from` and `to`
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < room && mask >> k & 1) visit(items[k], k);
    }
  }

  // For byte items: calls `visit(word, ones)` for every four. A byte of `ones` is 1 if that item is
  // in the fragment, and otherwise 0.
  template <class Visit>
  INLINE void each_word(Visit visit) const {
    const auto words = bit_cast<Array<u32, CHUNK / 4>>(items);
    const u32 mask = (1u << to) - (1u << from);
#pragma unroll
    for (u32 k = 0; k < CHUNK / 4; k++) {
      if (4 * k < room) visit(words[k], (mask >> 4 * k & 0xF) * 0x00204081 & 0x01010101);
    }
  }

  // A copy for a second pass that is seldom taken. The compiler cannot see that it is the same, or
  // it would keep the first pass's predicates in registers and slow every fragment down.
  INLINE Fragment again() const {
    return {items, from, opaque_max(to, from), sample, chunk_begin, option, room};
  }

  // The chunk, with `filler` in the place of every item outside the fragment.
  INLINE Chunk<Work<T>> padded(Work<T> filler) const {
    Chunk<Work<T>> chunk = map_chunk(items, [&](T, u32) { return filler; });
    each([&](Work<T> item, u32 k) { chunk[k] = item; });
    return chunk;
  }
};

}  // namespace serrate
