// The traversal behind pooling and column reductions. The twin of src/ops/pool/cuda.rs.
//
// `pool_stack` finishes the runs within a stack, and `join_boundaries` the others. If all runs are
// short, a strip is made of whole ones instead, and nothing is left to join.
//
// An operation `Op` has a reduction's monoid, `fold` and `finish` (see reduce/reduce.cuh). If it is
// CHECKED, a state for which `fits` is false is reported as an overflow.
#pragma once
#include "../common/first_bad.cuh"
#include "../common/fragment.cuh"
#include "../common/positions.cuh"
#include "../vectors/strips.cuh"

namespace serrate {

struct Pooling {
  Matrix<const char> from;
  Listed members;  // if given, the number of each row to take, already checked
  Matrix<char> out;
  Boundaries boundaries;
  Tiling tiling;
  u32 strip_runs;  // unless zero, a strip is this many whole runs
  u32 aligned;     // whether every row starts on a whole pack
  u64 option;
  FirstBad overflow;  // of the results, counted row after row
};

template <class Op>
INLINE auto finish_run(const Pooling& job, u64 run, u64 column, typename Op::State state,
                       u64 length) {
  if constexpr (Op::CHECKED) {
    if (!Op::fits(state)) job.overflow.report(run * job.boundaries.width + column);
  }
  return Op::finish(state, {0, length}, job.option);
}

// The columns that a thread takes: no more than one load brings, or than have states that fit
// STATE_BYTES together.
INLINE constexpr u32 pooled_columns(u32 element_bytes, u32 state_bytes) {
  const u32 loaded = 16 / element_bytes, held = STATE_BYTES / state_bytes;
  const u32 most = loaded < held ? loaded : held;
  return most < POOL_COLUMNS ? most : POOL_COLUMNS;
}

template <class Op, class T, u32 N = pooled_columns(sizeof(T), sizeof(typename Op::State))>
class PoolingLane : public Lane<Op, N> {
 public:
  using Base = Lane<Op, N>;
  using Base::column, Base::columns;
  using typename Base::States;
  // Rows in flight: as many as the registers hold.
  static constexpr u32 DEPTH = sizeof(T) * N == sizeof(uint4) ? 4 : 8;

  INLINE explicit PoolingLane(const Pooling& job)
      : Base(job.tiling, job.boundaries.width), job(job) {}

  // The states of `count` rows of a run from `first` on: at least one, and at most DEPTH.
  INLINE States fold(const Shape& runs, u64 run, u64 first, u32 count) const {
    Array<const T*, DEPTH> rows;
    const u64 begin = runs.begin_of(run);
    if (job.members) {
      const Integers members = {job.members.index_type, job.members.row(run, begin)};
      Array<u64, DEPTH> numbers;
      members.specialized([&](Integers known) {
#pragma unroll
        for (u32 k = 0; k < DEPTH; k++) numbers[k] = known[first - begin + lesser(k, count - 1)];
      });
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) {
        rows[k] = (const T*)job.from.row(numbers[k]) + column;
      }
    } else {
      const T* row = (const T*)job.from.row(first) + column;
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) rows[k] = offset_bytes(row, k * job.from.pitch_bytes);
    }
    if (N > 1 && (!job.aligned || columns < N)) return fold_each_column(rows, first - begin, count);

    Array<typename Plain<Pack<T, N>>::Type, DEPTH> packs = {};
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      if (k < count) packs[k] = __ldcs((const typename Plain<Pack<T, N>>::Type*)rows[k]);
    }
    return make_pack<N>([&](u32 c) {
      return fold_column(first - begin, count,
                         [&](u32 k) { return bit_cast<Array<T, N>>(packs[k])[c]; });
    });
  }

  INLINE void finish(u64 run, const States& states, u64 length) const {
    put((typename Op::Output*)job.out.row(run) + column, make_pack<N>([&](u32 c) {
          return finish_run<Op>(job, run, column + c, states[c], length);
        }));
  }

 private:
  // `value(k)` is that of the row at `position + k` in its run.
  template <class Value>
  INLINE typename Op::State fold_column(u64 position, u32 count, Value value) const {
    Chunk<T> items = {};
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) items[k] = value(k);
    return Op::fold(Fragment<T>{items, 0, count, items[0], position, job.option, DEPTH});
  }

  // For rows that are not aligned, and for the last columns, whose padding must not be read.
  INLINE States fold_each_column(const Array<const T*, DEPTH>& rows, u64 position,
                                 u32 count) const {
    States states = Base::identity();
#pragma unroll 1
    for (u32 c = 0; c < columns; c++) {
      Array<Bits<T>, DEPTH> values = {};
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) {
        if (k < count) values[k] = __ldg((const Bits<T>*)rows[k] + c);
      }
      const auto state =
          fold_column(position, count, [&](u32 k) { return bit_cast<T>(values[k]); });
      states = make_pack<N>([&](u32 i) { return i == c ? state : states[i]; });
    }
    return states;
  }

  template <class U>
  INLINE void put(U* to, const Pack<U, N>& pack) const {
    if (columns == N) return void(*(Pack<U, N>*)to = pack);
#pragma unroll
    for (u32 c = 0; c + 1 < N; c++) {
      if (c < columns) to[c] = pack[c];
    }
  }

  const Pooling& job;
};

