// Reading and writing part of one row with a team of lanes, which take its elements in turn.
#pragma once
#include "widen.cuh"

namespace serrate {

// How many of `left` elements, the first of them this lane's, fall to it in one chunk. `lanes` is a
// power of two.
INLINE u32 lane_count(i32 left, u32 lanes) {
  return lesser<u32>((greater(left, 0) + lanes - 1) >> (31 - __clz(lanes)), CHUNK);
}

// What falls to one lane: `count` elements from some cell on, `lanes` apart.
template <class T>
class LaneShare {
 public:
  INLINE LaneShare(const AnyRows<T>& rows, Cell cell, u32 lanes, u32 count)
      : count(count), rows(rows), lanes(lanes) {
    const auto at = [&](auto rows) { return (char*)rows.at(cell); };
    first = rows.is_native() ? at(rows.template as<T>()) : rows.narrower(at);
  }

  // Zeros follow them. The LAST reading lets them leave the cache.
  template <bool LAST = false>
  INLINE Chunk<T> read() const {
    if (!rows.is_native()) return read_narrower(first, rows.kind, lanes, count);
    return read_from<LAST>((const T*)first, lanes, count);
  }

  INLINE void write(const Chunk<T>& values) const {
    if (!rows.is_native()) return write_narrower(first, rows.kind, lanes, count, values);
    write_to((T*)first, lanes, count, values);
  }

  const u32 count;

 private:
  template <bool LAST, class Element>
  static INLINE Chunk<T> read_from(const Element* first, u32 lanes, u32 count) {
    Chunk<T> values = {};
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) values[k] = T(LAST ? read_once(first + k * lanes) : first[k * lanes]);
    }
    return values;
  }

  template <class Element>
  static INLINE void write_to(Element* first, u32 lanes, u32 count, const Chunk<T>& values) {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < count) write_once(first + k * lanes, Element(values[k]));
    }
  }

  // These take few arguments, or their callers would run short of registers.
  static __device__ __noinline__ Chunk<T> read_narrower(char* first, Kind kind, u32 lanes,
                                                        u32 count) {
    return AnyRows<T>{{first}, kind}.narrower(
        [&](auto rows) { return read_from<false>(rows.base, lanes, count); });
  }

  static __device__ __noinline__ void write_narrower(char* first, Kind kind, u32 lanes, u32 count,
                                                     Chunk<T> values) {
    AnyRows<T>{{first}, kind}.narrower(
        [&](auto rows) { write_to(rows.base, lanes, count, values); });
  }

  const AnyRows<T>& rows;
  const u32 lanes;
  char* first;
};

}  // namespace serrate
