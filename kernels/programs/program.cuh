// The kernels of a row program, which src/program/fused/source.rs writes as a struct with
//   size(row)        a bound on the iterations of any of the row's loops,
//   run(team, row)   the program itself,
//   clear(), flush() around a block's work, for its tallies,
//   open(), close()  around each set of rows that a warp takes,
// and the greatest sizes that a thread, a small team and a warp take.
//
// A row's size alone decides how many threads share it, so its result does not depend on other
// rows.
#pragma once
#include "../common/nvrtc.cuh"
// These need the definitions in nvrtc.cuh, so it comes first.
#include "assignment.cuh"
#include "effects.cuh"
#include "folds.cuh"
#include "window.cuh"

namespace serrate {

template <class Program>
INLINE void run_rows(const Program& program, const Sharing& sharing) {
  program.clear();
  const u64 stride = threads_in_grid() / WARP * sharing.rows_per_warp;
  u64 first = thread_in_grid() / WARP * sharing.rows_per_warp;
  for (; first < sharing.rows; first += stride) {
    const u32 rows = lesser(sharing.rows_per_warp, sharing.rows - first);
    program.open(first, rows);
    const Assignment<Program> assignment(program, sharing, first, rows);
    assignment.run([&](u32 members, u32 row) { program.run(Team<u32>(members), first + row); });
    program.close();
  }
  program.flush();
}

// For a program with no loops of its own.
template <class Program>
INLINE void run_flat(const Program& program, const Sharing& sharing) {
  program.clear();
  program.run(WholeGrid(), sharing.rows);
  program.flush();
}

template <class Program>
INLINE void run_pieces(const Program& program, const Sharing& sharing) {
  static_assert(Program::MOST_PIECES <= PieceTeam::GROUP * PieceTeam::GROUP);
  const u32 listed = sharing.counts[0];
  if (blockIdx.x * (PROGRAM_THREADS / WARP) >= listed) return;
  program.clear();
  for (u32 number = thread_in_grid() / WARP; number < listed; number += threads_in_grid() / WARP) {
    const PieceTeam team(sharing, number, Program::LOOPS);
    if (sharing.stage < Program::LOOPS || team.is_first())
      program.run(team, sharing.pieces[number].row);
  }
  program.flush();
}

}  // namespace serrate
