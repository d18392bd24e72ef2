// A bitonic sort across a team of 2^n neighbouring threads, each with its keys in registers.
//
// A thread holds 8, 16, 20 or 24 keys. With only one such size, a run that just overflows a team
// would be padded to twice its length.
//
// Threads exchange keys through a matrix in shared memory, which has a line for each thread. A
// thread takes three steps of the network at once on eight keys of one column. That moves far less
// data than a shuffle for each step, and moving data is what limits the speed.
#pragma once
#include "network.cuh"
#include "sorting.cuh"

namespace serrate {

// The keys of one column that a thread merges at once. A thread's own keys number COLUMN or CHUNK,
// or more in steps of COLUMN / 2.
constexpr u32 COLUMN = 8;
static_assert(CHUNK == 2 * COLUMN && MOST_THREAD_KEYS == 3 * COLUMN);

// Wider keys have neither the registers nor the shared memory for more than a chunk.
template <class Key>
constexpr u32 most_thread_keys = sizeof(Key) == sizeof(u32) ? MOST_THREAD_KEYS : CHUNK;

template <class Key>
class Exchange {
 public:
  // Keys in the widest access.
  static constexpr u32 PER_PACK = sizeof(u128) / sizeof(Key);

  // Where a line starts. Gaps between lines prevent bank conflicts.
  static constexpr INLINE u32 offset(u32 line) {
    return line * most_thread_keys<Key> + line / (sizeof(Key) == 4 ? 4 : 1) * PER_PACK;
  }

  static INLINE Key* line(u32 line) {
    alignas(u128) __shared__ Key keys[offset(THREADS)];
    return keys + offset(line);
  }

  // The network's steps between lines `distance` apart, and then half as far, down to NEAREST. They
  // stay within each COLUMN * STRIDE lines, and so do the threads that take them.
  template <u32 STRIDE, u32 NEAREST>
  static INLINE void merge_lines(u32 distance, u32 columns) {
    const u32 group = threadIdx.x / COLUMN,
              first = group / STRIDE * STRIDE * COLUMN + group % STRIDE;
#pragma unroll 1
    for (u32 turn = threadIdx.x % COLUMN; turn < columns; turn += COLUMN) {
      // With 64-bit keys, gaps alone leave bank conflicts, so groups start in different columns.
      const u32 column = sizeof(Key) == 4 ? turn : (turn + group * COLUMN - offset(first)) % CHUNK;
      Key* top = line(first) + column;
      Array<Key, COLUMN> keys;
#pragma unroll
      for (u32 k = 0; k < COLUMN; k++) keys[k] = top[offset(k * STRIDE)];
#pragma unroll
      for (u32 apart = COLUMN / 2; apart * STRIDE >= NEAREST; apart /= 2) {
        if (apart * STRIDE > NEAREST && apart * STRIDE > distance) continue;
#pragma unroll
        for (u32 k = 0; k < COLUMN; k++) {
          if (!(k & apart)) order_pair(keys[k], keys[k | apart]);
        }
      }
#pragma unroll
      for (u32 k = 0; k < COLUMN; k++) top[offset(k * STRIDE)] = keys[k];
    }
  }
};

// One thread's keys. The threads of a warp all have as many, and take each step together.
template <class Key>
class ThreadKeys {
 public:
  static constexpr u32 LARGE = most_thread_keys<Key>, MIDDLING = CHUNK + COLUMN / 2;

  const u32 size;
  Array<Key, LARGE> keys;

  // Takes the least size that holds the `count` of every lane.
  INLINE explicit ThreadKeys(u32 count) : size(size_for(count)) {}

  // Calls `visit(k)` for every STEP-th key.
  template <u32 STEP = 1, u32 BEGIN = 0, class Visit>
  INLINE void each(Visit visit) const {
    if constexpr (BEGIN < LARGE) {
      if (BEGIN > 0 && size <= BEGIN) return;
#pragma unroll
      for (u32 k = BEGIN; k < next_size(BEGIN); k += STEP) visit(k);
      each<STEP, next_size(BEGIN)>(visit);
    }
  }

