// How a row program reads and writes memory.
#pragma once
#include "../common/first_bad.cuh"
#include "../common/number.cuh"
#include "../common/tuning.cuh"

namespace serrate {

enum class Action : u32 { STORE, TALLY, REPORT };

// A program never writes what it reads, so its loads may start ahead of its stores.
template <class T>
INLINE T load(const T* address) {
  return bit_cast<T>(__ldg((const Bits<T>*)address));
}

// A predicated load, which gives zero unless `wanted`. The compiler cannot move it into the branch
// that uses it, so it overlaps with other loads.
template <class T>
INLINE T load_ahead(const T* address, bool wanted) {
#ifdef __CUDA_ARCH__
#define LOAD_IF(type, kind)                                                                 \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc." type " %0, [%1]; }" \
               : "+" kind(word)                                                             \
               : "l"(address), "r"(u32(wanted)))
  Wider<u32, Bits<T>> word = 0;
  if constexpr (sizeof(T) == 1) LOAD_IF("u8", "r");
  if constexpr (sizeof(T) == 2) LOAD_IF("u16", "r");
  if constexpr (sizeof(T) == 4) LOAD_IF("u32", "r");
  if constexpr (sizeof(T) == 8) LOAD_IF("u64", "l");
#undef LOAD_IF
  return bit_cast<T>(Bits<T>(word));
#else
  return wanted ? load(address) : bit_cast<T>(Bits<T>(0));
#endif
}

// An array of `u64` sums. A block keeps the low 32 bits of the first ROOM in shared memory, and
// adds everything else straight to global memory.
template <u32 ROOM>
class alignas(16) Tallies {
 public:
  // The whole block calls this before it adds any, and `flush` afterwards, each behind a barrier.
  INLINE void clear() {
    for (u32 at = threadIdx.x; at < ROOM / 4; at += blockDim.x) ((uint4*)low_words)[at] = {};
  }

  // Adds one, at most once for each row. No block takes 2^32 rows, so the low word cannot overflow.
  INLINE void count(u64* sums, u64 at) {
    if (LIKELY(at < ROOM)) {
      atomicAdd(low_words + at, 1);
    } else {
      atomicAdd(sums + at, 1);
    }
  }

  INLINE void add(u64* sums, u64 at, u64 amount) {
    if (LIKELY(at < ROOM)) {
      const u32 low = amount, before = atomicAdd(low_words + at, low);
      amount = u64(u32(amount >> 32) + (before + low < before)) << 32;
    }
    if (amount) atomicAdd(sums + at, amount);
  }

  INLINE void flush(u64* sums) const {
    for (u32 at = threadIdx.x; at < ROOM; at += blockDim.x) {
      if (low_words[at]) atomicAdd(sums + at, u64(low_words[at]));
    }
  }

 private:
  u32 low_words[ROOM];
};

}  // namespace serrate
