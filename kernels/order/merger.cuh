// How a block merges sorted pieces of at most TILE values in all, in shared memory.
#pragma once
#include "sorting.cuh"

namespace serrate {

static_assert(TILE / ROOM + MERGE_WAYS <= THREADS && MERGE_WAYS * WARP <= THREADS);

// Keys in shared memory, padded to a whole number of threads' rooms. Of two that are to be merged,
// the second is stored backwards: whichever runs out then leads into the other's greatest keys, so
// merging needs no bounds.
template <class Key>
struct Piece {
  Key* least;
  i32 direction;

  static INLINE Piece between(Key* staged, i32 begin, i32 end, bool backwards) {
    return {staged + (backwards ? end - 1 : begin), backwards ? -1 : 1};
  }

  INLINE Piece from(i32 i) const { return {&(*this)[i], direction}; }
  INLINE Key& operator[](i32 i) const { return least[i * direction]; }
};

// The first place in `begin..end`, which are whole rooms, whose key is above the one `apart`
// further on. It finds the room first, since threads that probe different rooms use different
// banks.
template <class Key>
INLINE i32 find_split(const Key* staged, i32 begin, i32 end, i32 apart) {
  const auto is_before = [&](i32 place) { return staged[place] <= staged[place + apart]; };
  i32 low = begin / ROOM, high = end / ROOM;
#pragma unroll 1
  while (low < high) {
    const i32 room = (low + high) >> 1;
    if (is_before(room * ROOM + ROOM - 1)) {
      low = room + 1;
    } else {
      high = room;
    }
  }
  i32 place = low * ROOM;
  if (place < end) {
#pragma unroll
    for (i32 step = CHUNK / 2; step > 0; step /= 2) {
      if (is_before(place + step - 1)) place += step;
    }
    if (place % ROOM == CHUNK - 1 && is_before(place)) place++;
  }
  return place;
}

// Keys `skipped..skipped + ROOM` of the merge of the pieces `begin..middle` and `middle..end`.
template <class Key>
INLINE Array<Key, ROOM> merge_pair(const Key* staged, i32 begin, i32 middle, i32 end, i32 skipped) {
  const i32 unmerged = end - begin - skipped;
  const i32 left = find_split(staged, greater(begin, middle - unmerged),
                              lesser(begin + skipped, middle), unmerged);

  Array<Key, ROOM> merged;
  const Key *rising = staged + left, *falling = rising + unmerged - 1;
  Key a = *rising, b = *falling;
#pragma unroll
  for (i32 k = 1; k < i32(ROOM); k++) {
    const bool from_left = a <= b;
    merged[k - 1] = min(a, b);
    const Key next = *(from_left ? ++rising : --falling);
    a = from_left ? next : a;
    b = from_left ? b : next;
  }
  merged[ROOM - 1] = min(a, b);
  return merged;
}

// The whole block takes each step together.
template <class T>
class Merger {
 public:
  // There are `2^levels` pieces. Lane `i` of each warp gives the size of piece `i`, and the other
  // lanes zero.
  INLINE Merger(u32 size, u32 levels, const Codec<T>& codec)
      : size(size),
        levels(levels),
        threads(div_ceil(size, ROOM)),
        first_thread(warp_scan<Add<u32>, 2 * MERGE_WAYS>(threads) - threads),
        codec(codec) {}

  // Each piece is loaded from `source_of(way)`, by an equal share of the warps.
  template <class SourceOf>
  INLINE void load(SourceOf source_of) const {
    const u32 loaders = THREADS >> levels, way = threadIdx.x << levels >> ceil_log2(THREADS);
    const T* source = source_of(way);
    const i32 count = shuffle(size, way), begin = ROOM * shuffle(first_thread, way);
    const i32 padded = ROOM * shuffle(threads, way);
    const auto piece = Piece<Key>::between(staged(), begin, begin + padded, way % 2);
    const T padding = codec.decode(codec.LAST);
    const u32 first_loader = threadIdx.x & (loaders - 1) & -WARP;
#pragma unroll 1
    for (i32 i = first_loader * ROOM + lane_id(); i < padded; i += ROOM * loaders) {
      constexpr i32 STRIDE = WARP;
      Array<Key, ROOM> values;
#pragma unroll
      for (i32 k = 0; k < i32(ROOM); k++) {
        values[k] = padding;
        load_below(k * STRIDE, count - i, source + i + k * STRIDE, values[k]);
      }
#pragma unroll
      for (Key& value : values.items) value = codec.encode(value);
      const Piece<Key> part = piece.from(i);
#pragma unroll
      for (i32 k = 0; k < i32(ROOM); k++) {
        if (k * STRIDE < padded - i) part[k * STRIDE] = values[k];
      }
    }
    __syncthreads();
  }

  // Merges the pieces in pairs until one is left.
  INLINE void merge() const {
    u32 way = 0;
#pragma unroll
    for (u32 step = MERGE_WAYS / 2; step > 0; step /= 2) {
      if (shuffle(first_thread, way + step) <= threadIdx.x) way += step;
    }
#pragma unroll 1
    for (u32 half = 1; half < 1u << levels; half *= 2) {
      const auto edge = [&](u32 i) {
        return ROOM * shuffle(first_thread, (way & -(2 * half)) + i);
      };
      const u32 begin = edge(0), middle = edge(half), end = edge(2 * half);
      const u32 skipped = threadIdx.x * ROOM - begin;
      const bool busy = threadIdx.x * ROOM < end;
      Array<Key, ROOM> merged;
      if (busy) merged = merge_pair(staged(), begin, middle, end, skipped);
      __syncthreads();
      if (busy) {
        const auto part = Piece<Key>::between(staged(), begin, end, way & 2 * half).from(skipped);
#pragma unroll
        for (u32 k = 0; k < ROOM; k++) part[k] = merged[k];
      }
      __syncthreads();
    }
  }

  INLINE void store(T* to, u32 count) const {
    T* target = to + threadIdx.x;
    const i32 left = count - threadIdx.x;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      const Key key = i32(k * THREADS) < left ? staged()[stripe_slot(k)] : 0;
      store_below(k * THREADS, left, target + k * THREADS, codec.decode(key));
    }
  }

 private:
  using Key = KeyOf<T>;

  static INLINE Key* staged() {
    __shared__ Key keys[THREADS * ROOM];
    return keys;
  }

  const u32 size, levels, threads, first_thread;
  const Codec<T>& codec;
};

}  // namespace serrate
