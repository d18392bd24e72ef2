// Counting what a mask keeps, so that the host learns the size of a result before it is written.
#include "compact.cuh"

namespace serrate {

constexpr u64 NO_ROW_ENDS = ~0ull;

// What some neighbouring tiles keep. The twin of `Tally` in src/ops/filter/cuda.rs.
struct alignas(16) Tally {
  u64 kept;
  u64 longest;  // the most in any row that ends among them
  u64 head;     // in the first such row, or NO_ROW_ENDS
  u64 tail;     // after the last
};

struct Tallies {
  using State = Tally;

  static INLINE Tally identity() { return {0, 0, NO_ROW_ENDS, 0}; }

  static INLINE Tally merge(Tally a, Tally b) {
    if (b.head == NO_ROW_ENDS) return {a.kept + b.kept, a.longest, a.head, a.tail + b.kept};
    const u64 joined = a.tail + b.head, longest = greater(greater(a.longest, b.longest), joined);
    return {a.kept + b.kept, longest, a.head == NO_ROW_ENDS ? joined : a.head, b.tail};
  }
};

// Fills `ranks` as `compact` does, but with one warp. It also writes the tile's marks.
INLINE void rank_tile(const Tile& tile, const Rows<const u8>& mask, Marks marks, Ranks& ranks) {
  constexpr u32 EACH = CHUNKS / WARP;
  const u32 lane = lane_id();
  if (is_wide(tile.shape, tile.index, mask)) {
    const Strided flags(tile.shape, tile.index, mask);
    Array<uint4, EACH> bytes;
#pragma unroll
    for (u32 k = 0; k < EACH; k++)
      bytes[k] = read_once((const uint4*)flags((k * WARP + lane) * CHUNK));
#pragma unroll
    for (u32 k = 0; k < EACH; k++) ranks.chunks[k * WARP + lane] = nonzero_bytes(bytes[k]);
  } else {
#pragma unroll 1
    for (u32 chunk = lane; chunk < CHUNKS; chunk += WARP) {
      ranks.chunks[chunk] = kept_row_by_row(tile, mask, chunk);
    }
  }
  __syncwarp();

  Array<u16, EACH> bits;
  u32 own = 0;
#pragma unroll
  for (u32 k = 0; k < EACH; k++) own += __popc(bits[k] = ranks.chunks[lane * EACH + k]);
  if (tile.index < marks.tiles) ((uint4*)marks.of(tile.index))[lane] = bit_cast<uint4>(bits);
  u32 before = warp_scan<Add<u32>>(own) - own;
#pragma unroll
  for (u32 k = 0; k < EACH; k++) {
    ranks.set(lane * EACH + k, before, bits[k]);
    before += __popc(bits[k]);
  }
  if (lane == WARP - 1) ranks.set(CHUNKS, before, 0);
  __syncwarp();
}

// The most that is kept of any of this lane's share of the rows that end in the tile.
INLINE u32 longest_kept(const Tile& tile, const Ranks& ranks) {
  u32 longest = 0;
  const auto see = [&](u32 begin, u32 end) {
    longest = greater(longest, ranks(end) - ranks(begin));
  };
  if (!tile.shape.ragged) {
#pragma unroll 1
    for (u32 row = lane_id(); row < lesser(tile.rows, tile.size); row += WARP) {
      see(tile.begin_of(row), tile.end_of(row));
    }
  } else if (tile.rows <= MOST_BLOCK_ROWS) {
    const u16* ends = tile.shape.ends + tile.first_row;
    // A lane's row begins where the previous lane's ends. The first row is left to `Tally::head`.
    // Lanes past the last row repeat it, so that the loads need no branch.
    constexpr u32 AT_ONCE = 8;
#pragma unroll 1
    for (u32 first = 0; first + 1 < tile.rows; first += AT_ONCE * (WARP - 1)) {
#pragma unroll
      for (u32 k = 0; k < AT_ONCE; k++) {
        const u32 row = lesser(first + k * (WARP - 1) + lane_id(), tile.rows - 1);
        const u32 end = ranks(__ldg(ends + row));
        longest = greater(longest, end - shuffle_up(end, 1));
      }
    }
  } else {
    // Nearly all are empty, so searching skips them.
    constexpr u32 EACH = TILE / WARP;
    for (u32 slot = lane_id() * EACH; slot < (lane_id() + 1) * EACH;) {
      const u32 row = tile.search(slot);
      if (row == tile.rows) break;
      see(tile.begin_of(row), slot = tile.end_of(row));
    }
  }
  return longest;
}

}  // namespace serrate

using namespace serrate;

// A tile of bytes is too little work for a block, so each warp takes one.
UNTYPED_KERNEL(tally_tiles, THREADS, 4)(Shape shape, Rows<const u8> mask, Marks marks,
                                        Tally* tallies) {
  __shared__ Ranks of_warps[THREADS / WARP];
  const u64 index = thread_in_grid() / WARP;
  if (index >= shape.tiles) return;
  const Tile tile(shape, index);
  const u32 row = lane_id() * (128 / sizeof(u16));
  if (shape.ragged && row < tile.rows) prefetch(shape.ends + tile.first_row + row);

  Ranks& ranks = of_warps[warp_id()];
  rank_tile(tile, mask, marks, ranks);
  const u32 kept = ranks(TILE), longest = warp_scan<Greatest<u32>>(longest_kept(tile, ranks));
  if (lane_id() < WARP - 1) return;
  const u64 head = tile.rows ? ranks(tile.end_of(0)) : NO_ROW_ENDS;
  tallies[index] = {kept, longest, head, kept - ranks(tile.begin_of(tile.rows))};
}

// Each block adds up `each` of the tallies, and notes how many of its elements precede each one.
UNTYPED_KERNEL(add_tallies, WIDE_THREADS)
(const Tally* tallies, u64 count, u64 each, u64* before, Tally* totals) {
  const u64 begin = blockIdx.x * each, end = lesser(begin + each, count);
  Tally total = Tallies::identity();
  for (u64 first = begin; first < end; first += WIDE_THREADS) {
    const u64 i = first + threadIdx.x;
    const auto scanned =
        block_scan<Tallies, WIDE_THREADS>(i < end ? tallies[i] : Tallies::identity());
    if (i < end) before[i] = total.kept + scanned.before.kept;
    total = Tallies::merge(total, scanned.total);
    __syncthreads();
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

// Writes only the offsets, for a filter whose values are written later.
UNTYPED_KERNEL(keep_offsets, THREADS)(Compaction compaction) {
  compact(compaction, (const u8*)nullptr, [](const Tile&, const u16*, u32, u64) {});
}

UNTYPED_KERNEL(keep_positions, THREADS)(Compaction compaction, u64* out) {
  compact(compaction, (const u8*)nullptr,
          [&](const Tile& tile, const u16* slots, u32 count, u64 first) {
#pragma unroll 1
            for (u32 i = threadIdx.x; i < count; i += THREADS)
              out[first + i] = tile.cell(slots[i]).position;
          });
}
