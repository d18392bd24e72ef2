// How a block merges sorted runs of at most TILE values in all, in shared memory.
#pragma once
#include "sorting.cuh"

namespace serrate {

static_assert(TILE / MERGE_KEYS + MERGE_WAYS <= THREADS && MERGE_WAYS * WARP <= THREADS);

// Sorted keys in shared memory, padded to a multiple of MERGE_KEYS. Of two runs that are to be
// merged, the second is stored backwards. Reading past the end of either then gives the other's
// greatest keys, so merging needs no bounds checks.
template <class Key>
struct StagedRun {
  Key* least;
  i32 direction;

  static INLINE StagedRun between(Key* staged, i32 begin, i32 end, bool backwards) {
    return {staged + (backwards ? end - 1 : begin), backwards ? -1 : 1};
  }

  INLINE StagedRun from(i32 i) const { return {&(*this)[i], direction}; }
  INLINE Key& operator[](i32 i) const { return least[i * direction]; }
};

// The merge path search: the first place in `begin..end` whose key is above the one `apart` further
// on. Both ends are multiples of MERGE_KEYS. It first searches in steps of that, where threads use
// different banks.
template <class Key>
INLINE i32 find_split(const Key* staged, i32 begin, i32 end, i32 apart) {
  const auto is_before = [&](i32 place) { return staged[place] <= staged[place + apart]; };
  i32 low = begin / MERGE_KEYS, high = end / MERGE_KEYS;
#pragma unroll 1
  while (low < high) {
    const i32 thread = (low + high) >> 1;
    if (is_before(thread * MERGE_KEYS + MERGE_KEYS - 1)) {
      low = thread + 1;
    } else {
      high = thread;
    }
  }
  i32 place = low * MERGE_KEYS;
  if (place < end) {
#pragma unroll
    for (i32 step = CHUNK / 2; step > 0; step /= 2) {
      if (is_before(place + step - 1)) place += step;
    }
    if (place % MERGE_KEYS == CHUNK - 1 && is_before(place)) place++;
  }
  return place;
}

// Keys `skipped..skipped + MERGE_KEYS` of the merge of the runs `begin..middle` and `middle..end`.
template <class Key>
INLINE Array<Key, MERGE_KEYS> merge_pair(const Key* staged, i32 begin, i32 middle, i32 end,
                                         i32 skipped) {
  const i32 unmerged = end - begin - skipped;
  const i32 left = find_split(staged, greater(begin, middle - unmerged),
                              lesser(begin + skipped, middle), unmerged);

  Array<Key, MERGE_KEYS> merged;
  const Key *rising = staged + left, *falling = rising + unmerged - 1;
  Key a = *rising, b = *falling;
#pragma unroll
  for (i32 k = 1; k < i32(MERGE_KEYS); k++) {
    const bool from_left = a <= b;
    merged[k - 1] = min(a, b);
    const Key next = *(from_left ? ++rising : --falling);
    a = from_left ? next : a;
    b = from_left ? b : next;
  }
  merged[MERGE_KEYS - 1] = min(a, b);
  return merged;
}

// The whole block takes each step together.
template <class T>
class Merger {
 public:
  // There are `2^levels` runs. Lane `i` of each warp gives the size of run `i`, and the other
  // lanes zero.
  INLINE Merger(u32 size, u32 levels, const Codec<T>& codec)
      : size(size),
        levels(levels),
        threads(div_ceil(size, MERGE_KEYS)),
        first_thread(warp_scan<Add<u32>, 2 * MERGE_WAYS>(threads) - threads),
        codec(codec) {}

  // Each run is loaded from `source_of(way)`, by an equal share of the warps.
  template <class SourceOf>
  INLINE void load(SourceOf source_of) const {
    const u32 loaders = THREADS >> levels, way = threadIdx.x << levels >> ceil_log2(THREADS);
    const T* source = source_of(way);
    const i32 count = shuffle(size, way), begin = MERGE_KEYS * shuffle(first_thread, way);
    const i32 padded = MERGE_KEYS * shuffle(threads, way);
    const auto run = StagedRun<Key>::between(staged(), begin, begin + padded, way % 2);
    const T padding = codec.decode(codec.LAST);
    const u32 first_loader = threadIdx.x & (loaders - 1) & -WARP;
#pragma unroll 1
    for (i32 i = first_loader * MERGE_KEYS + lane_id(); i < padded; i += MERGE_KEYS * loaders) {
      constexpr i32 STRIDE = WARP;
      Array<Key, MERGE_KEYS> values;
#pragma unroll
      for (i32 k = 0; k < i32(MERGE_KEYS); k++) {
        values[k] = padding;
        load_below(k * STRIDE, count - i, source + i + k * STRIDE, values[k]);
      }
#pragma unroll
      for (Key& value : values.items) value = codec.encode(value);
      const StagedRun<Key> part = run.from(i);
#pragma unroll
      for (i32 k = 0; k < i32(MERGE_KEYS); k++) {
        if (k * STRIDE < padded - i) part[k * STRIDE] = values[k];
      }
    }
    __syncthreads();
  }

  // Merges the runs in pairs until one is left.
  INLINE void merge() const {
    u32 way = 0;
#pragma unroll
    for (u32 step = MERGE_WAYS / 2; step > 0; step /= 2) {
      if (shuffle(first_thread, way + step) <= threadIdx.x) way += step;
    }
#pragma unroll 1
    for (u32 half = 1; half < 1u << levels; half *= 2) {
      const auto edge = [&](u32 i) {
        return MERGE_KEYS * shuffle(first_thread, (way & -(2 * half)) + i);
      };
      const u32 begin = edge(0), middle = edge(half), end = edge(2 * half);
      const u32 skipped = threadIdx.x * MERGE_KEYS - begin;
      const bool busy = threadIdx.x * MERGE_KEYS < end;
      Array<Key, MERGE_KEYS> merged;
      if (busy) merged = merge_pair(staged(), begin, middle, end, skipped);
      __syncthreads();
      if (busy) {
        const auto part =
            StagedRun<Key>::between(staged(), begin, end, way & 2 * half).from(skipped);
#pragma unroll
        for (u32 k = 0; k < MERGE_KEYS; k++) part[k] = merged[k];
      }
      __syncthreads();
    }
  }

  INLINE void store(T* to, u32 count) const {
    T* target = to + threadIdx.x;
    const i32 left = count - threadIdx.x;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      const Key key = i32(k * THREADS) < left ? staged()[striped_slot(k)] : 0;
      store_below(k * THREADS, left, target + k * THREADS, codec.decode(key));
    }
  }

 private:
  using Key = KeyOf<T>;

  static INLINE Key* staged() {
    __shared__ Key keys[THREADS * MERGE_KEYS];
    return keys;
  }

  const u32 size, levels, threads, first_thread;
  const Codec<T>& codec;
};

}  // namespace serrate
