// Dealing a warp's rows out to its threads.
#pragma once
#include "pieces.cuh"

namespace serrate {

constexpr u32 SMALL_TEAM = 8;

// Some rows in order of size, from the greatest. Those that run side by side then end together.
template <class Program>
class Deal {
 public:
  // The whole warp calls it. Rows that need pieces are listed, and left out.
  INLINE Deal(const Program& program, const Sharing& sharing, u64 first, u32 rows) {
    Array<u32, ROUNDS> piles, places;
    bool are_alike = true, has_pieces = false;
#pragma unroll
    for (u32 round = 0; round < ROUNDS; round++) {
      const u32 row = round * WARP + lane_id();
      const u64 size = program.size(first + lesser(row, rows - 1));
      piles[round] = row < rows && size <= Program::BY_WARP ? pile_of(size) : WARP;
      are_alike &= size <= Program::BY_THREAD, has_pieces |= size > Program::BY_WARP;
    }
    // Sorting these would gain less than their neighbouring loads and stores lose.
    if (!Program::NESTS && __all_sync(ALL_LANES, are_alike)) {
      for_warp = for_teams = 0, all = rows, is_in_place = true;
      return;
    }
    if (__any_sync(ALL_LANES, has_pieces)) list_long_rows(program, sharing, first, rows);

    Room& room = own_room();
    room.heights[lane_id()] = 0;
    __syncwarp();
#pragma unroll
    for (u32 round = 0; round < ROUNDS; round++) {
      if (piles[round] < WARP) places[round] = atomicAdd(room.heights + piles[round], 1);
    }
    __syncwarp();
    const u32 height = room.heights[lane_id()], through = warp_scan<Add<u32>>(height);
#pragma unroll
    for (u32 round = 0; round < ROUNDS; round++) {
      const u32 before = shuffle(through - height, piles[round] % WARP);
      if (piles[round] < WARP) room.order[before + places[round]] = round * WARP + lane_id();
    }
    for_warp = shuffle(through, 0), for_teams = shuffle(through, TEAM_PILES);
    all = shuffle(through, WARP - 1);
    __syncwarp();
  }

  // Calls `play(members, row)` in each of the threads that share a row.
  template <class Play>
  INLINE void play(Play play) const {
    if constexpr (Program::IS_SHORT) {
      // A copy for each size of team, since its loops are shorter if it knows that.
      play_rounds(WARP, 0, for_warp, play);
      play_rounds(SMALL_TEAM, for_warp, for_teams, play);
      play_rounds(1, for_teams, all, play);
    } else {
#pragma unroll 1
      for (u32 kind = 0, from = 0; kind < 3; kind++) {
        const u32 to = kind == 0 ? for_warp : kind == 1 ? for_teams : all;
        play_rounds(kind == 0 ? WARP : kind == 1 ? SMALL_TEAM : 1, from, to, play);
        from = to;
      }
    }
  }

 private:
  static constexpr u32 ROUNDS = Program::MOST_DEALT / WARP;
  // The first pile is for the whole warp, these are for small teams, and the rest for threads.
  static constexpr u32 TEAM_PILES = WARP - 2 - Program::BY_THREAD;

  struct Room {
    u32 heights[WARP];
    u8 order[ROUNDS * WARP];
  };

  static INLINE Room& own_room() {
    __shared__ Room rooms[PROGRAM_THREADS / WARP];
    return rooms[warp_id()];
  }

  static INLINE u32 pile_of(u32 size) {
    constexpr u32 EACH = (Program::BY_TEAM - Program::BY_THREAD - 1) / TEAM_PILES + 1;
    if (size <= Program::BY_THREAD) return WARP - 1 - size;
    return size <= Program::BY_TEAM ? TEAM_PILES - (size - Program::BY_THREAD - 1) / EACH : 0;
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

  template <class Play>
  INLINE void play_rounds(u32 members, u32 from, u32 to, Play play) const {
#pragma unroll 1
    for (u32 round = from; round < to; round += WARP / members) {
      const u32 at = round + lane_id() / members;
      if (at < to) play(members, members == 1 && is_in_place ? at : own_room().order[at]);
      __syncwarp();
    }
  }

  // Where the rows for each size of team end.
  u32 for_warp, for_teams, all;
  bool is_in_place = false;
};

}  // namespace serrate
