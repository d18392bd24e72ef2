// Top-k of long rows, for `k` up to THREADS. The twin of src/ops/order/cuda/shortlist.rs.
//
// A block reads a row once, and lists the candidates that beat a bound. Whenever the list grows
// long it is cut to the best `k`, whose worst is the new bound. The further a row goes, the fewer
// pass. A row that has sections then selects from the best `k` of each.
#include "candidate.cuh"
#include "radix_search.cuh"
#include "sections.cuh"

using namespace serrate;
using T = ELEMENT;
using Key = KeyOf<T>;
using Entry = Candidate<Key>;

constexpr u32 NOWHERE = ~0u;

// The least of a warp's keys goes to its first lane, and so on.
INLINE Key sort_across_warp(Key key) {
#pragma unroll
  for (u32 size = 2; size <= WARP; size *= 2) {
#pragma unroll
    for (u32 distance = size / 2; distance > 0; distance /= 2) {
      const Key other = shuffle_xor(key, distance);
      const bool keeps_lesser = !(lane_id() & distance) == !(lane_id() & size);
      key = keeps_lesser ? lesser(key, other) : greater(key, other);
    }
  }
  return key;
}

// The whole block uses it together.
class Shortlist {
 public:
  INLINE explicit Shortlist(u32 k) : k(k) {}

  // Goes through `count` candidates. `keys(first, left)` gives this thread's striped share of those
  // from `first` on, padded with the greatest key, and `position(i)` where one of them lies.
  template <class Keys, class Position>
  INLINE void consider(u32 count, Keys keys, Position position) {
    if (threadIdx.x == 0) length() = 0;
#pragma unroll 1
    for (u32 first = 0; first < count; first += TILE) {
      const Chunk<Key> striped = keys(first, count - first);
      if (first == 0) bound = {NOWHERE, first_bound(striped)};
      const auto entry = [&](u32 i) {
        return Entry{position(first + striped_slot(i)), striped[i]};
      };
      u32 waiting = 0;
#pragma unroll
      for (u32 i = 0; i < CHUNK; i++) waiting |= u32(striped[i] <= bound.key) << i;
      if (count - first < TILE)
        waiting &= (1u << (count - first + THREADS - 1 - threadIdx.x) / THREADS) - 1;
#pragma unroll 1
      while (__syncthreads_or(waiting && list_waiting(waiting, entry))) cut();
    }
  }

  // Calls `use(rank, entry)` in one thread for each of the best.
  template <class Use>
  INLINE void finish(Use use) {
    if (length() > THREADS) cut();
    const u32 count = length();
    if (threadIdx.x >= count) return;
    const Entry own = list()[threadIdx.x];
    u32 rank = 0;
#pragma unroll 8
    for (u32 i = 0; i < count; i++) rank += list()[i] < own;
    if (rank < k) use(rank, own);
  }

 private:
  static constexpr u32 ROOM = 8 * THREADS, CUT_BEYOND = 4 * THREADS;

  static INLINE Entry* list() {
    __shared__ Entry entries[ROOM];
    return entries;
  }

  static INLINE u32& length() {
    __shared__ u32 count;
    return count;
  }

  // A key that at least `k` values do not exceed: each warp finds its share of `k` among its
  // threads' least keys.
  INLINE Key first_bound(const Chunk<Key>& striped) const {
    constexpr u32 WARPS = THREADS / WARP;
    __shared__ Key of_warps[WARPS];
    Key key = striped[0];
#pragma unroll
    for (u32 i = 1; i < CHUNK; i++) key = lesser(key, striped[i]);
    key = sort_across_warp(key);
    if (lane_id() == (k - 1) / WARPS) of_warps[warp_id()] = key;
    __syncthreads();
    key = of_warps[0];
#pragma unroll
    for (u32 warp = 1; warp < WARPS; warp++) key = greater(key, of_warps[warp]);
    return key;
  }

  // Lists the entries marked in `waiting` that beat the bound, while there is room. Says whether
  // the list must now be cut.
  template <class EntryOf>
  INLINE bool list_waiting(u32& waiting, EntryOf entry) const {
#pragma unroll
    for (u32 i = 0; i < CHUNK; i++) {
      if (waiting >> i & 1 && !(entry(i) < bound)) waiting -= 1 << i;
    }
    if (!waiting) return false;
    u32 place = atomicAdd(&length(), __popc(waiting));
#pragma unroll
    for (u32 i = 0; i < CHUNK; i++) {
      if (waiting >> i & 1 && place < ROOM) list()[place++] = entry(i), waiting -= 1 << i;
    }
    return place > CUT_BEYOND;
  }

