// A dot product for each entry of a pattern. The twin of src/ops/vectors/dots.rs.
//
// A team of lanes takes one attention head of a few neighbouring entries at a time. Those mostly
// lie in one row of the pattern, and then share their loads of the left matrix.
#include "../common/positions.cuh"
#include "matrix.cuh"
#include "terms.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

struct Dotting {
  // A row for each of the pattern's rows, and for each of its columns. Their pitches fit 32 bits.
  Matrix<const T> left, right;
  Listed columns;  // already checked
  Matrix<T> out;   // a row for each entry
  u32 head_width, heads;
  u32 lanes;          // in a team: a power of two, up to a warp
  u32 block_entries;  // a power of two
};

constexpr W SCALE = TERM_SCALE<W>;

// A lane adds up at most this many packs in the working type, which bounds the error.
constexpr u32 MOST_QUICK_STEPS = 16;

template <u32 DEPTH>
struct Batch {
  Pack<u32, DEPTH> runs, columns;  // `runs` are counted from the tile's first row
};

// Entries past the last repeat it.
template <u32 DEPTH>
INLINE Batch<DEPTH> read_batch(const Dotting& job, const Tile& tile, u32 first) {
  Batch<DEPTH> batch;
  const auto slot = [&](u32 k) { return lesser(first + k, tile.size - 1); };
  if (job.columns.rows.gapless()) {
    job.columns.from(tile, 0).specialized([&](Integers columns) {
      batch.columns = make_pack<DEPTH>([&](u32 k) { return u32(columns[slot(k)]); });
    });
  } else {
    batch.columns =
        make_pack<DEPTH>([&](u32 k) { return u32(job.columns.from(tile, slot(k))[0]); });
  }
  u32 run = 0, end = 0;
  batch.runs = make_pack<DEPTH>([&](u32 k) {
    if (end <= slot(k)) run = tile.search(slot(k)), end = run < tile.rows ? tile.end_of(run) : TILE;
    return run;
  });
  return batch;
}

// This lane's part of each dot product, SCALE times too large.
template <u32 N, bool ONE_RUN, u32 DEPTH>
INLINE Pack<W, DEPTH> quick_sums(const NearRows<const T>& left, const NearRows<const T>& right,
                                 const Batch<DEPTH>& batch, u32 width, u32 step) {
  constexpr u32 LEFTS = ONE_RUN ? 1 : DEPTH;
  Pack<W, DEPTH> sums = {};
#pragma unroll 1
  for (u32 at = 0; at < width; at += step) {
    const auto rights =
        make_pack<DEPTH>([&](u32 k) { return read_pack<N>(right[batch.columns[k]] + at); });
    const auto lefts =
        make_pack<LEFTS>([&](u32 k) { return read_pack<N>(left[batch.runs[k]] + at); });
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      const auto a = widened(lefts[k % LEFTS]), b = widened(rights[k]);
      W sum = a[0] * SCALE * b[0];
#pragma unroll
      for (u32 c = 1; c < N; c++) sum = fma(a[c] * SCALE, b[c], sum);
      sums[k] += sum;
    }
  }
  return sums;
}

// Adds up the team's sums, and calls `use(k, sum)` in one lane for each. At each step a lane gives
// half of its sums away, which takes far fewer shuffles than adding each up by itself.
template <u32 COUNT, class Use>
INLINE void share_out(const Pack<W, COUNT>& sums, u32 lanes, u32 first, Use use) {
  if constexpr (COUNT > 1) {
    if (lanes > 1) {
      const bool upper = threadIdx.x & lanes / 2;
      const auto kept = make_pack<COUNT / 2>([&](u32 k) {
        const W low = sums[k], high = sums[k + COUNT / 2];
        return (upper ? high : low) + shuffle_xor(upper ? low : high, lanes / 2);
      });
      return share_out(kept, lanes / 2, first + upper * (COUNT / 2), use);
    }
#pragma unroll
    for (u32 k = 0; k < COUNT; k++) use(first + k, sums[k]);
  } else {
    W sum = sums[0];
#pragma unroll 1
    for (u32 distance = lanes / 2; distance > 0; distance /= 2) sum += shuffle_xor(sum, distance);
    if ((threadIdx.x & (lanes - 1)) == 0) use(first, sum);
  }
}

