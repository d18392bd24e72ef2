// The traversal behind pooling and column reductions. The twin of src/ops/pool/cuda.rs.
//
// A `Shape` cuts a rectangle's rows into runs: its elements are the rectangle's rows. A thread
// walks down a strip of rows, a few columns wide, and a block takes a stack of strips across a band
// of columns. `pool_stack` finishes the runs within a stack, and `join_stacks` the others. If all
// runs are short, a strip is made of whole ones instead, and nothing is left to join.
//
// An operation `Op` has a reduction's monoid, `fold` and `finish` (see reduce.cuh). If it is
// CHECKED, a state that it does not say `fits` is reported.
#pragma once
#include "first_bad.cuh"
#include "positions.cuh"
#include "run.cuh"

namespace serrate {

// A thread's columns of one row.
template <class T, u32 N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Piece : Array<T, N> {};

struct Pooling {
  const char* base;
  u64 pitch_bytes;
  Listed members;  // if given, the number of each row to take, already checked
  u64 width;
  char* out;
  u64 out_pitch_bytes;

  // A state for each column of each seam between two stacks: for the run that is open before it,
  // and for the first that ends after it. Then the tails of each SEAMS_PER_GROUP seams, merged.
  void *tails, *heads, *groups;
  u64* head_runs;  // for each seam, or NO_RUN

  u32 stacks, bands;
  u32 strips, lanes;  // threads down and across a block
  u32 strip_rows;
  u32 strip_runs;  // unless zero, a strip is this many whole runs instead
  u64 aligned;     // whether every row starts on a whole piece
  u64 option;
  FirstBad overflow;  // of the results, counted row after row
};

constexpr u64 NO_RUN = ~0ull;

template <class Op>
INLINE auto finish_run(const Pooling& job, u64 run, u64 column, typename Op::State state,
                       u64 length) {
  if constexpr (Op::CHECKED) {
    if (!Op::fits(state)) job.overflow.report(run * job.width + column);
  }
  return Op::finish(state, {0, length}, job.option);
}

// As many as one load brings, and as have room for their states.
INLINE constexpr u32 pooled_columns(u32 element_bytes, u32 state_bytes) {
  const u32 loaded = 16 / element_bytes, held = STATE_BYTES / state_bytes;
  const u32 most = loaded < held ? loaded : held;
  return most < POOL_COLUMNS ? most : POOL_COLUMNS;
}

// Where a thread stands across the rectangle.
template <class Op, class T>
class Lane {
 public:
  static constexpr u32 N = pooled_columns(sizeof(T), sizeof(typename Op::State));
  // Rows in flight: as many as the registers hold.
  static constexpr u32 DEPTH = sizeof(T) * N == sizeof(uint4) ? 4 : 8;
  using States = Piece<typename Op::State, N>;

  const u32 strip;
  const u64 column;
  const u32 columns;  // that exist

  INLINE Lane(const Pooling& job, u32 band)
      : strip(threadIdx.x / job.lanes),
        column((u64(band) * job.lanes + threadIdx.x % job.lanes) * N),
        columns(strip < job.strips && column < job.width ? lesser<u64>(job.width - column, N) : 0),
        job(job) {}

  static INLINE States identity() {
    return across([](u32) { return Op::identity(); });
  }

  static INLINE States merge(const States& earlier, const States& later) {
    return across([&](u32 c) { return Op::merge(earlier[c], later[c]); });
  }

  // The states of `count` rows of a run from `first` on: at least one, and at most DEPTH.
  INLINE States fold(const Shape& runs, u64 run, u64 first, u32 count) const {
    Array<const T*, DEPTH> rows;
    if (job.members) {
      const u64 begin = runs.begin_of(run);
      const Integers members = {job.members.index_type, job.members.row(run, begin)};
      Array<u64, DEPTH> numbers;
      members.specialized([&](Integers known) {
#pragma unroll
        for (u32 k = 0; k < DEPTH; k++) numbers[k] = known[first - begin + lesser(k, count - 1)];
      });
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) {
        rows[k] = (const T*)(job.base + numbers[k] * job.pitch_bytes) + column;
      }
    } else {
      const T* row = (const T*)(job.base + first * job.pitch_bytes) + column;
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) rows[k] = offset_bytes(row, k * job.pitch_bytes);
    }
    if (N > 1 && (!job.aligned || columns < N)) return fold_each_column(rows, count);