  INLINE void cut() { bound = cut_to(k); }

  // Keeps the best `k`, and returns a bound just above the worst of them.
  static __device__ __noinline__ Entry cut_to(u32 k) {
    const u32 count = lesser(length(), ROOM);
    const auto each_entry = [&](auto visit) {
#pragma unroll 2
      for (u32 i = threadIdx.x; i < count; i += THREADS) visit(list()[i]);
    };
    const auto key = Search<Key>{0, 8 * sizeof(T), k - 1}.completed(
        [&](auto visit) { each_entry([&](Entry entry) { visit(entry.key); }); });
    Entry worst = {NOWHERE - 1, key.prefix};
    if (key.rank + 1 < key.count) {
      worst.position = Search<u32>{0, 32, key.rank}
                           .completed([&](auto visit) {
                             each_entry([&](Entry entry) {
                               if (entry.key == key.prefix) visit(entry.position);
                             });
                           })
                           .prefix;
    }

    // Each is moved to a place that has already been read.
    if (threadIdx.x == 0) length() = 0;
#pragma unroll 1
    for (u32 first = 0; first < count; first += THREADS) {
      const Entry entry = list()[lesser(first + threadIdx.x, count - 1)];
      __syncthreads();
      if (first + threadIdx.x < count && !(worst < entry)) list()[atomicAdd(&length(), 1)] = entry;
    }
    __syncthreads();
    return {worst.position + 1, worst.key};
  }

  const u32 k;
  Entry bound;
};

INLINE void consider_values(Shortlist& shortlist, const T* row, Span positions,
                            const Codec<T>& codec) {
  const auto keys = [&](u32 first, u32 left) {
    const auto values =
        read_striped_tile(row + positions.begin + first, left, codec.decode(codec.LAST));
    return map_chunk(values, [&](T value, u32) { return codec.rank(value); });
  };
  shortlist.consider(positions.length, keys, [&](u32 i) { return u32(positions.begin) + i; });
}

constexpr u32 BLOCKS = sizeof(T) <= 4 ? 5 : 3;

// A block for each multiple writes `k` entries, of which those past a short section's end are
// NOWHERE.
KERNEL(shortlist_sections, THREADS, BLOCKS)
(Shape shape, Rows<const T> from, Codec<T> codec, u32 k, u32 span_bits, Entry* best) {
  const auto sections = Sections::holding(shape, blockIdx.x, span_bits);
  if (!sections.count) return;
  const Span positions = sections.positions(blockIdx.x, span_bits);
  best += u64(blockIdx.x) * k;
  if (positions.length <= threadIdx.x && threadIdx.x < k) best[threadIdx.x] = {NOWHERE, codec.LAST};
  Shortlist shortlist(k);
  consider_values(shortlist, from.row(sections.row, sections.elements.begin), positions, codec);
  shortlist.finish([&](u32 rank, Entry entry) { best[rank] = entry; });
}

// A block for each row. Rows are shorter than 2^31.
KERNEL(shortlist_rows, THREADS, BLOCKS)
(Shape shape, Rows<const T> from, Codec<T> codec, u32 k, u32 span_bits, const Entry* best,
 Shape kept, Rows<T> values, Rows<u64> positions) {
  const Sections sections(shape, blockIdx.x, span_bits);
  if (sections.elements.length == 0) return;
  const T* row = from.row(blockIdx.x, sections.elements.begin);
  Shortlist shortlist(k);
  if (sections.count) {
    best += u64(sections.first) * k;
    const auto keys = [&](u32 first, u32 left) {
      return map_chunk(Chunk<Key>{}, [&](Key, u32 i) {
        return striped_slot(i) < left ? best[first + striped_slot(i)].key : codec.LAST;
      });
    };
    shortlist.consider(sections.count * k, keys, [&](u32 i) { return best[i].position; });
  } else {
    consider_values(shortlist, row, {0, sections.elements.length}, codec);
  }
  const u64 before = kept.begin_of(blockIdx.x);
  shortlist.finish([&](u32 rank, Entry entry) {
    values.row(blockIdx.x, before)[rank] = row[u32(entry.position)];
    positions.row(blockIdx.x, before)[rank] = u32(entry.position);
  });
}