// A whole dot product, at any magnitude and width. A warp calls it together.
template <u32 N>
__device__ __noinline__ W exact_dot(const T* left, const T* right, u32 width, u32 lanes) {
  SumOf<W> sum = {};
#pragma unroll 2
  for (u32 at = 0; at < width; at += lanes * N) {
    const auto a = read_pack<N>(left + at), b = read_pack<N>(right + at);
#pragma unroll
    for (u32 c = 0; c < N; c++) sum = sum + as_sum<W>(f64(W(a[c])) * f64(W(b[c])));
  }
#pragma unroll 1
  for (u32 distance = 1; distance < lanes; distance *= 2) sum = sum + shuffle_xor(sum, distance);
  return f64(sum);
}

template <u32 N, u32 DEPTH = 4>
INLINE void dot_entries(const Shape& pattern, const Dotting& job) {
  __shared__ Batch<DEPTH> batches[DOT_ENTRIES / DEPTH];
  const u64 first = u64(blockIdx.x) * job.block_entries;
  const Tile tile(pattern, first / TILE);
  const u32 entries = lesser<u64>(pattern.elements - first, job.block_entries);
  if (first % TILE == 0) tile.prefetch_plan(), job.columns.prefetch(tile);
  if (threadIdx.x * DEPTH < entries) {
    batches[threadIdx.x] = read_batch<DEPTH>(job, tile, first % TILE + threadIdx.x * DEPTH);
  }
  __syncthreads();

  // Neighbouring teams take neighbouring heads, and then neighbouring entries.
  const u32 shift = 31 - __clz(job.lanes), step = job.lanes * N;
  const u32 teams = THREADS >> shift, team = threadIdx.x >> shift,
            column = (threadIdx.x & (job.lanes - 1)) * N;
  const u32 across = lesser(job.heads, teams), down = teams / across, own = team / across;
#pragma unroll 1
  for (u32 first_head = 0; first_head < job.heads; first_head += across) {
    const u32 head = first_head + (team - own * across), begin = head * job.head_width + column;
    const bool works = own < down && head < job.heads;
    const u32 width = works && column < job.head_width ? job.head_width - column : 0;
    const NearRows left(job.left, tile.first_row, begin), right(job.right, 0, begin);
    const NearRows out(job.out, first, head);
#pragma unroll 1
    for (u32 entry = own * DEPTH; entry - own * DEPTH < entries; entry += down * DEPTH) {
      const u32 count = works && entry < entries ? entries - entry : 0;
      const Batch<DEPTH>& staged = batches[lesser(entry, entries - 1) / DEPTH];
      bool is_doubtful = job.head_width > MOST_QUICK_STEPS * step;
      if (!is_doubtful) {
        const Batch<DEPTH> batch = staged;
        const auto sums = __all_sync(ALL_LANES, batch.runs[0] == batch.runs[DEPTH - 1])
                              ? quick_sums<N, true>(left, right, batch, width, step)
                              : quick_sums<N, false>(left, right, batch, width, step);
        share_out(sums, job.lanes, 0, [&](u32 k, W sum) {
          is_doubtful |= !is_finite(sum);
          if (k < count) *out[entry + k] = T(sum * (1 / SCALE));
        });
      }
      if (LIKELY(!__any_sync(ALL_LANES, is_doubtful))) continue;
      __syncwarp();
#pragma unroll 1
      for (u32 k = 0; k < DEPTH; k++) {
        const W dot =
            exact_dot<N>(left[staged.runs[k]], right[staged.columns[k]], width, job.lanes);
        if (k < count && column == 0) *out[entry + k] = T(dot);
      }
    }
  }
}

// A lane takes the columns of the widest access, of half that, or one column.
KERNEL(entry_dots, THREADS, 4)(Shape pattern, Dotting job) { dot_entries<PACKED<T>>(pattern, job); }
KERNEL(entry_dots_half_pack, THREADS, 4)(Shape pattern, Dotting job) {
  dot_entries<PACKED<T> / 2>(pattern, job);
}
KERNEL(entry_dots_unaligned, THREADS, 4)(Shape pattern, Dotting job) {
  dot_entries<1>(pattern, job);
}