    using Whole = Either<sizeof(T) * N == 16, uint4, Bits<Array<T, (sizeof(T) * N < 16 ? N : 1)>>>;
    Array<Whole, DEPTH> pieces = {};
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      if (k < count) pieces[k] = __ldcs((const Whole*)rows[k]);
    }
    return across([&](u32 c) {
      return fold_column(count, [&](u32 k) { return bit_cast<Array<T, N>>(pieces[k])[c]; });
    });
  }

  INLINE void finish(u64 run, const States& states, u64 length) const {
    put((typename Op::Output*)(job.out + run * job.out_pitch_bytes) + column,
        across([&](u32 c) { return finish_run<Op>(job, run, column + c, states[c], length); }));
  }

  INLINE void leave(void* edges, u32 seam, const States& states) const {
    auto* to = (typename Op::State*)edges + seam * job.width + column;
#pragma unroll
    for (u32 c = 0; c < N; c++) {
      if (c < columns) to[c] = states[c];
    }
  }

 private:
  template <class Make>
  static INLINE auto across(Make make) {
    Piece<decltype(make(0u)), N> piece;
#pragma unroll
    for (u32 c = 0; c < N; c++) piece[c] = make(c);
    return piece;
  }

  // `value(k)` is that of row `k`.
  template <class Value>
  INLINE typename Op::State fold_column(u32 count, Value value) const {
    Chunk<T> items = {};
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) items[k] = value(k);
    return Op::fold(Run<T>{items, 0, count, items[0], 0, job.option, DEPTH});
  }

  // For rows that are not aligned, and for the last columns, whose padding must not be read.
  INLINE States fold_each_column(const Array<const T*, DEPTH>& rows, u32 count) const {
    States states = identity();
#pragma unroll 1
    for (u32 c = 0; c < columns; c++) {
      Array<Bits<T>, DEPTH> values = {};
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) {
        if (k < count) values[k] = __ldg((const Bits<T>*)rows[k] + c);
      }
      const auto state = fold_column(count, [&](u32 k) { return bit_cast<T>(values[k]); });
      states = across([&](u32 i) { return i == c ? state : states[i]; });
    }
    return states;
  }

  template <class U>
  INLINE void put(U* to, const Piece<U, N>& piece) const {
    if (columns == N) return void(*(Piece<U, N>*)to = piece);
#pragma unroll
    for (u32 c = 0; c + 1 < N; c++) {
      if (c < columns) to[c] = piece[c];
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

// Writes the results of the empty ones among THREADS runs. Any number of them can lie in one strip.
template <class Lane>
INLINE void finish_empty_runs(const Shape& runs, const Pooling& job, const Lane& lane, u64 first) {
  __shared__ bool empty[THREADS];
  empty[threadIdx.x] = first + threadIdx.x < runs.rows && !runs.length_of(first + threadIdx.x);
  __syncthreads();
#pragma unroll 1
  for (u32 run = lane.strip; run < THREADS; run += job.strips) {
    if (empty[run]) lane.finish(first + run, Lane::identity(), 0);
  }
}

// For each band, the grid has a block for each stack, and then one for every THREADS runs.
template <class Op, class T>
INLINE void pool_stack(const Shape& runs, const Pooling& job) {
  using States = typename Lane<Op, T>::States;
  __shared__ States heads[THREADS], tails[THREADS];
  __shared__ bool restarts[THREADS];
  const u32 stack = blockIdx.x / job.bands, thread = threadIdx.x;
  const Lane<Op, T> lane(job, blockIdx.x % job.bands);
  if (stack >= job.stacks) {
    return finish_empty_runs(runs, job, lane, u64(stack - job.stacks) * THREADS);
  }

  const u64 strip = u64(stack) * job.strips + lane.strip;
  const auto edge = [&](u64 strip) {
    if (!job.strip_runs) return lesser(strip * job.strip_rows, runs.elements);
    return runs.begin_of(lesser(strip * job.strip_runs, runs.rows));
  };
  const u64 first = edge(strip), first_run = job.strip_runs ? strip * job.strip_runs : NO_RUN;
  const u32 rows = lane.columns ? edge(strip + 1) - first : 0;

  // The first run to end in a strip may have begun before it, so that one waits.
  u64 head_run = NO_RUN;
  const auto end = [&](u64 run, const States& states, u32 length) {
    if (job.strip_runs || head_run != NO_RUN) return lane.finish(run, states, length);
    head_run = run;
    heads[thread] = states;
  };
  States tail = walk_strip(runs, lane, first, rows, first_run, end);
  if (job.strip_runs) return;

  // A scan down the stack, which restarts wherever a run ends.
  bool restarted = head_run != NO_RUN;
#pragma unroll 1
  for (u32 distance = 1;; distance *= 2) {
    tails[thread] = tail;
    restarts[thread] = restarted;
    __syncthreads();
    if (distance >= job.strips) break;
    if (distance <= lane.strip && !restarted) {
      tail = lane.merge(tails[thread - distance * job.lanes], tail);
      restarted = restarts[thread - distance * job.lanes];
    }
    __syncthreads();
  }

  if (lane.strip + 1 == job.strips) {
    if (stack + 1 < job.stacks) lane.leave(job.tails, stack, tail);
    if (stack > 0 && lane.column == 0 && !restarted) job.head_runs[stack - 1] = NO_RUN;
  }
  if (head_run == NO_RUN) return;
  States head = heads[thread];
  if (lane.strip > 0) head = lane.merge(tails[thread - job.lanes], head);
  if (stack == 0 || (lane.strip > 0 && restarts[thread - job.lanes])) {
    return lane.finish(head_run, head, runs.length_of(head_run));
  }
  lane.leave(job.heads, stack - 1, head);
  if (lane.column == 0) job.head_runs[stack - 1] = head_run;
}

// Merges `count` states that lie `width` apart. A load past the last repeats it, so none need wait.
template <class Op, class State = typename Op::State>
__device__ __noinline__ State merge_down(State state, const State* next, u64 width, i32 count) {
  constexpr i32 AT_ONCE = sizeof(State) <= 8 ? CHUNK : 8 * CHUNK / sizeof(State);
#pragma unroll 1
  for (; count > 0; count -= AT_ONCE, next += AT_ONCE * width) {
    Array<State, AT_ONCE> loaded;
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
template <class Op, class State = typename Op::State>
INLINE void group_seams(const Pooling& job) {
  const u64 group = thread_in_grid() / job.width, column = thread_in_grid() % job.width;
  if (group >= (job.stacks - 1) / SEAMS_PER_GROUP) return;
  const State* first = (const State*)job.tails + group * SEAMS_PER_GROUP * job.width + column;
  ((State*)job.groups)[thread_in_grid()] =
      merge_down<Op>(Op::identity(), first, job.width, SEAMS_PER_GROUP);
}

// A thread for each column of each seam finishes the first run that ends after it.
template <class Op, class State = typename Op::State>
INLINE void join_stacks(const Shape& runs, const Pooling& job) {
  const u64 seam = thread_in_grid() / job.width, column = thread_in_grid() % job.width;
  if (seam + 1 >= job.stacks || job.head_runs[seam] == NO_RUN) return;
  const u64 run = job.head_runs[seam];
  const State head = ((const State*)job.heads)[thread_in_grid()];

  // Seams up to the first whole group, whole groups, and the seams after them.
  const u32 end = seam + 1;
  State state = Op::identity();
#pragma unroll 1
  for (u32 next = runs.begin_of(run) / (job.strips * job.strip_rows); next < end;) {
    const u32 to_group = SEAMS_PER_GROUP - next % SEAMS_PER_GROUP;
    const bool grouped = job.groups && to_group == SEAMS_PER_GROUP && end - next >= to_group;
    const u32 step = grouped ? SEAMS_PER_GROUP : 1;
    const u32 count = grouped ? (end - next) / SEAMS_PER_GROUP : lesser(end - next, to_group);
    const State* first = (const State*)(grouped ? job.groups : job.tails) + next / step * job.width;
    state = merge_down<Op>(state, first + column, job.width, count);
    next += count * step;
  }
  ((typename Op::Output*)(job.out + run * job.out_pitch_bytes))[column] =
      finish_run<Op>(job, run, column, Op::merge(state, head), runs.length_of(run));
}

}  // namespace serrate

// Declares `name_ELEMENT`, which pools with `Op`, and `name_group_ELEMENT` and `name_join_ELEMENT`,
// which finish what it leaves. With no bound on their blocks, the compiler saves registers by
// making each load wait for the last.
#define POOLING(name, Op)                                                                   \
  KERNEL(name, THREADS, 4)(Shape runs, Pooling job) { pool_stack<Op, ELEMENT>(runs, job); } \
  KERNEL(name##_group, THREADS, 4)(Pooling job) { group_seams<Op>(job); }                   \
  KERNEL(name##_join, THREADS, 4)(Shape runs, Pooling job) { join_stacks<Op>(runs, job); }
