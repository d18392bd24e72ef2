// The first stage of a sort. Rows are cut, from their starts, into runs of at most TILE elements,
// and a block sorts the runs that end in its tile.
//
// A run goes to a team of 2^n threads, the fewest that can hold it in their chunks. The block lists
// its runs by that `n`, their class, so that the threads of a warp all take the same steps.
#pragma once
#include "../common/load.cuh"
#include "network.cuh"
#include "sorting.cuh"

namespace serrate {

constexpr u32 CLASSES = 9;
static_assert(1 << (CLASSES - 1) == THREADS);

// The run of a row that ends at position `end`.
struct Run {
  u64 row, row_begin, row_length;
  u64 end;

  INLINE u32 size() const { return end ? u32(end - 1) % TILE + 1 : 0; }
};

// The runs that end in a tile: the last of each row that ends there, and perhaps one that holds
// the first slot and is not its row's last. The whole block makes it together.
class RunLists {
 public:
  INLINE explicit RunLists(const Tile& tile) : tile(tile), crowded(tile.rows > CROWD) {
    if (threadIdx.x < CLASSES) counts()[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x == THREADS - 1 && tile.shape.longest > TILE) {
      const Run run = named(INNER);
      if (run.end < run.row_length) add(INNER, CLASSES - 1);
    }
    const u32 names = crowded ? tile.size : tile.rows;
#pragma unroll 1
    for (u32 name = threadIdx.x; name - lane_id() < names; name += THREADS) {
      enlist(name, name < names && is_named(name) ? named(name).size() : 0);
    }
    __syncthreads();
  }

  INLINE u32 count(u32 run_class) const { return counts()[run_class]; }
  INLINE Run get(u32 run_class, u32 i) const { return named(list(run_class)[i]); }

 private:
  // A last run is named by its row or, among a crowd of empty rows, by its last slot.
  static constexpr u32 INNER = 0xFFFF;

  INLINE bool is_named(u32 name) const {
    if (!crowded) return true;
    const u32 row = tile.search(name);
    return row < tile.rows && tile.end_of(row) == name + 1;
  }

  INLINE Run named(u32 name) const {
    const u32 local = name == INNER ? leading_row(tile) : crowded ? tile.search(name) : name;
    const u64 row = tile.first_row + local;
    if (local && name != INNER) {
      const u32 begin = tile.end_of(local - 1), length = tile.end_of(local) - begin;
      return {row, tile.begin + begin, length, length};
    }
    const u64 begin = tile.shape.begin_of(row), length = tile.shape.length_of(row);
    return {row, begin, length, name == INNER ? ((tile.begin - begin) / TILE + 1) * TILE : length};
  }

  // The smallest runs can be many, so a warp adds them together.
  INLINE void enlist(u32 name, u32 size) {
    const bool small = size > 0 && size <= CHUNK;
    const u32 smalls = __ballot_sync(ALL_LANES, small);
    u32 first = 0;
    if (lane_id() == 0 && smalls) first = atomicAdd(counts(), __popc(smalls));
    first = shuffle(first, 0);
    if (small) list(0)[first + __popc(smalls & ((1u << lane_id()) - 1))] = name;
    if (size > CHUNK) add(name, 32 - __clz((size - 1) / CHUNK));
  }

  INLINE void add(u32 name, u32 run_class) {
    list(run_class)[atomicAdd(counts() + run_class, 1)] = name;
  }

  static INLINE u32* counts() {
    __shared__ u32 counts[CLASSES];
    return counts;
  }

  // Runs above class 0 fill more than half their teams, so each list needs half the room of the
  // last.
  static INLINE u16* list(u32 run_class) {
    __shared__ u16 names[2 * THREADS + TILE];
    return names + (2 * THREADS >> run_class);
  }

