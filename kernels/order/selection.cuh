// How one thread selects the least few of some values.
//
// Merging a batch into a selection is costly, but the further a row goes, the fewer values beat the
// worst that is selected. Only those are queued, and a warp merges when one of its queues is full.
#pragma once
#include "../common/block.cuh"
#include "../common/tile.cuh"
#include "candidate.cuh"
#include "guarded.cuh"
#include "keys.cuh"
#include "network.cuh"

namespace serrate {

// The best candidates so far, in order.
template <class Key>
struct alignas(16) Selection {
  Array<Candidate<Key>, SELECTED> best;

  INLINE void merge(const Selection& other) {
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) best[k] = lesser(best[k], other.best[SELECTED - 1 - k]);
    sort_bitonic<SELECTED>(best);
  }

  INLINE void merge(const Selection* nodes, u32 count) {
#pragma unroll 1
    for (u32 i = 0; i < count; i++) merge(Selection(nodes[i]));
  }
};

// A place in a thread's queue, which has room for two batches.
template <class Key>
INLINE Candidate<Key>& queue_of(u32 thread, u32 place) {
  // The extra column puts one thread's places in different banks.
  __shared__ Candidate<Key> queues[2 * SELECTED][SELECTION_THREADS + 1];
  return queues[place][thread];
}

// Reads part of a row in batches. After the first, batches are aligned to their size, so that most
// take wide loads.
template <class T>
class Batches {
 public:
  u32 first, size;
  Array<KeyOf<T>, SELECTED> values;  // and then padding

  INLINE Batches(const T* row, u32 begin, u32 count, T padding)
      : first(begin),
        size(lesser(count, SELECTED)),
        row(row),
        end(begin + count),
        padding(padding) {
    read_each();
  }

  INLINE void advance() {
    first += size;
    size = lesser(end - first, SELECTED - u32(u64(row + first) / sizeof(T)) % SELECTED);
    if (size < SELECTED) return read_each();
    const Whole whole = *(const Whole*)(row + first);
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) values[k] = whole[k];
  }

 private:
  struct alignas(sizeof(T) * SELECTED) Whole : Array<T, SELECTED> {};

  INLINE void read_each() {
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) {
      values[k] = padding;
      load_below(k, size, row + first + k, values[k]);
    }
  }

  const T* const row;
  const u32 end;
  const T padding;
};

// Selects from `count` positions of a row, from `begin` on. The whole warp calls it together.
template <class T>
INLINE Selection<KeyOf<T>> select_from(const T* row, u32 begin, u32 count, const Codec<T>& codec) {
  using Key = KeyOf<T>;
  const auto queue = [](u32 place) -> Candidate<Key>& { return queue_of<Key>(threadIdx.x, place); };

  // Values are queued as they are, and ranked when they leave.
  Batches<T> batches(row, begin, count, codec.decode(codec.LAST));
#pragma unroll
  for (u32 k = 0; k < SELECTED; k++) queue(k) = {begin + k, batches.values[k]};
  u32 queued = batches.size;
  batches.advance();

  Selection<Key> selection;
#pragma unroll 1
  for (bool is_first = true;; is_first = false) {
    Selection<Key> batch;
    const u32 leaving = lesser(queued, SELECTED);
    queued -= leaving;
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) {
      const Candidate<Key> waiting = queue(queued + k);
      batch.best[k] = {k < leaving ? waiting.position : ~0u,
                       k < leaving ? codec.rank(waiting.key) : codec.LAST};
    }
    sort_items<SELECTED>(batch.best);
    if (!is_first) batch.merge(selection);
    selection = batch;

    // Whatever ranks below the worst also encodes below it.
    const Key worst = selection.best[SELECTED - 1].key;
#pragma unroll 1
    while (__any_sync(ALL_LANES, batches.size) && !__any_sync(ALL_LANES, queued > SELECTED)) {
      const auto values = batches.values;
      const u32 first = batches.first;
      batches.advance();
#pragma unroll
      for (u32 k = 0; k < SELECTED; k++) {
        if (codec.encode(values[k]) < worst) queue(queued++) = {first + k, values[k]};
      }
    }
    if (!__any_sync(ALL_LANES, queued)) return selection;
  }
}

}  // namespace serrate
