// Giving each row a block, or each section of a long row. The twin of
// src/ops/order/cuda/sections.rs.
//
// Number the elements of all rows from 0. A row of more than `span` elements is cut at each
// multiple of `span` within it but the first. Each of its sections then holds exactly one multiple,
// which serves as the section's number.
#pragma once
#include "../common/load.cuh"
#include "keys.cuh"

namespace serrate {

struct Sections {
  u64 row;
  Span elements;
  u32 first, count;  // none, unless the row is long

  INLINE Sections(const Shape& shape, u64 row, u32 span_bits)
      : row(row), elements{shape.begin_of(row), shape.length_of(row)} {
    const auto multiples_below = [&](u64 end) {
      return u32((end + (1ull << span_bits) - 1) >> span_bits);
    };
    first = multiples_below(elements.begin);
    count = elements.length > 1ull << span_bits
                ? multiples_below(elements.begin + elements.length) - first
                : 0;
  }

  // Those of the row that holds a multiple.
  static INLINE Sections holding(const Shape& shape, u32 multiple, u32 span_bits) {
    return {shape, cell_of(shape, u64(multiple) << span_bits).row, span_bits};
  }

  // The positions of one of them.
  INLINE Span positions(u32 multiple, u32 span_bits) const {
    const u64 begin = multiple == first ? 0 : (u64(multiple) << span_bits) - elements.begin;
    const u64 end = lesser(elements.length, (u64(multiple + 1) << span_bits) - elements.begin);
    return {begin, end - begin};
  }
};

// This thread's striped share of TILE values, of which `count` exist. The rest are `padding`.
template <class T>
INLINE Chunk<T> read_striped_tile(const T* values, u32 count, T padding) {
  values += threadIdx.x;
  if (count >= TILE) return read_striped<T, false>([&](u32 k) { return values + k * THREADS; });
  Chunk<T> striped;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++)
    striped[k] = striped_slot(k) < count ? read_only(values + k * THREADS) : padding;
  return striped;
}

}  // namespace serrate
