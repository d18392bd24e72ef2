// Moving all of a warp's rows to and from memory together.
#pragma once
#include "../common/tile.cuh"
#include "effects.cuh"
#include "teams.cuh"

namespace serrate {

// Prefetches a warp's rows, so that its later rounds need not wait for memory again.
template <class T>
INLINE void prefetch_elements(const T* values, const u64* offsets, u32 rows) {
  const u64 at = load(offsets) + lane_id() * (128 / sizeof(T));
  if (at < load(offsets + rows)) prefetch(values + at);
}

// Gathers a warp's results in shared memory, if they fit, and stores them in whole lines. Threads
// with a short row each would otherwise store a few bytes to each of many sectors.
template <class T, u32 ROOM>
class Window {
 public:
  // The whole warp calls this with its rows' offsets before it stores any, and `close` afterwards.
  INLINE void open(T* values, const u64* offsets, u32 rows) {
    const u64 begin = load(offsets), length = load(offsets + rows) - begin;
    if (lane_id() == 0) {
      home = values + begin, kept = length <= ROOM ? length : 0;
      origin = kept ? (T*)(u64(room) - begin * sizeof(T)) : values;
    }
    __syncwarp();
  }

  // What to use in place of the address of the result's first value.
  INLINE T* base() const { return origin; }

  // It writes undefined values for a row that is done in pieces, whose own launch comes later and
  // overwrites them.
  INLINE void close() const {
    T* const to = home;
    const i32 end = kept;
#pragma unroll 4
    for (i32 at = lane_id() - u64(to) / sizeof(T) % WARP; at < end; at += WARP) {
      if (at >= 0) to[at] = room[at];
    }
    __syncwarp();
  }

 private:
  T *origin, *home;
  u32 kept;
  T room[ROOM];
};

template <class T, u32 ROOM, u32 NAME>
INLINE Window<T, ROOM>& window() {
  __shared__ Window<T, ROOM> of_warps[PROGRAM_THREADS / WARP];
  return of_warps[warp_id()];
}

}  // namespace serrate
