// The last stage of a sort that takes its tiles in several ranges. The row at a range's start has
// an earlier part that is sorted in place, and a later one in the spare buffer. They merge into the
// row's own memory.
//
// Values of the earlier part only move up. So partitions of TILE elements are taken from the last
// down, and each is written once all the values that it overwrites have been read.
#pragma once
#include "../common/board.cuh"
#include "../common/search.cuh"
#include "merger.cuh"

namespace serrate {

template <class T>
struct Parts {
  T *earlier, *later;
  u64 earlier_length;  // a multiple of TILE
  u64 length;          // of both

  INLINE Parts(const Shape& shape, const TileRange<T>& range) {
    const Span row = Tile(shape, range.first_tile).first_span(), part = range.part_of(row);
    earlier = range.out.base + row.begin, later = range.spare + part.begin;
    earlier_length = part.begin - row.begin, length = earlier_length + part.length;
  }

  INLINE u64 partitions() const { return div_ceil<u64>(length, TILE); }
  INLINE u64 begin_of(u64 partition) const { return lesser(partition * TILE, length); }
};

// A thread for each end of a partition finds how much of the earlier part comes before it.
template <class T>
INLINE void cut_parts(const Parts<T>& parts, const Codec<T>& codec, u64* cuts) {
  if (thread_in_grid() > parts.partitions()) return;
  const u64 wanted = parts.begin_of(thread_in_grid());
  const u64 least = wanted - lesser(wanted, parts.length - parts.earlier_length);
  cuts[thread_in_grid()] = partition_point(least, lesser(wanted, parts.earlier_length), [&](u64 i) {
    return codec.encode(parts.earlier[i]) <= codec.encode(parts.later[wanted - 1 - i]);
  });
}

// The board counts, for each partition, how many of the values that it overwrites have been read.
template <class T>
INLINE void merge_in_place(const Parts<T>& parts, const Codec<T>& codec, const u64* cuts,
                           const Board& board) {
  if (blockIdx.x >= parts.partitions()) return;
  const u32 partition = parts.partitions() - 1 - board.take_ticket();
  const u64 begin = parts.begin_of(partition), cut = cuts[partition];
  const u32 size = parts.begin_of(partition + 1) - begin, moved = cuts[partition + 1] - cut;
  u32* read = (u32*)board.notices;

  const Merger<T> merger(lane_id() == 0 ? moved : lane_id() == 1 ? size - moved : 0, 1, codec);
  merger.load([&](u32 way) { return way ? parts.later + (begin - cut) : parts.earlier + cut; });
  if (threadIdx.x == 0) {
    const u32 under_first = lesser<u32>(moved, TILE - cut % TILE);
    __threadfence();
    if (under_first) atomicAdd(read + cut / TILE, under_first);
    if (moved > under_first) atomicAdd(read + cut / TILE + 1, moved - under_first);
  }
  merger.merge();
  if (threadIdx.x == 0 && begin < parts.earlier_length) {
    while (*(volatile u32*)(read + partition) < TILE) __nanosleep(20);
    __threadfence();
  }
  __syncthreads();
  merger.store(parts.earlier + begin, size);
}

}  // namespace serrate
