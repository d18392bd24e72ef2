// The second stage of a sort, for rows longer than a tile: passes that each merge groups of
// MERGE_WAYS runs. A pass cuts its output, from each row's start, into stretches of TILE elements.
// One kernel finds which piece of each run belongs to a stretch, and the next merges those pieces.
#pragma once
#include "sorting.cuh"

namespace serrate {

static_assert(TILE / ROOM + MERGE_WAYS <= THREADS && MERGE_WAYS * WARP <= THREADS);

// The stretch that holds a tile's first slot.
struct Stretch {
  u64 row, row_begin, row_length;
  u64 cuts[MERGE_WAYS];  // how much of each run comes before the stretch's end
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

// Finds how many of the group's `wanted` least values each run has, with a lane for each run. Of
// the runs' next `step` values, those that end lowest are all wanted, as long as `step` from every
// run would not be too many.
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

// MERGE_WAYS neighbouring lanes find each tile's stretch.
template <class T>
INLINE void find_stretches(const Shape& shape, const Buffers<T>& buffers, const Codec<T>& codec,
                           u64 run, Stretch* stretches) {
  const u64 index = thread_in_grid() / MERGE_WAYS;
  const Tile tile(shape, lesser<u64>(index, shape.tiles - 1));
  const u64 row = tile.first_row + leading_row(tile);
  const u64 begin = shape.begin_of(row), length = shape.length_of(row);

  const u64 first = (tile.begin - begin) / TILE * TILE;
  const Group group(first, length, run);
  const u64 wanted = first + TILE - group.begin;
  const bool is_cut = length > run && wanted < group.size;
  const T* values = buffers.row(row, begin, length, run) + group.begin;
  const u64 cut = find_cut(values, group, is_cut ? wanted : 0, codec);
  if (index >= shape.tiles) return;
  Stretch& stretch = stretches[index];
  const u32 way = lane_id() % MERGE_WAYS;
  stretch.cuts[way] = cut;
  if (way == 0) stretch.row = row, stretch.row_begin = begin, stretch.row_length = length;
}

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

// Merges the pieces in pairs until one is left. Lane `i` holds the first thread of piece `i`.
template <class Key>
INLINE void merge_pieces(Key* staged, u32 first_thread, u32 levels) {
  u32 way = 0;
#pragma unroll
  for (u32 step = MERGE_WAYS / 2; step > 0; step /= 2) {
    if (shuffle(first_thread, way + step) <= threadIdx.x) way += step;
  }
#pragma unroll 1
  for (u32 half = 1; half < 1u << levels; half *= 2) {
    const auto edge = [&](u32 i) { return ROOM * shuffle(first_thread, (way & -(2 * half)) + i); };
    const u32 begin = edge(0), middle = edge(half), end = edge(2 * half);
    const u32 skipped = threadIdx.x * ROOM - begin;
    const bool busy = threadIdx.x * ROOM < end;
    Array<Key, ROOM> merged;
    if (busy) merged = merge_pair(staged, begin, middle, end, skipped);
    __syncthreads();
    if (busy) {
      const auto part = Piece<Key>::between(staged, begin, end, way & 2 * half).from(skipped);
#pragma unroll
      for (u32 k = 0; k < ROOM; k++) part[k] = merged[k];
    }
    __syncthreads();
  }
}

// Writes the stretch from position `first` on. `before` and `after` are the cuts at its two ends.
template <class T>
INLINE void merge_stretch(const T* from, T* to, u64 length, u64 first, u64 run, u64 before,
                          u64 after, const Codec<T>& codec) {
  using Key = KeyOf<T>;
  __shared__ Key staged[THREADS * ROOM];
  const Group group(first, length, run);
  if (first == group.begin) before = 0;
  if (first + TILE >= group.begin + group.size) after = group.size_of(lane_id());
  const u32 size = lane_id() < MERGE_WAYS ? after - before : 0, threads = div_ceil(size, ROOM);
  const u32 first_thread = warp_scan<Add<u32>, 2 * MERGE_WAYS>(threads) - threads;

  // Each piece is loaded by an equal share of the warps.
  const u32 levels = group.levels(), loaders = THREADS >> levels;
  const u32 way = threadIdx.x << levels >> ceil_log2(THREADS);
  const T* source = from + group.begin + way * run + shuffle(before, way);
  const i32 count = shuffle(size, way), begin = ROOM * shuffle(first_thread, way);
  const i32 padded = ROOM * shuffle(threads, way);
  const auto piece = Piece<Key>::between(staged, begin, begin + padded, way % 2);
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

  merge_pieces(staged, first_thread, levels);
  T* target = to + first + threadIdx.x;
  const i32 left = lesser<u64>(length - first, TILE) - threadIdx.x;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    const Key key = i32(k * THREADS) < left ? staged[stripe_slot(k)] : 0;
    store_below(k * THREADS, left, target + k * THREADS, codec.decode(key));
  }
}

// Writes the stretches that end in this block's tile: the one that holds its first slot, and the
// next if the row ends here too.
template <class T>
INLINE void merge_runs(const Stretch* stretches, const Buffers<T>& buffers, const Codec<T>& codec,
                       u64 run) {
  const Stretch& stretch = stretches[blockIdx.x];
  const u32 way = lane_id() % MERGE_WAYS;
  u64 before = stretches[greater(blockIdx.x, 1u) - 1].cuts[way];
  const u64 after = stretch.cuts[way];
  const u64 row = stretch.row, begin = stretch.row_begin, length = stretch.row_length;
  if (length <= run) return;

  const T* from = buffers.row(row, begin, length, run);
  T* to = buffers.row(row, begin, length, run * MERGE_WAYS);
  const u64 position = u64(blockIdx.x) * TILE - begin;
#pragma unroll 1
  for (u64 first = position / TILE * TILE;; first += TILE, before = after) {
    merge_stretch(from, to, length, first, run, before, after, codec);
    if (first + TILE >= length || length > position + TILE) return;
    __syncthreads();
  }
}

}  // namespace serrate
