// Handing a tile's rows to threads, so that empty rows do not leave most of a warp idle.
#pragma once
#include "../common/block.cuh"
#include "../common/tile.cuh"

namespace serrate {

// What a tile holds of one row.
struct Slots {
  u32 row, begin, end;
};

// Each warp goes through its rows 32 at a time. With SIFTS, if many are empty, it queues the others
// until every lane can have one. The queue takes shared memory from the L1 cache, so cheap
// operations go without.
template <bool SIFTS, u32 BLOCK>
class RowQueue {
 public:
  // Hands out rows `first..end`, at most MOST_BLOCK_ROWS of them. `chunks_with_ends` counts the
  // chunks in which a row ends, among the tile's last BLOCK. If that is nearly all of them, few
  // rows are likely to be empty, so it takes more rows to make sifting worthwhile.
  INLINE RowQueue(const Tile& tile, u32 first, u32 end, u32 chunks_with_ends)
      : tile(tile),
        first(first),
        end(end),
        sifts(SIFTS && tile.rows > (chunks_with_ends > BLOCK * 7 / 8 ? TILE / 2 : SIFTED_ROWS)),
        next(first + threadIdx.x) {}

  // Finds this thread's next row, unless it has had them all. The empty rows that it passes over go
  // to `skip`. The tile's first row is never among those.
  template <class Skip>
  INLINE bool take(Slots& slots, Skip skip) {
    if constexpr (SIFTS) {
      if (sifts) return take_sifted(slots, skip);
    }
    if (next >= end) return false;
    slots = slots_of(next);
    next += BLOCK;
    return true;
  }

 private:
  template <class Skip>
  INLINE bool take_sifted(Slots& slots, Skip skip) {
    __shared__ u16 saved_by[BLOCK / WARP][2 * WARP];
    u16* saved = saved_by[warp_id()];
#pragma unroll 1
    while (count < WARP && next - lane_id() < end) {
      const u32 row = next;
      next += BLOCK;
      const bool exists = row < end;
      if (exists) slots = slots_of(row);
      const bool empty = exists && slots.begin == slots.end && row > 0;
      const u32 kept = __ballot_sync(ALL_LANES, exists && !empty);
      if (count == 0 && __popc(kept) > WARP / 2) return exists;
      if (empty) skip(row);
      if (exists && !empty) saved[count + __popc(kept & ((1u << lane_id()) - 1))] = row - first;
      count += __popc(kept);
    }
    if (count == 0) return false;
    const u32 taken = lesser(count, WARP);
    count -= taken;
    __syncwarp();
    if (lane_id() < taken) slots = slots_of(first + saved[count + lane_id()]);
    __syncwarp();
    return lane_id() < taken;
  }

  INLINE Slots slots_of(u32 row) const {
    const auto [begin, end] = tile.slots_of(row);
    return {row, begin, end};
  }

  const Tile& tile;
  const u32 first, end;
  const bool sifts;
  u32 next, count = 0;
};

}  // namespace serrate
