// Weighted bags, which are a sparse matrix times a dense one. The twin of src/ops/vectors/bags/.
//
// A stack is one tile of entries, or else a few whole runs.
#include "bag_totals.cuh"
#include "bag_walk.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

struct Bagging {
  Members<T> members;
  Matrix<T> out;
  Matrix<u64> winners;  // if wanted
  const f64* counts;    // what means divide by, if not the runs' lengths
  Boundaries boundaries;
  Tiling tiling;
  u64 option;
};

template <u32 N, class Result>
INLINE void put(T* to, Result result) {
  write_once((Pack<T, N>*)to, make_pack<N>([&](u32 c) { return T(result(c)); }));
}

// Sums, or with the option set means.
struct Sums : Add<SumOf<W>> {
  template <u32 N>
  static INLINE void finish(const Shape&, const Bagging& job, u64 run, u64 column,
                            const Pack<State, N>& sums, u64 length) {
    const u64 count = job.counts ? job.counts[run] : length;
    put<N>(job.out.row(run) + column, [&](u32 c) {
      return job.option ? W(Mean<T>::finish(sums[c], {0, count}, 0)) : W(f64(sums[c]));
    });
  }
};

// Maxima, or with the option set minima.
struct Extremes : Winner<W> {
  static INLINE W sign(const Bagging& job) { return job.option ? -1 : 1; }

  template <u32 N>
  static INLINE void finish(const Shape& runs, const Bagging& job, u64 run, u64 column,
                            const Pack<State, N>& best, u64) {
    put<N>(job.out.row(run) + column, [&](u32 c) { return best[c].term * sign(job); });
    if (!job.winners.base) return;
    const u64 begin = runs.begin_of(run);
    *(Pack<u64, N>*)(job.winners.row(run) + column) = make_pack<N>(
        [&](u32 c) { return best[c].entry == NO_POSITION ? NO_POSITION : best[c].entry - begin; });
  }
};

template <class Op, u32 N>
struct BagLane : Lane<Op, N> {
  using States = typename Lane<Op, N>::States;
  const Shape& runs;
  const Bagging& job;

  INLINE BagLane(const Shape& runs, const Bagging& job)
      : Lane<Op, N>(job.tiling, job.boundaries.width), runs(runs), job(job) {}

  INLINE void finish(u64 run, const States& states, u64 length) const {
    if (this->columns) Op::finish(runs, job, run, this->column, states, length);
  }

  // The first run to end in a strip may have begun before it, so its states wait here.
  static INLINE States& head() {
    __shared__ States heads[THREADS];
    return heads[threadIdx.x];
  }
};

// What a strip leaves for `join_strips`.
template <class States>
struct Walked {
  States tail;
  u32 head_run;
  bool is_doubtful;
};

// `finish(run, accumulator, length)` takes each run that lies within the strip.
template <class Accumulator, u32 DEPTH, class Lane, class Finish>
INLINE Walked<typename Lane::States> walk(const Lane& lane, const Tile& tile, W factor,
                                          Finish finish) {
  const Bagging& job = lane.job;
  const Walker<T, Lane::COLUMNS, DEPTH> walker(job.members, job.tiling, lane, tile.begin,
                                               tile.size);
  const auto ending = [&](u32 slot) {
    const u32 run = staging<u32>()[slot],
              next = slot + 1 < TILE ? staging<u32>()[slot + 1] : tile.rows;
    return run == next ? NOTHING : run;
  };
  Accumulator accumulator;
  u32 head_run = NOTHING, run_begin = lane.strip * job.tiling.strip_rows;
  bool is_doubtful = false;
  const auto end = [&](u32 run, u32 slot) {
    is_doubtful |= accumulator.is_doubtful();
    if (head_run == NOTHING) {
      head_run = run, lane.head() = accumulator.states(tile.begin);
    } else {
      finish(run, accumulator, slot + 1 - run_begin);
    }
    accumulator = {}, run_begin = slot + 1;
  };
#pragma unroll 1
  for (u32 round = 0, first = run_begin; round < CHUNK / BATCH;
       round++, first += walker.round_entries()) {
    walker.round(first, accumulator, factor, ending, end);
  }
  return {accumulator.states(tile.begin), head_run, is_doubtful || accumulator.is_doubtful()};
}

