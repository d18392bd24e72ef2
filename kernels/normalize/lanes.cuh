// Reading and writing part of one row with a team of lanes, which take its elements in turn.
#pragma once
#include "../common/load.cuh"

namespace serrate {

// How many elements this lane takes, at most CHUNK, if `left` remain from its first on. `lanes` is
// a power of two.
INLINE u32 lane_count(i32 left, u32 lanes) {
  return lesser<u32>((greater(left, 0) + lanes - 1) >> (31 - __clz(lanes)), CHUNK);
}

// What falls to one lane: `count` elements from `first` on, `lanes` apart. They are worked on as
// `W`.
template <class T, class W>
struct LaneShare {
  T* first;
  u32 lanes, count;

  // Pads the chunk with zeros. With LAST, the values may be evicted from the cache first.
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