// Walks down `rows` rows from `first` on, and calls `end(run, states, length)` with its part of
// each run that ends among them. Gives its part of the run that is left open. `run` saves a search
// if it starts at `first`, and is otherwise NO_RUN.
template <class Lane, class End>
INLINE auto walk_strip(const Shape& runs, const Lane& lane, u64 first, u32 rows, u64 run, End end) {
  const auto end_of = [&](u64 run) {
    return u32(lesser<u64>(runs.begin_of(lesser(run + 1, runs.rows)) - first, ~0u));
  };
  auto states = Lane::identity();
  u32 row = 0, run_begin = 0, run_end = run == NO_RUN ? 0 : end_of(run);
#pragma unroll 1
  while (row < rows) {
    if (run_end <= row) {  // at the start, and to leap over empty runs
      const Tile tile(runs, (first + row) / TILE);
      run = tile.first_row + tile.search((first + row) % TILE);
      run_end = end_of(run);
    }
    const u32 count = lesser(lesser(run_end, rows) - row, Lane::DEPTH), next_end = end_of(run + 1);
    states = Lane::merge(states, lane.fold(runs, run, first + row, count));
    row += count;
    if (row < run_end) continue;
    end(run, states, run_end - run_begin);
    states = Lane::identity();
    run++, run_begin = row, run_end = next_end;
  }
  return states;
}

template <class Op, class T>
INLINE void pool_stack(const Shape& runs, const Pooling& job) {
  using States = typename PoolingLane<Op, T>::States;
  __shared__ States heads[THREADS], tails[THREADS];
  const PoolingLane<Op, T> lane(job);
  if (lane.stack >= job.boundaries.stacks)
    return finish_empty_runs(runs, job.tiling, job.boundaries, lane);

  const u64 strip = u64(lane.stack) * job.tiling.strips + lane.strip;
  const auto edge = [&](u64 strip) {
    if (!job.strip_runs) return lesser(strip * job.tiling.strip_rows, runs.elements);
    return runs.begin_of(lesser(strip * job.strip_runs, runs.rows));
  };
  const u64 first = edge(strip), first_run = job.strip_runs ? strip * job.strip_runs : NO_RUN;
  const u32 rows = lane.columns ? edge(strip + 1) - first : 0;

  // The first run to end in a strip may have begun before it, so it is left for `join_strips`.
  u64 head_run = NO_RUN;
  const auto end = [&](u64 run, const States& states, u32 length) {
    if (job.strip_runs || head_run != NO_RUN) return lane.finish(run, states, length);
    head_run = run;
    heads[threadIdx.x] = states;
  };
  const States tail = walk_strip(runs, lane, first, rows, first_run, end);
  if (job.strip_runs) return;
  join_strips(runs, job.tiling, job.boundaries, lane, head_run, heads[threadIdx.x], tail, tails);
}

template <class Op>
INLINE void join_stacks(const Shape& runs, const Pooling& job) {
  join_boundaries<Op>(runs, job.boundaries, [&](u64 run, u64 column, typename Op::State state) {
    ((typename Op::Output*)job.out.row(run))[column] =
        finish_run<Op>(job, run, column, state, runs.length_of(run));
  });
}

}  // namespace serrate

// Declares `name_ELEMENT`, which pools with `Op`, and `name_group_ELEMENT` and `name_join_ELEMENT`,
// which finish what it leaves. The launch bounds name a number of blocks, or the compiler would
// save registers by making each load wait for the last.
#define POOLING(name, Op)                                                                       \
  KERNEL(name, THREADS, 4)(Shape runs, Pooling job) { pool_stack<Op, ELEMENT>(runs, job); }     \
  KERNEL(name##_group, THREADS, 4)(Boundaries boundaries) { group_boundaries<Op>(boundaries); } \
  KERNEL(name##_join, THREADS, 4)(Shape runs, Pooling job) { join_stacks<Op>(runs, job); }
