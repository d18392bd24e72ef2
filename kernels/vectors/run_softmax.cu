// Softmax down each run of a matrix's rows. The twin of src/ops/vectors/softmax.rs.
//
// A first kernel reads only the parts of runs at the stacks' edges, so short runs are read once and
// long ones twice. In the last kernel, a block transposes a patch of the matrix in shared memory,
// so that a warp holds one column of one stack, and each lane a chunk of that.
#include "../arithmetic/softmax.cuh"
#include "../normalize/spread.cuh"
#include "boundaries.cuh"
#include "matrix.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;
using Op = Softmax<W>;

struct RunSoftmax {
  Matrix<const T> from;
  Matrix<T> to;  // which may be `from`
  // The join turns each head into its whole run's state.
  Boundaries boundaries;
  u16* ends;  // for each chunk, as `end_bits` gives them
  u32 panels;
  u32 panel_columns, patch_stacks;  // powers of two
  u32 patches_ahead;                // to prefetch
  u64 logarithm;
};

// For each boundary, the last that its open run crosses. Softmax has no other use for this memory.
INLINE u64* last_crossed(const Boundaries& boundaries) { return boundaries.head_runs; }

// Boundaries are merged in `f64`, since a run may span any number of them.
struct Joining : LogSumExp<f64> {
  struct Stored : Op::State {
    INLINE void operator=(Joining::State wide) { greatest = wide.greatest, sum = wide.sum; }
  };

  // Only a rescaling of the running sum compounds its error, and needs the slower exponential.
  static INLINE State merge(State a, Stored b) {
    if (a.greatest < b.greatest) return LogSumExp::merge(a, {b.greatest, b.sum});
    return {a.greatest, a.sum + b.sum * quick_exp(b.greatest - W(a.greatest))};
  }
};

// One column of one stack. A patch has one for each warp, or more if they are narrow.
struct Slab : Staged<T, SOFTMAX_STACK> {
  u128 skew;  // keeps a row's values in different banks
};

constexpr u32 WARPS = THREADS / WARP;
constexpr u32 SLABS = SOFTMAX_PANEL_BYTES / sizeof(T) > WARPS ? SOFTMAX_PANEL_BYTES / sizeof(T)
                                                              : WARPS;

KERNEL(run_softmax_ends, THREADS)(Shape runs, RunSoftmax job) {
  job.ends[thread_in_grid()] = end_bits(Tile(runs, blockIdx.x));
}

// A warp for each panel of each stack, whose lanes take the panel's rows in turn.
KERNEL(run_softmax_edges, THREADS, sizeof(W) == 4 ? 6 : 3)(Shape, RunSoftmax job) {
  const u64 warp = thread_in_grid() / WARP, stack = warp / job.panels;
  if (stack >= job.boundaries.stacks) return;
  const u32 shift = 31 - __clz(job.panel_columns), down = WARP >> shift, own = lane_id() >> shift;
  const u64 column = warp % job.panels * job.panel_columns + (lane_id() & (job.panel_columns - 1));
  const bool exists = column < job.boundaries.width;
  const NearRows rows(job.from, stack * SOFTMAX_STACK, column);

  const auto leave = [&](void* states, u64 boundary, u32 from, u32 to) {
    auto state = Op::identity();
#pragma unroll 1
    for (u32 row = from + own; row < to && exists; row += CHUNK * down) {
      Chunk<W> values;
#pragma unroll
      for (u32 k = 0; k < CHUNK; k++) {
        values[k] = row + k * down < to ? W(read_only(rows[row + k * down])) : -infinity<W>();
      }
      state = Op::merge(state, Op::fold({values, 0, CHUNK}));
    }
#pragma unroll 1
    for (u32 distance = job.panel_columns; distance < WARP; distance *= 2) {
      state = Op::merge(state, shuffle_xor(state, distance));
    }
    if (exists && own == 0) ((Op::State*)states)[boundary * job.boundaries.width + column] = state;
  };

  // The head is the rows up to the first end, and the tail those after the last.
  const u32 ends = job.ends[stack * WARP + lane_id()], closers = __ballot_sync(ALL_LANES, ends);
  const u32 head_end = shuffle(lane_id() * CHUNK + __ffs(ends), __ffs(closers) - 1);
  const u32 tail_begin = shuffle(lane_id() * CHUNK + after_last_end(ends), 31 - __clz(closers));
#pragma unroll 1
  for (u32 is_tail = 0; is_tail < 2; is_tail++) {
    if (is_tail ? stack + 1 == job.boundaries.stacks : stack == 0 || !closers) continue;
    leave(is_tail ? job.boundaries.tails : job.boundaries.heads, stack - 1 + is_tail,
          is_tail && closers ? tail_begin : 0, is_tail ? SOFTMAX_STACK : head_end);
  }
}

KERNEL(run_softmax_group, THREADS, 4)(Boundaries boundaries) {
  group_boundaries<Joining, Joining::Stored>(boundaries);
}

KERNEL(run_softmax_join, THREADS, 4)(Shape runs, Boundaries boundaries) {
  const u64 boundary = thread_in_grid() / boundaries.width,
            column = thread_in_grid() % boundaries.width;
  if (boundary + 1 >= boundaries.stacks) return;
  const Cell cell = cell_of(runs, (boundary + 1) * SOFTMAX_STACK);
  const u64 last_boundary = (runs.begin_of(cell.row + 1) - 1) / SOFTMAX_STACK - 1;
  if (column == 0) last_crossed(boundaries)[boundary] = last_boundary;
  if (last_boundary > boundary) return;
  ((Joining::Stored*)boundaries.heads)[thread_in_grid()] =
      whole_run<Joining, Joining::Stored>(boundaries, boundary, column, cell.row_begin);
}

