// Assigning a warp's rows to its threads.
#pragma once
#include "pieces.cuh"

namespace serrate {

constexpr u32 SMALL_TEAM = 8;

// A warp's rows in order of size, from the greatest, so that those that run side by side end
// together.
template <class Program>
class Assignment {
 public:
  // The whole warp calls it. Rows that need pieces are listed, and left out.
  INLINE Assignment(const Program& program, const Sharing& sharing, u64 first, u32 rows) {
    Array<u32, ROUNDS> buckets, places;
    bool are_alike = true, has_pieces = false;
#pragma unroll
    for (u32 round = 0; round < ROUNDS; round++) {
      const u32 row = round * WARP + lane_id();
      const u64 size = program.size(first + lesser(row, rows - 1));
      buckets[round] = row < rows && size <= Program::BY_WARP ? bucket_of(size) : WARP;
      are_alike &= size <= Program::BY_THREAD, has_pieces |= size > Program::BY_WARP;
    }
    // Rows this short stay in order. Sorting them would gain less than it loses by scattering their
    // loads and stores.
    if (!Program::NESTS && __all_sync(ALL_LANES, are_alike)) {
      for_warp = for_teams = 0, all = rows, is_in_place = true;
      return;
    }
    if (__any_sync(ALL_LANES, has_pieces)) list_long_rows(program, sharing, first, rows);

    Room& room = own_room();
    room.counts[lane_id()] = 0;
    __syncwarp();
#pragma unroll
    for (u32 round = 0; round < ROUNDS; round++) {
      if (buckets[round] < WARP) places[round] = atomicAdd(room.counts + buckets[round], 1);
    }
    __syncwarp();
    const u32 count = room.counts[lane_id()], through = warp_scan<Add<u32>>(count);
#pragma unroll
    for (u32 round = 0; round < ROUNDS; round++) {
      const u32 before = shuffle(through - count, buckets[round] % WARP);
      if (buckets[round] < WARP) room.order[before + places[round]] = round * WARP + lane_id();
    }
    for_warp = shuffle(through, 0), for_teams = shuffle(through, TEAM_BUCKETS);
    all = shuffle(through, WARP - 1);
    __syncwarp();
  }

  // Calls `body(members, row)` in each of the threads that share a row.
  template <class Body>
  INLINE void run(Body body) const {
    if constexpr (Program::IS_SHORT) {
      // A copy for each size of team, since its loops are shorter if it knows that.
      run_rounds(WARP, 0, for_warp, body);
      run_rounds(SMALL_TEAM, for_warp, for_teams, body);
      run_rounds(1, for_teams, all, body);
    } else {
#pragma unroll 1
      for (u32 kind = 0, from = 0; kind < 3; kind++) {
        const u32 to = kind == 0 ? for_warp : kind == 1 ? for_teams : all;
        run_rounds(kind == 0 ? WARP : kind == 1 ? SMALL_TEAM : 1, from, to, body);
        from = to;
      }
    }
  }

 private:
  static constexpr u32 ROUNDS = Program::MOST_WARP_ROWS / WARP;
  // Bucket 0 is for the whole warp, the next TEAM_BUCKETS for small teams, and the rest for
  // threads.
  static constexpr u32 TEAM_BUCKETS = WARP - 2 - Program::BY_THREAD;

  struct Room {
    u32 counts[WARP];
    u8 order[ROUNDS * WARP];
  };

  static INLINE Room& own_room() {
    __shared__ Room rooms[PROGRAM_THREADS / WARP];
    return rooms[warp_id()];
  }

  static INLINE u32 bucket_of(u32 size) {
    constexpr u32 EACH = (Program::BY_TEAM - Program::BY_THREAD - 1) / TEAM_BUCKETS + 1;
    if (size <= Program::BY_THREAD) return WARP - 1 - size;
    return size <= Program::BY_TEAM ? TEAM_BUCKETS - (size - Program::BY_THREAD - 1) / EACH : 0;
  }

  static INLINE void list_long_rows(const Program& program, const Sharing& sharing, u64 first,
                                    u32 rows) {
#pragma unroll 1
    for (u32 row = lane_id(); row - lane_id() < rows; row += WARP) {
      const u64 size = row < rows ? program.size(first + row) : 0;
      const u64 pieces = lesser<u64>(div_ceil<u64>(size, Program::PIECE), Program::MOST_PIECES);
      list_pieces(sharing, first + row, size > Program::BY_WARP ? pieces : 0);
    }
  }

  template <class Body>
  INLINE void run_rounds(u32 members, u32 from, u32 to, Body body) const {
#pragma unroll 1
    for (u32 round = from; round < to; round += WARP / members) {
      const u32 at = round + lane_id() / members;
      if (at < to) body(members, members == 1 && is_in_place ? at : own_room().order[at]);
      __syncwarp();
    }
  }

  // Where the rows for each size of team end.
  u32 for_warp, for_teams, all;
  bool is_in_place = false;
};

}  // namespace serrate
