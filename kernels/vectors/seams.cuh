// Finishing the runs that span blocks. The twin of src/ops/vectors/seams.rs.
//
// A `Shape` cuts a rectangle's rows into runs: its elements are the rectangle's rows. A block takes
// a stack of those rows, and two stacks meet at a seam.
#pragma once
#include "../common/rows.cuh"

namespace serrate {

constexpr u64 NO_RUN = ~0ull;

struct Seams {
  // A state for each column of each seam: for the run that is open before it, and for the first
  // that ends after it. Then the tails of each SEAMS_PER_GROUP seams, merged.
  void *tails, *heads, *groups;
  u64* head_runs;  // for each seam, or NO_RUN
  u64 width;
  u32 stacks, stack_rows;
};

// Merges `count` states that lie `width` apart. A load past the last repeats it, so none need wait.
template <class Op, class Stored, class State = typename Op::State>
__device__ __noinline__ State merge_down(State state, const Stored* next, u64 width, i32 count) {
  constexpr i32 AT_ONCE = sizeof(Stored) <= 8 ? CHUNK : 8 * CHUNK / sizeof(Stored);
#pragma unroll 1
  for (; count > 0; count -= AT_ONCE, next += AT_ONCE * width) {
    Array<Stored, AT_ONCE> loaded;
#pragma unroll
    for (i32 k = 0; k < AT_ONCE; k++) {
      loaded[k] = next[lesser(k, count - 1) * width];
    }
#pragma unroll
    for (i32 k = 0; k < AT_ONCE; k++) state = k < count ? Op::merge(state, loaded[k]) : state;
  }
  return state;
}

// A thread for each column of each group of seams, which shortens the way through a long run.
// States may be `Stored` in a narrower type than they are merged in.
template <class Op, class Stored = typename Op::State>
INLINE void group_seams(const Seams& seams) {
  const u64 group = thread_in_grid() / seams.width, column = thread_in_grid() % seams.width;
  if (group >= (seams.stacks - 1) / SEAMS_PER_GROUP) return;
  const Stored* first = (const Stored*)seams.tails + group * SEAMS_PER_GROUP * seams.width + column;
  ((Stored*)seams.groups)[thread_in_grid()] =
      merge_down<Op>(Op::identity(), first, seams.width, SEAMS_PER_GROUP);
}

// One column's state for the first run that ends after a seam, which began at row `begin`.
template <class Op, class Stored = typename Op::State>
INLINE typename Op::State whole_run(const Seams& seams, u32 seam, u64 column, u64 begin) {
  const Stored head = ((const Stored*)seams.heads)[seam * seams.width + column];

  // Seams up to the first whole group, whole groups, and the seams after them.
  const u32 end = seam + 1;
  auto state = Op::identity();
#pragma unroll 1
  for (u32 next = begin / seams.stack_rows; next < end;) {
    const u32 to_group = SEAMS_PER_GROUP - next % SEAMS_PER_GROUP;
    const bool grouped = seams.groups && to_group == SEAMS_PER_GROUP && end - next >= to_group;
    const u32 step = grouped ? SEAMS_PER_GROUP : 1;
    const u32 count = grouped ? (end - next) / SEAMS_PER_GROUP : lesser(end - next, to_group);
    const Stored* states = (const Stored*)(grouped ? seams.groups : seams.tails);
    state = merge_down<Op>(state, states + next / step * seams.width + column, seams.width, count);
    next += count * step;
  }
  return Op::merge(state, head);
}

// A thread for each column of each seam calls `finish(run, column, state)` for the first run that
// ends after it.
template <class Op, class Finish>
INLINE void join_seams(const Shape& runs, const Seams& seams, Finish finish) {
  const u64 seam = thread_in_grid() / seams.width, column = thread_in_grid() % seams.width;
  if (seam + 1 >= seams.stacks || seams.head_runs[seam] == NO_RUN) return;
  const u64 run = seams.head_runs[seam];
  finish(run, column, whole_run<Op>(seams, seam, column, runs.begin_of(run)));
}

}  // namespace serrate