// Where a block works. A thread moves N columns at a time.
template <u32 N>
class Patch {
 public:
  static constexpr u32 MOVES = SLABS * SOFTMAX_STACK / THREADS / N;

  // Backwards, since the cache still holds what was read last.
  INLINE Patch(const Shape& runs, const RunSoftmax& job)
      : job(job), shift(31 - __clz(job.panel_columns)) {
    const u32 block = gridDim.x - 1 - blockIdx.x;
    first_stack = block / job.panels * job.patch_stacks;
    first_column = block % job.panels * job.panel_columns;
    const u32 all_rows = lesser<u64>(runs.elements - first_row(), job.patch_stacks * SOFTMAX_STACK);
    rows = first_column + own_column() < job.boundaries.width ? all_rows : 0;
  }

  INLINE u64 first_row() const { return u64(first_stack) * SOFTMAX_STACK; }
  INLINE u32 slabs() const { return job.patch_stacks << shift; }
  INLINE u32 stack_of(u32 slab) const { return first_stack + (slab >> shift); }
  INLINE u32 column_of(u32 slab) const { return first_column + (slab & (job.panel_columns - 1)); }

  INLINE bool has(u32 slab) const {
    return slab < slabs() && stack_of(slab) < job.boundaries.stacks &&
           column_of(slab) < job.boundaries.width;
  }

  // Calls `move(k, address, first slab, row in it)` for each of this thread's packs that exists.
  template <class U, class Move>
  INLINE void each_move(const Matrix<U>& matrix, Move move, u64 rows_back = 0) const {
    const NearRows near(matrix, first_row() - rows_back, first_column + own_column());
    const u32 top = threadIdx.x * N >> shift, step = THREADS * N >> shift;
#pragma unroll
    for (u32 k = 0; k < MOVES; k++) {
      const u32 row = top + k * step;
      if (row < rows)
        move(k, near[row], (row / SOFTMAX_STACK << shift) + own_column(), row % SOFTMAX_STACK);
    }
  }

 private:
  INLINE u32 own_column() const { return threadIdx.x * N & (job.panel_columns - 1); }

  const RunSoftmax& job;
  const u32 shift;
  u32 first_stack, first_column, rows;
};

// The totals of a slab's first run, or of the one that it leaves open.
template <class Patch>
INLINE Op::Totals edge_totals(const Patch& patch, const Boundaries& boundaries, u32 slab,
                              bool open) {
  const u32 stack = patch.stack_of(slab);
  if (open ? stack + 1 == boundaries.stacks : stack == 0) return Op::identity();
  const u64 boundary = last_crossed(boundaries)[stack - 1 + open];
  return Op::totals(
      ((const Op::State*)boundaries.heads)[boundary * boundaries.width + patch.column_of(slab)], 0);
}

template <u32 N>
INLINE void rescale(const Shape& runs, const RunSoftmax& job) {
  using Moved = typename Plain<Pack<T, N>>::Type;
  __shared__ Slab slabs[SLABS];
  __shared__ Op::Totals totals[SLABS][2];
  const Patch<N> patch(runs, job);

  Array<Moved, Patch<N>::MOVES> packs;
  patch.each_move(job.from,
                  [&](u32 k, const T* from, u32, u32) { packs[k] = __ldcs((const Moved*)from); });
  const u64 rows_ahead = u64(job.patches_ahead) * job.patch_stacks * SOFTMAX_STACK;
  if (N > 1 && rows_ahead <= patch.first_row()) {
    patch.each_move(job.from, [](u32, const T* from, u32, u32) { prefetch(from); }, rows_ahead);
  }
  const auto ends_of = [&](u32 slab) -> u32 {
    return patch.has(slab) ? job.ends[u64(patch.stack_of(slab)) * WARP + lane_id()] : 0;
  };
  u32 ends = ends_of(warp_id());
  if (const u32 slab = threadIdx.x / 2; patch.has(slab)) {
    totals[slab][threadIdx.x % 2] = edge_totals(patch, job.boundaries, slab, threadIdx.x % 2);
  }
  patch.each_move(job.from, [&](u32 k, const T*, u32 slab, u32 row) {
#pragma unroll
    for (u32 c = 0; c < N; c++) slabs[slab + c][row] = bit_cast<Pack<T, N>>(packs[k])[c];
  });
  __syncthreads();

#pragma unroll 1
  for (u32 slab = warp_id(); slab < SLABS; slab += WARPS) {
    if (slab >= WARPS) ends = ends_of(slab);
    if (!patch.has(slab)) continue;
    WarpSpreader spreader(ends, patch.stack_of(slab) > 0);
    const auto spread = [&](auto op, const Chunk<W>& items, auto field) {
      return spreader.totals<decltype(op)>(items, totals[slab][0].*field, totals[slab][1].*field);
    };
    Chunk<T>& staged = slabs[slab].chunk(lane_id());
    const Chunk<T> chunk = staged;
    const Chunk<W> values = map_chunk(chunk, [](W value, u32) { return value; });
    staged =
        map_chunk(Op::apply(values, spread, job.logarithm), [](W value, u32) { return T(value); });
  }
  __syncthreads();

  patch.each_move(job.to, [&](u32, T* to, u32 slab, u32 row) {
    write_once((Pack<T, N>*)to, make_pack<N>([&](u32 c) { return slabs[slab + c][row]; }));
  });
}

constexpr u32 BLOCKS = sizeof(W) == 4 ? 5 : 2;

KERNEL(run_softmax, THREADS, BLOCKS)(Shape runs, RunSoftmax job) { rescale<PACKED<T>>(runs, job); }
KERNEL(run_softmax_unaligned, THREADS, BLOCKS - 1)(Shape runs, RunSoftmax job) {
  rescale<1>(runs, job);
}
