// Finishing the runs that span blocks. The twin of src/ops/vectors/stacks.rs.
//
// A `Shape` cuts a matrix's rows into runs: its elements are the matrix's rows. A block takes a
// stack of neighbouring rows. A run that crosses the boundary between two stacks leaves a partial
// result on each side.
#pragma once
#include "../common/rows.cuh"

namespace serrate {

constexpr u64 NO_RUN = ~0ull;

struct Boundaries {
  // A state for each column of each boundary: for the run that is open before it, and for the first
  // that ends after it. Then the tails of each BOUNDARIES_PER_GROUP boundaries, merged.
  void *tails, *heads, *groups;
  u64* head_runs;  // for each boundary, or NO_RUN
  u64 width;
  u32 stacks, stack_rows;
};

// Merges `count` states that lie `width` apart. Loads past the last repeat it, so that they need no
// branch and can overlap.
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

// A thread for each column of each group of boundaries, which shortens the way through a long run.
// States may be `Stored` in a narrower type than they are merged in.
template <class Op, class Stored = typename Op::State>
INLINE void group_boundaries(const Boundaries& boundaries) {
  const u64 group = thread_in_grid() / boundaries.width,
            column = thread_in_grid() % boundaries.width;
  if (group >= (boundaries.stacks - 1) / BOUNDARIES_PER_GROUP) return;
  const Stored* first =
      (const Stored*)boundaries.tails + group * BOUNDARIES_PER_GROUP * boundaries.width + column;
  ((Stored*)boundaries.groups)[thread_in_grid()] =
      merge_down<Op>(Op::identity(), first, boundaries.width, BOUNDARIES_PER_GROUP);
}

// One column's state for the first run that ends after a boundary, which began at row `begin`.
template <class Op, class Stored = typename Op::State>
INLINE typename Op::State whole_run(const Boundaries& boundaries, u32 boundary, u64 column,
                                    u64 begin) {
  const Stored head = ((const Stored*)boundaries.heads)[boundary * boundaries.width + column];

  // Boundaries up to the first whole group, whole groups, and the boundaries after them.
  const u32 end = boundary + 1;
  auto state = Op::identity();
#pragma unroll 1
  for (u32 next = begin / boundaries.stack_rows; next < end;) {
    const u32 to_group = BOUNDARIES_PER_GROUP - next % BOUNDARIES_PER_GROUP;
    const bool grouped =
        boundaries.groups && to_group == BOUNDARIES_PER_GROUP && end - next >= to_group;
    const u32 step = grouped ? BOUNDARIES_PER_GROUP : 1;
    const u32 count = grouped ? (end - next) / BOUNDARIES_PER_GROUP : lesser(end - next, to_group);
    const Stored* states = (const Stored*)(grouped ? boundaries.groups : boundaries.tails);
    state = merge_down<Op>(state, states + next / step * boundaries.width + column,
                           boundaries.width, count);
    next += count * step;
  }
  return Op::merge(state, head);
}

// A thread for each column of each boundary calls `finish(run, column, state)` for the first run
// that ends after it.
template <class Op, class Finish>
INLINE void join_boundaries(const Shape& runs, const Boundaries& boundaries, Finish finish) {
  const u64 boundary = thread_in_grid() / boundaries.width,
            column = thread_in_grid() % boundaries.width;
  if (boundary + 1 >= boundaries.stacks || boundaries.head_runs[boundary] == NO_RUN) return;
  const u64 run = boundaries.head_runs[boundary];
  finish(run, column, whole_run<Op>(boundaries, boundary, column, runs.begin_of(run)));
}

}  // namespace serrate
