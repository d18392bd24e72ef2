// The second stage of a sort, for rows longer than a tile: passes that each merge groups of
// MERGE_WAYS runs. A pass cuts its output, from each row's start, into partitions of TILE elements.
// One kernel finds which part of each run belongs to a partition, and the next merges those parts.
#pragma once
#include "merger.cuh"

namespace serrate {

// The partition that holds a tile's first slot.
struct Partition {
  u64 part_begin, part_length;
  u64 cuts[MERGE_WAYS];  // how much of each run comes before the partition's end
};

// The runs that are merged into some position of a row.
struct Group {
  const u64 run, begin, size;

  INLINE Group(u64 position, u64 row_length, u64 run)
      : run(run),
        begin(position & -(run * MERGE_WAYS)),
        size(lesser(row_length - begin, run * MERGE_WAYS)) {}

  INLINE u64 size_of(u32 way) const { return lesser(size - lesser(size, way * run), run); }

  // The rounds of merging pairs that leave one run.
  INLINE u32 levels() const { return ceil_log2(((size - 1) >> ceil_log2(run)) + 1); }
};

// A multiway merge path search: finds how many of the group's `wanted` least values each run has,
// with a lane for each run. It takes `step` values at a time from the run whose `step`-th next
// value is least, and halves the step before it could take too many.
template <class T>
INLINE u64 find_cut(const T* values, const Group& group, u64 wanted, const Codec<T>& codec) {
  const u32 way = lane_id() % MERGE_WAYS, levels = group.levels();
  const T* next = values + way * group.run;
  const u32 before = ~0u >> (WARP - 1 - lane_id()) & ~0u << (lane_id() - way);
  u64 left = group.size_of(way);
#pragma unroll 1
  for (u64 step = group.run / 2; step > 0; step /= 2) {
    const u32 spare = step > 1 ? (1 << levels) - 1 : 0;
    i32 steps = greater<i32>((wanted >> ceil_log2(step)) - spare, 0);
    wanted -= steps * step;
    // Each run takes at most this many.
    const i32 room = lesser<u64>(left >> ceil_log2(step), steps);
    i32 taken = 0;
    const T* last = next + (step - 1);
    KeyOf<T> value = 0;
    load_below(0, room, last, value);
#pragma unroll 1
    for (; __any_sync(ALL_LANES, steps > 0); steps--) {
      const KeyOf<T> end = taken < room ? codec.encode(value) : codec.LAST;
      KeyOf<T> lowest = end;
#pragma unroll
      for (u32 mask = 1; mask < MERGE_WAYS; mask *= 2) {
        lowest = min(lowest, __shfl_xor_sync(ALL_LANES, lowest, mask));
      }
      const u32 lowest_lanes = __ballot_sync(ALL_LANES, steps > 0 && taken < room && end == lowest);
      if ((lowest_lanes & before) == 1u << lane_id()) {
        last += step;
        load_below(++taken, room, last, value);
      }
    }
    next += taken * step, left -= taken * step;
  }
  return group.size_of(way) - left;
}

// MERGE_WAYS neighbouring lanes find each tile's partition.
template <class T>
INLINE void find_partitions(const Shape& shape, const TileRange<T>& range, const Codec<T>& codec,
                            u64 run, Partition* partitions) {
  const u64 index = thread_in_grid() / MERGE_WAYS;
  const Tile tile(shape, range.first_tile + lesser<u64>(index, range.tiles - 1));
  const u64 row = tile.first_row + leading_row(tile);
  const auto [begin, length] = range.part_of({shape.begin_of(row), shape.length_of(row)});

  const u64 first = (tile.begin - begin) / TILE * TILE;
  const Group group(first, length, run);
  const u64 wanted = first + TILE - group.begin;
  const bool is_cut = length > run && wanted < group.size;
  const T* values = range.place(row, {begin, length}, run) + group.begin;
  const u64 cut = find_cut(values, group, is_cut ? wanted : 0, codec);
  if (index >= range.tiles) return;
  Partition& partition = partitions[index];
  const u32 way = lane_id() % MERGE_WAYS;
  partition.cuts[way] = cut;
  if (way == 0) partition.part_begin = begin, partition.part_length = length;
}

// Writes the partition from position `first` on. `before` and `after` are the cuts at its two ends.
template <class T>
INLINE void merge_partition(const T* from, T* to, u64 length, u64 first, u64 run, u64 before,
                            u64 after, const Codec<T>& codec) {
  const Group group(first, length, run);
  if (first == group.begin) before = 0;
  if (first + TILE >= group.begin + group.size) after = group.size_of(lane_id());
  const Merger<T> merger(lane_id() < MERGE_WAYS ? after - before : 0, group.levels(), codec);
  merger.load([&](u32 way) { return from + group.begin + way * run + shuffle(before, way); });
  merger.merge();
  merger.store(to + first, lesser<u64>(length - first, TILE));
}

// Writes the partitions that end in this block's tile: the one that holds its first slot, and the
// next if the row ends here too.
template <class T>
INLINE void merge_runs(const Shape& shape, const Partition* partitions, const TileRange<T>& range,
                       const Codec<T>& codec, u64 run) {
  const Partition& partition = partitions[blockIdx.x];
  const u32 way = lane_id() % MERGE_WAYS;
  u64 before = partitions[greater(blockIdx.x, 1u) - 1].cuts[way];
  const u64 after = partition.cuts[way];
  const u64 begin = partition.part_begin, length = partition.part_length;
  if (length <= run) return;
  if (threadIdx.x == 0) prefetch(&partition + THREADS);

  // New ragged rows lie back to back, and are found without their numbers.
  const u32 tile = range.first_tile + blockIdx.x;
  const u64 row = shape.ragged ? 0 : UniformRows(shape, tile).first;
  const T* from = range.place(row, {begin, length}, run);
  T* to = range.place(row, {begin, length}, run * MERGE_WAYS);
  const u64 position = u64(tile) * TILE - begin;
#pragma unroll 1
  for (u64 first = position / TILE * TILE;; first += TILE, before = after) {
    merge_partition(from, to, length, first, run, before, after, codec);
    if (first + TILE >= length || length > position + TILE) return;
    __syncthreads();
  }
}

}  // namespace serrate