  const Tile& tile;
  const bool crowded;
};

// Compares each key with one of the thread `threadIdx.x ^ mask`, and leaves the lesser in the lower
// thread. A MIRRORED step pairs the first key with the last.
template <bool MIRRORED, class Key>
INLINE void exchange(Array<Key, CHUNK>& keys, u32 mask, Key* staged) {
  Array<Key, CHUNK> theirs;
  if (mask < WARP) {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) theirs[k] = __shfl_xor_sync(ALL_LANES, keys[k], mask);
  } else {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) staged[threadIdx.x * ROOM + k] = keys[k];
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) theirs[k] = staged[(threadIdx.x ^ mask) * ROOM + k];
    __syncthreads();
  }
  const bool lower = threadIdx.x < (threadIdx.x ^ mask);
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    const Key other = theirs[MIRRORED ? CHUNK - 1 - k : k];
    keys[k] = lower ? min(keys[k], other) : max(keys[k], other);
  }
}

// A bitonic sort across each `team` neighbouring threads.
template <class Key>
INLINE void sort_in_team(Array<Key, CHUNK>& keys, u32 team, Key* staged) {
  sort_items<CHUNK>(keys);
#pragma unroll 1
  for (u32 sorted = 1; sorted < team; sorted *= 2) {
    exchange<true>(keys, 2 * sorted - 1, staged);
#pragma unroll 1
    for (u32 distance = sorted / 2; distance > 0; distance /= 2) {
      exchange<false>(keys, distance, staged);
    }
    sort_bitonic(keys);
  }
}

// Where a thread's sorted chunk goes, and how much of it is not padding.
template <class T>
struct alignas(16) Destination {
  T* first;
  i32 count;

  static INLINE Destination& of(u32 thread) {
    __shared__ Destination destinations[THREADS];
    return destinations[thread];
  }
};

// A warp writes its chunks two at a time, so that neighbouring lanes write neighbouring values.
template <class T, class Key>
INLINE void store_chunks(const Array<Key, CHUNK>& keys, const Codec<T>& codec, Key* staged) {
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) staged[threadIdx.x * ROOM + k] = keys[k];
  __syncwarp();
  // Chunks that are CHUNK threads apart lie in different banks.
  const u32 item = threadIdx.x % CHUNK, first_owner = threadIdx.x - item;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    const Destination<T> to = Destination<T>::of(first_owner + k);
    const T value = codec.decode(staged[(first_owner + k) * ROOM + item]);
    store_below(item, to.count, to.first + item, value);
  }
  __syncwarp();
}

template <class T>
INLINE void sort_runs(const Shape& shape, const Rows<const T>& from, const Buffers<T>& to,
                      const Codec<T>& codec) {
  __shared__ KeyOf<T> staged[THREADS * ROOM];
  prefetch_values(shape, blockIdx.x, from);
  const Tile tile(shape, blockIdx.x);
  tile.prefetch_plan();
  const RunLists lists(tile);
  const T padding = codec.decode(codec.LAST);

  // Warps take turns, from one class to the next. Teams wider than a warp need the block in step.
  u32 turn = threadIdx.x;
#pragma unroll 1
  for (u32 run_class = CLASSES; run_class-- > 0;) {
    const u32 team = 1 << run_class, runs = lists.count(run_class);
    const u32 together = team > WARP ? THREADS : WARP;
    const u32 threads = (runs * team + together - 1) & -together;
#pragma unroll 1
    for (; turn < threads; turn += THREADS) {
      const u32 i = turn >> run_class, member = turn & (team - 1);
      const Run run = lists.get(run_class, lesser(i, runs - 1));
      const u32 size = i < runs ? run.size() : 0;
      const u64 first = run.end - size;

      // Any order will do, so neighbouring threads read neighbouring values.
      const T* source = from.row(run.row, run.row_begin) + first + member;
      const u32 count = (size + team - 1 - member) >> run_class;
      Array<KeyOf<T>, CHUNK> keys;
#pragma unroll
      for (u32 k = 0; k < CHUNK; k++) {
        keys[k] = padding;
        load_below(k, count, offset_bytes(source, u64(team) * (k * u32(sizeof(T)))), keys[k]);
      }
      T* target = to.row(run.row, run.row_begin, run.row_length, TILE) + first;
      Destination<T>::of(threadIdx.x) = {target + member * CHUNK, i32(size - member * CHUNK)};
#pragma unroll
      for (u32 k = 0; k < CHUNK; k++) keys[k] = codec.encode(keys[k]);
      sort_in_team(keys, team, staged);
      store_chunks(keys, codec, staged);
    }
    turn -= threads;
  }
}

}  // namespace serrate
