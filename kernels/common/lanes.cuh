// Reading and writing part of one row with a team of lanes, which take its elements in turn.
#pragma once
#include "widen.cuh"

namespace serrate {

// How many of `left` elements, the first of them this lane's, fall to it in one chunk. `lanes` is a
// power of two.
INLINE u32 lane_count(i32 left, u32 lanes) {
  return lesser<u32>((greater(left, 0) + lanes - 1) >> (31 - __clz(lanes)), CHUNK);
}

// What falls to one lane: `count` elements from `cell` on, `lanes` apart.
struct LaneShare {
  Cell cell;
  u32 lanes, count;

  // Zeros follow them. The LAST reading lets them leave the cache.
  template <bool LAST = false, class T>
  INLINE Chunk<T> read(const AnyRows<T>& from) const {
    return from.is_native() ? read_as<T, LAST>(from.template as<T>()) : read_narrower(*this, from);
  }

  template <class T>
  INLINE void write(const AnyRows<T>& to, const Chunk<T>& values) const {
    to.is_native() ? write_as(to.template as<T>(), values) : write_narrower(*this, to, values);
  }

 private:
  template <class T, bool LAST = false, class Element>
  INLINE Chunk<T> read_as(const Rows<Element>& rows) const {
    const Element* first = rows.at(cell);
    Chunk<T> values = {};
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) values[k] = T(LAST ? read_once(first + k * lanes) : first[k * lanes]);
    }
    return values;
  }

  template <class T, class Element>
  INLINE void write_as(const Rows<Element>& rows, const Chunk<T>& values) const {
    Element* first = rows.at(cell);
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) write_once(first + k * lanes, Element(values[k]));
    }
  }

  template <class T>
  static __device__ __noinline__ Chunk<T> read_narrower(LaneShare share, AnyRows<T> from) {
    return from.narrower([&](auto rows) { return share.read_as<T>(rows); });
  }

  template <class T>
  static __device__ __noinline__ void write_narrower(LaneShare share, AnyRows<T> to,
                                                     Chunk<T> values) {
    to.narrower([&](auto rows) { share.write_as(rows, values); });
  }
};

}  // namespace serrate