  // Leaves the least keys in the team's first thread, and so on. In a team of several, each holds
  // at least a chunk, unless the team is idle. For teams wider than a warp, the whole block calls
  // it together.
  INLINE void sort(u32 team) {
    // A merge needs its second half to fall, so that half is sorted with its keys inverted.
    const u32 member = threadIdx.x & (team - 1);
    if (team > 1) invert_if(member & 1);
    sort_alone();
#pragma unroll 1
    for (u32 sorted = 1; sorted < team; sorted *= 2) {
      invert_if((member ^ member / 2) & sorted);
      if (sorted == 1) {
        merge_with_neighbour(member & 1);
      } else {
        merge_through_exchange(sorted);
      }
      sort_bitonic_alone();
    }
  }

  INLINE void write_line() const {
    each<PER_PACK>([&](u32 k) { *(KeyPack*)(own_line() + k) = pack_from(k); });
  }

 private:
  static constexpr u32 PER_PACK = Exchange<Key>::PER_PACK;
  struct alignas(u128) KeyPack : Array<Key, PER_PACK> {};

  static constexpr INLINE u32 next_size(u32 size) {
    return size + (size < CHUNK ? COLUMN : COLUMN / 2);
  }

  static INLINE u32 size_for(u32 count) {
    u32 size = COLUMN;
#pragma unroll
    for (u32 tried = COLUMN; tried < LARGE; tried = next_size(tried)) {
      if (__any_sync(ALL_LANES, count > tried)) size = next_size(tried);
    }
    return size;
  }

  static INLINE Key* own_line() { return Exchange<Key>::line(threadIdx.x); }

  INLINE KeyPack pack_from(u32 first) const {
    KeyPack pack;
#pragma unroll
    for (u32 k = 0; k < PER_PACK; k++) pack[k] = keys[first + k];
    return pack;
  }

  INLINE void read_line() {
    each<PER_PACK>([&](u32 first) {
      const KeyPack pack = *(const KeyPack*)(own_line() + first);
#pragma unroll
      for (u32 k = 0; k < PER_PACK; k++) keys[first + k] = pack[k];
    });
  }

  // 32-bit keys are inverted with a multiply-add, which leaves the integer unit free for
  // comparisons.
  INLINE void invert_if(bool condition) {
    const Key ones = condition ? ~Key(0) : 0;
    each([&](u32 k) { keys[k] = sizeof(Key) == 4 ? keys[k] * (ones | 1) + ones : keys[k] ^ ones; });
  }

  INLINE void sort_alone() {
    sort_items<COLUMN>(keys);
    if (size == COLUMN) return;
    sort_items<COLUMN, COLUMN>(keys);
    merge_halves<CHUNK>(keys);
    if constexpr (LARGE > CHUNK) {
      if (size == CHUNK) return;
#pragma unroll
      for (u32 k = MIDDLING; k < LARGE; k++) keys[k] = size == LARGE ? keys[k] : ~Key(0);
      sort_items<COLUMN, CHUNK>(keys);
      merge_halves<2 * CHUNK>(keys);
    }
  }

  INLINE void sort_bitonic_alone() {
    if (size == CHUNK) sort_bitonic<CHUNK>(keys);
    if constexpr (LARGE > CHUNK) {
      if (size == MIDDLING) sort_bitonic<MIDDLING>(keys);
      if (size == LARGE) sort_bitonic<LARGE>(keys);
    }
  }

  // A lone step is cheaper as a shuffle.
  INLINE void merge_with_neighbour(bool upper) {
    each([&](u32 k) {
      const Key theirs = __shfl_xor_sync(ALL_LANES, keys[k], 1);
      keys[k] = (theirs < keys[k]) != upper ? theirs : keys[k];
    });
  }

  // The steps between threads `distance` apart, and then half as far, down to neighbours.
  INLINE void merge_through_exchange(u32 distance) {
    write_line();
    if (distance >= WARP) {
      // Each thread works on lines of other teams here, which may have more keys.
      const u32 columns = LARGE > CHUNK && __syncthreads_or(size > CHUNK) ? LARGE : CHUNK;
      if (LARGE == CHUNK) __syncthreads();
      Exchange<Key>::template merge_lines<THREADS / COLUMN, WARP>(distance, columns);
      __syncthreads();
    }
    __syncwarp();
    if (distance >= COLUMN) {
      Exchange<Key>::template merge_lines<WARP / COLUMN, COLUMN>(distance, size);
      __syncwarp();
    }
    Exchange<Key>::template merge_lines<1, 1>(distance, size);
    __syncwarp();
    read_line();
  }
};

}  // namespace serrate
