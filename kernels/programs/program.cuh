// The kernels of a row program, which src/program/fused/source.rs writes as a struct with
//   size(row)        a bound on the turns of any of the row's loops,
//   run(team, row)   the program itself,
//   clear(), flush() for its tallies,
// and the greatest sizes that a thread, a small team and a warp take.
//
// A row's size alone decides how many threads share it, so its result does not depend on other
// rows.
#pragma once
#include "../common/nvrtc.cuh"
// The rest need what that defines.
#include "effects.cuh"
#include "folds.cuh"
#include "pieces.cuh"

namespace serrate {

constexpr u32 SMALL_TEAM = 8;

// The set bit of this rank, or WARP if there are too few.
INLINE u32 nth_bit(u32 bits, u32 rank) {
#pragma unroll
  for (u32 k = 1; k < WARP / SMALL_TEAM; k++) {
    if (k <= rank) bits &= bits - 1;
  }
  return bits ? __ffs(bits) - 1 : WARP;
}

// A warp first gives each short row a thread. It then goes back for the longer ones, in teams.
template <class Program>
INLINE void run_warp_of_rows(const Program& program, const Sharing& sharing, u64 first) {
  const bool exists = lane_id() < sharing.rows_per_warp && first + lane_id() < sharing.rows;
  const u64 size = exists ? program.size(first + lane_id()) : 0;
  const u32 longer = __ballot_sync(ALL_LANES, size > Program::BY_THREAD);
  u32 for_teams = 0, for_warp = 0;
  if (longer) {
    const bool in_pieces = size > Program::BY_WARP;
    const u64 pieces = lesser<u64>(div_ceil<u64>(size, Program::PIECE), Program::MOST_PIECES);
    list_pieces(sharing, first + lane_id(), in_pieces ? pieces : 0);
    for_warp = __ballot_sync(ALL_LANES, size > Program::BY_TEAM && !in_pieces);
    for_teams = longer & __ballot_sync(ALL_LANES, size <= Program::BY_TEAM);
  }

  u32 members = 1, row = exists && size <= Program::BY_THREAD ? lane_id() : WARP;
#pragma unroll 1
  for (;;) {
    if (row < WARP) program.run(Team<u32>(members), first + row);
    __syncwarp();
    if (for_teams) {
      members = SMALL_TEAM, row = nth_bit(for_teams, lane_id() / SMALL_TEAM);
#pragma unroll
      for (u32 k = 0; k < WARP / SMALL_TEAM; k++) for_teams &= for_teams - 1;
    } else if (for_warp) {
      members = WARP, row = __ffs(for_warp) - 1;
      for_warp &= for_warp - 1;
    } else {
      return;
    }
  }
}

template <class Program>
INLINE void run_rows(const Program& program, const Sharing& sharing) {
  program.clear();
  if constexpr (Program::LOOPS == 0) {
#pragma unroll Program::BATCH
    for (u64 row = thread_in_grid(); row < sharing.rows; row += threads_in_grid()) {
      program.run(Team<u32>(1), row);
    }
  } else {
    const u64 stride = threads_in_grid() / WARP * sharing.rows_per_warp;
    u64 first = thread_in_grid() / WARP * sharing.rows_per_warp;
    for (; first < sharing.rows; first += stride) run_warp_of_rows(program, sharing, first);
  }
  program.flush();
}

template <class Program>
INLINE void run_pieces(const Program& program, const Sharing& sharing) {
  const u32 listed = sharing.counts[0];
  if (blockIdx.x * (THREADS / WARP) >= listed) return;
  program.clear();
  for (u32 number = thread_in_grid() / WARP; number < listed; number += threads_in_grid() / WARP) {
    const PieceTeam team(sharing, number, Program::LOOPS);
    if (sharing.stage < Program::LOOPS || team.is_first())
      program.run(team, sharing.pieces[number].row);
  }
  program.flush();
}

}  // namespace serrate