template <class Accumulator, u32 DEPTH, class Lane>
INLINE auto walk_by_states(const Lane& lane, const Tile& tile, W factor) {
  return walk<Accumulator, DEPTH>(
      lane, tile, factor, [&](u32 run, const Accumulator& accumulator, u32 length) {
        lane.finish(tile.first_row + run, accumulator.states(tile.begin), length);
      });
}

template <u32 N>
__device__ __noinline__ Walked<Pack<Sums::State, N>> walk_again(Shape runs, Bagging job) {
  const BagLane<Sums, N> lane(runs, job);
  return walk_by_states<WideSums<W, N>, BATCH>(lane, Tile(runs, lane.stack), 1);
}

template <u32 DEPTH, u32 N>
INLINE auto walk_strip(const BagLane<Sums, N>& lane, const Tile& tile) {
  using Accumulator = QuickSums<W, N>;
  const Bagging& job = lane.job;
  const NearRows out(job.out, tile.first_row, lane.column);
  const auto finish = [&](u32 run, const Accumulator& sums, u32 length) {
    T* const to = out[run];
    if (!job.option) return put<N>(to, [&](u32 c) { return sums.result(c); });
    const W count = job.counts ? W(job.counts[tile.first_row + run]) : length;
    put<N>(to, [&](u32 c) { return sums.result(c, count); });
  };
  const auto walked = walk<Accumulator, DEPTH>(lane, tile, Accumulator::SCALE, finish);
  if (LIKELY(!__any_sync(ALL_LANES, walked.is_doubtful))) return walked;
  return walk_again<N>(lane.runs, job);
}

template <u32 DEPTH, u32 N>
INLINE auto walk_strip(const BagLane<Extremes, N>& lane, const Tile& tile) {
  return walk_by_states<Winners<W, N>, DEPTH>(lane, tile, Extremes::sign(lane.job));
}

// Writes each slot's run, and ends with a barrier. Slots past the last entry get the open run.
INLINE void index_runs(const Tile& tile, Staged<u32>& run_of) {
  if (tile.shape.ragged) return index_rows(tile, run_of);
#pragma unroll 1
  for (u32 k = 0; k < CHUNK; k++) {
    run_of.striped(k) = lesser(tile.uniform.holding(striped_slot(k)), tile.rows);
  }
  __syncthreads();
}

template <class Op, u32 N, u32 DEPTH = BATCH>
INLINE void bag_stack(const Shape& runs, const Bagging& job) {
  const BagLane<Op, N> lane(runs, job);
  if (lane.stack >= job.boundaries.stacks)
    return finish_empty_runs(runs, job.tiling, job.boundaries, lane);
  const Tile tile(runs, lane.stack);
  if (const Members<T>& members = job.members; chunk_begin() < tile.size) {
    const u64 entry = tile.begin + chunk_begin();
    prefetch(offset_bytes(members.rows.values, entry * members.rows.index_type.bytes));
    if (members.weights.base) prefetch(members.weights.row(entry));
  }
  index_runs(tile, staging<u32>());
  const auto walked = walk_strip<DEPTH>(lane, tile);

  __syncthreads();
  using States = decltype(walked.tail);
  static_assert(THREADS * sizeof(States) <= sizeof(Staged<u32>));
  const u64 head_run = walked.head_run == NOTHING ? NO_RUN : tile.first_row + walked.head_run;
  join_strips(runs, job.tiling, job.boundaries, lane, head_run, lane.head(), walked.tail,
              (States*)&staging<u32>());
}

