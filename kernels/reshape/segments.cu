// Reversing and joining rows of narrow values, sixteen bytes at a time. ELEMENT is the unsigned
// type of their size, and no array has gaps.
//
// A thread splices a pack of the result from segments: elements of one row that also lie side by
// side in the array that they come from.
#include "../common/pack.cuh"
#include "../common/words.cuh"

using namespace serrate;
using T = ELEMENT;

constexpr u32 P = PACKED<T>, WORDS = PACKED<u32>;
using Words = Pack<u32, WORDS>;

// The rest of a segment, from some element on.
struct Segment {
  const T* values;
  u64 elements;  // in all of `values`
  u64 source;    // which of those the element is
  u64 length;
};

// Zeros stand for what lies outside the array.
static __device__ __noinline__ Words read_near_an_end(const T* values, u64 elements, u64 first) {
  return bit_cast<Words>(
      make_pack<P>([&](u32 k) { return first + k < elements ? values[first + k] : T(0); }));
}

// A pack from element `first` on, which may have wrapped below zero.
INLINE Words read_unaligned(const T* values, u64 elements, u64 first) {
  constexpr u32 PER_WORD = P / WORDS;
  if (!LIKELY(i64(first) >= i64(PER_WORD) && first + P + PER_WORD <= elements))
    return read_near_an_end(values, elements, first);
  const u64 address = u64(values + first);
  const u32* aligned = (const u32*)(address / sizeof(u32) * sizeof(u32));
  const auto words = make_pack<WORDS + 1>([&](u32 k) { return read_only(aligned + k); });
  return make_pack<WORDS>([&](u32 k) {
    return PER_WORD == 1 ? words[k] : __funnelshift_r(words[k], words[k + 1], u32(address) * 8);
  });
}

INLINE Words reversed(const Words& words) {
  constexpr u32 BYTES = sizeof(T) == 1 ? 0x0123 : sizeof(T) == 2 ? 0x1032 : 0x3210;
  return make_pack<WORDS>([&](u32 k) { return __byte_perm(words[WORDS - 1 - k], 0, BYTES); });
}

// The first `count` elements of one pack, and the rest of the other.
INLINE Words spliced(const Words& earlier, const Words& later, u32 count) {
  return make_pack<WORDS>([&](u32 k) {
    const u32 of_later = __funnelshift_lc(0, ~0u, greater(i32(8 * sizeof(T) * count - 32 * k), 0));
    return (earlier[k] & ~of_later) | (later[k] & of_later);
  });
}

INLINE void write_first(T* to, const Words& pack, u32 count) {
  if (LIKELY(count == P)) return write_once((Words*)to, pack);
#pragma unroll
  for (u32 k = 0; k < P; k++) {
    if (k < count) to[k] = bit_cast<Pack<T, P>>(pack)[k];
  }
}

// `segment_at(element, row)` gives a `Segment`, whose sources go down if BACKWARDS. `to` is new.
template <bool BACKWARDS, class SegmentAt>
INLINE void copy_segments(const Tile& tile, T* to, SegmentAt segment_at) {
  tile.prefetch_plan();
#pragma unroll 1
  for (u32 first = threadIdx.x * P; first < tile.size; first += THREADS * P) {
    const u32 count = lesser(tile.size - first, P);
    Words pack = {};
#pragma unroll 1
    for (u32 done = 0, row = tile.search(first); done < count;) {
      // Any number of empty rows may follow one that ends.
      const auto has_ended = [&] { return row < tile.rows && tile.end_of(row) <= first + done; };
      if (done > 0 && has_ended()) {
        row++;
        if (has_ended()) row = tile.search(first + done);
      }
      const auto [values, elements, source, length] =
          segment_at(tile.begin + first + done, tile.first_row + row);
      const Words found =
          read_unaligned(values, elements, BACKWARDS ? source + done - (P - 1) : source - done);
      pack = spliced(pack, BACKWARDS ? reversed(found) : found, done);
      done += lesser<u64>(length, P);
    }
    write_first(to + tile.begin + first, pack, count);
  }
}

KERNEL(reverse_segments, THREADS, 8)(Shape shape, const T* from, T* to) {
  const Tile tile(shape, blockIdx.x);
  prefetch_same_rows(tile, shape, from);
  copy_segments<true>(tile, to, [&](u64 element, u64 row) {
    const u64 left = shape.begin_of(row + 1) - element;
    return Segment{from, shape.elements, shape.begin_of(row) + left - 1, left};
  });
}

// Each row of `shape` is that of the first array, and then that of the second.
KERNEL(join_segments, THREADS, 8)
(Shape shape, Shape first_shape, const T* first, Shape second_shape, const T* second, T* to) {
  const Tile tile(shape, blockIdx.x);
  prefetch_same_rows(tile, first_shape, first), prefetch_same_rows(tile, second_shape, second);
  copy_segments<false>(tile, to, [&](u64 element, u64 row) {
    const u64 first_end = first_shape.begin_of(row + 1),
              second_end = second_shape.begin_of(row + 1);
    const u64 in_first = element - second_shape.begin_of(row), in_second = element - first_end;
    return in_first < first_end
               ? Segment{first, first_shape.elements, in_first, first_end - in_first}
               : Segment{second, second_shape.elements, in_second, second_end - in_second};
  });
}
