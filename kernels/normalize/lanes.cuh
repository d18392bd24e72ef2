// Reading and writing part of one row with a team of lanes, which take its elements in turn.
#pragma once
#include "../common/load.cuh"

namespace serrate {

// How many of `left` elements, the first of them this lane's, fall to it in one chunk. `lanes` is a
// power of two.
INLINE u32 lane_count(i32 left, u32 lanes) {
  return lesser<u32>((greater(left, 0) + lanes - 1) >> (31 - __clz(lanes)), CHUNK);
}

// What falls to one lane: `count` elements from `first` on, `lanes` apart. They are worked on as
// `W`.
template <class T, class W>
struct LaneShare {
  T* first;
  u32 lanes, count;

  // Zeros follow them. The LAST reading lets them leave the cache.
  template <bool LAST = false>
  INLINE Chunk<W> read() const {
    Chunk<W> values = {};
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) values[k] = LAST ? read_once(first + k * lanes) : first[k * lanes];
    }
    return values;
  }

  INLINE void write(const Chunk<W>& values) const {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) write_once(first + k * lanes, T(values[k]));
    }
  }
};

}  // namespace serrate
