// Radix select: finding the key of a given rank, a digit at a time from the top.
#pragma once
#include "../common/block.cuh"

namespace serrate {

constexpr u32 SEARCH_BINS = 1 << SEARCH_DIGIT_BITS, BINS_PER_THREAD = SEARCH_BINS / THREADS;

// A block's counts of the next digit.
INLINE u32* digit_counts() {
  alignas(u128) __shared__ u32 counts[SEARCH_BINS];
  return counts;
}

// The wanted key starts with the bits of `prefix`, and has `rank` lesser ones among the `count`
// that do. The whole block works on it together.
template <class Key>
struct Search {
  Key prefix;
  u32 bits_left;
  u64 rank, count;

  INLINE u32 digit_bits() const { return lesser(bits_left, SEARCH_DIGIT_BITS); }
  INLINE u32 shift() const { return bits_left - digit_bits(); }

  // The keys with this prefix are `prefix..=prefix + range()`.
  INLINE Key range() const { return ~Key(0) >> (8 * sizeof(Key) - bits_left); }

  // `each_key(visit)` calls it with this thread's keys.
  template <class EachKey>
  INLINE void count_digits(EachKey each_key) const {
#pragma unroll
    for (u32 k = 0; k < BINS_PER_THREAD; k++) digit_counts()[k * THREADS + threadIdx.x] = 0;
    __syncthreads();
    each_key([&](Key key) {
      const Key offset = key - prefix;
      if (offset <= range()) atomicAdd(digit_counts() + u32(offset >> shift()), 1);
    });
    __syncthreads();
  }

  // The search with one more digit settled.
  template <class Count>
  INLINE Search narrowed(const Count* counts) const {
    __shared__ Search next;
    Array<Count, BINS_PER_THREAD> own;
    Count total = 0;
#pragma unroll
    for (u32 k = 0; k < BINS_PER_THREAD; k++)
      total += own[k] = counts[threadIdx.x * BINS_PER_THREAD + k];
    Count left = Count(rank) - block_scan<Add<Count>>(total).before;
    if (left < total) {
#pragma unroll
      for (u32 k = 0; k < BINS_PER_THREAD; k++) {
        const Key digit = threadIdx.x * BINS_PER_THREAD + k;
        if (left < own[k]) next = {prefix | digit << shift(), shift(), left, own[k]};
        left -= own[k];
      }
    }
    __syncthreads();
    return next;
  }

  // With every digit settled.
  template <class EachKey>
  INLINE Search completed(EachKey each_key) const {
    Search search = *this;
#pragma unroll 1
    while (search.bits_left) {
      search.count_digits(each_key);
      search = search.narrowed(digit_counts());
    }
    return search;
  }
};

}  // namespace serrate
