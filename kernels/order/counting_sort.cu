// Sorting rows of bytes by counting their keys. The twin of src/ops/order/cuda/counting.rs.
//
// A warp takes a row, or a section of a long one. `count_bytes` counts the long rows' keys first.
#include "../common/pack.cuh"
#include "sections.cuh"

using namespace serrate;

constexpr u32 KEYS = 256, OWN_KEYS = KEYS / WARP, DEPTH = 8;

// This warp's count of each key.
INLINE u32* warp_counts() {
  __shared__ Pack<u32, KEYS> counts[THREADS / WARP];
  return counts[warp_id()].items;
}

INLINE Pack<u32, OWN_KEYS>& own_counts() {
  return ((Pack<u32, OWN_KEYS>*)warp_counts())[lane_id()];
}

INLINE void count_keys(const u8* values, u32 count, const Codec<u8>& codec) {
  own_counts() = {};
  __syncwarp();
#pragma unroll 1
  for (u32 first = lane_id(); first < count; first += DEPTH * WARP) {
    const auto exists = [&](u32 k) { return k * WARP < count - first; };
    const auto read = make_pack<DEPTH>(
        [&](u32 k) { return exists(k) ? u32(read_only(values + first + k * WARP)) : 0; });
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      if (exists(k)) atomicAdd(warp_counts() + codec.encode(read[k]), 1);
    }
  }
  __syncwarp();
}

// Writes `positions` of a sorted row, given how many it has of each of this lane's keys.
template <class Count>
INLINE void write_sorted(const Pack<Count, OWN_KEYS>& counts, Span positions,
                         const Codec<u8>& codec, u8* row) {
  Count total = 0;
  const auto before = make_pack<OWN_KEYS>([&](u32 k) { return (total += counts[k]) - counts[k]; });
  const Count earlier = warp_scan<Add<Count>>(total) - total, skipped = positions.begin;
  const u32 length = positions.length;
  own_counts() = make_pack<OWN_KEYS>([&](u32 k) {
    return u32(lesser<Count>(greater(earlier + before[k], skipped) - skipped, length));
  });
  __syncwarp();
  const u32* const starts = warp_counts();
#pragma unroll 2
  for (u32 position = lane_id(); position < length; position += WARP) {
    const u32* start = starts;
#pragma unroll
    for (u32 step = KEYS / 2; step > 0; step /= 2) {
      if (start[step] <= position) start += step;
    }
    row[positions.begin + position] = codec.decode(start - starts);
  }
}

// A warp for each multiple (see sections.cuh). `of_rows` starts as zeros, and gets each long row's
// counts at its first multiple.
UNTYPED_KERNEL(count_bytes, THREADS, 6)
(Shape shape, Rows<const u8> from, Codec<u8> codec, u64 span_bits, u64 multiples,
 Pack<u64, KEYS>* of_rows) {
  const u64 multiple = thread_in_grid() / WARP;
  if (multiple >= multiples) return;
  const auto sections = Sections::holding(shape, multiple, span_bits);
  if (!sections.count) return;
  const Span positions = sections.positions(multiple, span_bits);
  count_keys(from.row(sections.row, sections.elements.begin) + positions.begin, positions.length,
             codec);
#pragma unroll
  for (u32 key = lane_id(); key < KEYS; key += WARP) {
    if (const u32 count = warp_counts()[key]) atomicAdd(&of_rows[sections.first][key], u64(count));
  }
}

// A warp for each multiple writes a section of a long row. Any further warps each sort one of the
// other rows.
UNTYPED_KERNEL(write_counted, THREADS, 6)
(Shape shape, Rows<const u8> from, Codec<u8> codec, u64 span_bits, u64 multiples,
 const Pack<u64, KEYS>* of_rows, Rows<u8> to) {
  const u64 warp = thread_in_grid() / WARP;
  if (warp < multiples) {
    const auto sections = Sections::holding(shape, warp, span_bits);
    if (!sections.count) return;
    return write_sorted(read_pack<OWN_KEYS>(of_rows[sections.first].items + lane_id() * OWN_KEYS),
                        sections.positions(warp, span_bits), codec,
                        to.row(sections.row, sections.elements.begin));
  }
  const u64 row = warp - multiples;
  if (row >= shape.rows) return;
  const u64 begin = shape.begin_of(row), length = shape.length_of(row);
  if (length == 0 || length > 1ull << span_bits) return;
  count_keys(from.row(row, begin), length, codec);
  write_sorted(Pack<u32, OWN_KEYS>(own_counts()), {0, length}, codec, to.row(row, begin));
}