// A strip's part of a run that `tiling.strip_rows` strips take in turn, a round at a time.
template <class Accumulator, u32 DEPTH, class Lane>
INLINE Accumulator walk_run(const Lane& lane, u64 run, W factor) {
  const Tiling& tiling = lane.job.tiling;
  const u64 begin = lane.runs.begin_of(lesser(run, lane.runs.rows));
  const u32 length = lane.runs.begin_of(lesser(run + 1, lane.runs.rows)) - begin;
  const Walker<T, Lane::COLUMNS, DEPTH> walker(lane.job.members, tiling, lane, begin, length);
  Accumulator accumulator;
#pragma unroll 1
  for (u32 first = lane.strip % tiling.strip_rows * walker.round_entries();
       __any_sync(ALL_LANES, first < length); first += tiling.strip_rows * walker.round_entries()) {
    walker.round(first, accumulator, factor, [](u32) { return NOTHING; }, [](u32, u32) {});
  }
  return accumulator;
}

template <u32 N>
__device__ __noinline__ Pack<Sums::State, N> walk_run_again(Shape runs, Bagging job, u64 run) {
  return walk_run<WideSums<W, N>, BATCH>(BagLane<Sums, N>(runs, job), run, 1).states(0);
}

// For runs of similar lengths that are not short. They all start together, and so if their entries
// ascend, they need each row of the matrix at about the same time, and find it in the cache.
template <u32 N, u32 DEPTH>
INLINE void sum_whole_runs(const Shape& runs, const Bagging& job) {
  const BagLane<Sums, N> lane(runs, job);
  const u32 parts = job.tiling.strip_rows, part = lane.strip % parts;
  const u64 run = (u64(lane.stack) * job.tiling.strips + lane.strip) / parts;
  const auto quick = walk_run<QuickSums<W, N>, DEPTH>(lane, run, TERM_SCALE<W>);
  auto sums = quick.states(0);
  if (!LIKELY(!__any_sync(ALL_LANES, quick.is_doubtful())))
    sums = walk_run_again<N>(runs, job, run);
#pragma unroll 1
  for (u32 distance = parts / 2; distance > 0; distance /= 2) {
    if (part / distance == 1) lane.head() = sums;
    __syncthreads();
    if (part < distance) sums = lane.merge(sums, (&lane.head())[distance * job.tiling.lanes]);
  }
  if (part == 0 && run < runs.rows) lane.finish(run, sums, runs.length_of(run));
}

// Halves have twice the sums to hold, and so fewer rows in flight.
constexpr u32 DEPTH = sizeof(T) == 2 ? BATCH : 2 * BATCH, BLOCKS = sizeof(T) == 2 ? 4 : 3;

// A thread takes the columns of the widest access, of half that, or one column.
KERNEL(bag_sums, THREADS, BLOCKS)(Shape runs, Bagging job) {
  bag_stack<Sums, PACKED<T>, DEPTH>(runs, job);
}
KERNEL(bag_sums_half_pack, THREADS, 4)(Shape runs, Bagging job) {
  bag_stack<Sums, PACKED<T> / 2, 2 * BATCH>(runs, job);
}
KERNEL(bag_sums_unaligned, THREADS, 4)(Shape runs, Bagging job) { bag_stack<Sums, 1>(runs, job); }
KERNEL(sum_whole_runs, THREADS, BLOCKS)(Shape runs, Bagging job) {
  sum_whole_runs<PACKED<T>, DEPTH>(runs, job);
}

// Four columns, or two of `f64`; or one.
KERNEL(bag_extremes, THREADS, 4)(Shape runs, Bagging job) {
  bag_stack<Extremes, PACKED<W>>(runs, job);
}
KERNEL(bag_extremes_unaligned, THREADS, 4)(Shape runs, Bagging job) {
  bag_stack<Extremes, 1>(runs, job);
}

#define JOINING(name, Op)                                                                       \
  KERNEL(name##_group, THREADS, 4)(Boundaries boundaries) { group_boundaries<Op>(boundaries); } \
  KERNEL(name##_join, THREADS, 4)(Shape runs, Bagging job) {                                    \
    join_boundaries<Op>(runs, job.boundaries, [&](u64 run, u64 column, Op::State state) {       \
      Op::finish(runs, job, run, column, Pack<Op::State, 1>{{{state}}}, runs.length_of(run));   \
    });                                                                                         \
  }

JOINING(bag_sums, Sums)
JOINING(bag_extremes, Extremes)
