// Moving all of a warp's rows to and from memory together.
#pragma once
#include "../common/tile.cuh"
#include "effects.cuh"
#include "teams.cuh"

namespace serrate {

// Starts a warp's rows on their way, so that its later rounds need not wait for memory again.
template <class T>
INLINE void prefetch_rows(const T* values, const u64* offsets, u32 rows) {
  const u64 at = load(offsets) + lane_id() * (128 / sizeof(T));
  if (at < load(offsets + rows)) prefetch(values + at);
}

// Threads with a short row each would store to many sectors at once, a few bytes to each. So if all
// of a warp's values fit here, they come here first.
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

  // It stands for the address of the result's first value.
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
