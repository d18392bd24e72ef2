// A thread's walk through weighted entries.
//
// Unlike pooling, it loads rows with no regard to where runs end, so that short runs keep as many
// loads in flight as long ones. In each round, every lane of a strip reads the indices and weights
// of one batch into shared memory, and then all of them go through all of those.
#pragma once
#include "../common/integers.cuh"
#include "../common/number.cuh"
#include "strips.cuh"
#include "terms.cuh"

namespace serrate {

template <class T>
struct Members {
  Matrix<const T> from;  // whose pitch fits 32 bits
  Integers rows;         // checked row numbers of `from`, or `padding` to skip an entry
  u64 padding;
  Matrix<const T> weights;  // if given, a row for each entry and a column for each head
  u64 head_width;           // or zero, if all columns share a weight
  u64 first_column;         // of this launch, in the whole matrix
};

constexpr u32 NOTHING = ~0u;
constexpr u32 BATCH = 4;

template <class W>
struct Batch {
  Pack<u32, BATCH> rows;  // or NOTHING
  Pack<u32, BATCH> ends;  // the run that ends with each entry, or NOTHING
  Pack<W, BATCH> weights;

  static INLINE Batch* of_block() {
    __shared__ Batch batches[THREADS];
    return batches;
  }
};

// Slots count the entries from `origin` on, of which there are `size`. A thread has DEPTH rows in
// flight, which is at most a batch for each lane of its strip.
template <class T, u32 N, u32 DEPTH>
class Walker {
 public:
  using W = Work<T>;

  template <class Lane>
  INLINE Walker(const Members<T>& members, const Tiling& tiling, const Lane& lane, u64 origin,
                u32 size)
      : members(members),
        tiling(tiling),
        origin(origin),
        size(size),
        works(lane.columns),
        batches(Batch<W>::of_block() + lane.strip),
        from(members.from, 0, lane.column),
        by_head(
            members.weights, origin,
            members.head_width ? (members.first_column + lane.column) / members.head_width : 0) {}

  INLINE u32 round_entries() const { return tiling.lanes * BATCH; }

  // Adds a round's terms to an accumulator, each multiplied by `factor`. `ending(slot)` gives the
  // run that ends there, if any, and `end(run, slot)` is called after that slot. A warp calls it
  // together.
  template <class Accumulator, class Ending, class End>
  INLINE void round(u32 first, Accumulator& accumulator, W factor, Ending ending, End end) const {
    using Row = typename Plain<Pack<T, N>>::Type;
    const u32 own = threadIdx.x % tiling.lanes;
    __syncwarp();
    if (first < size) batches[own * tiling.strips] = read_batch(first + own * BATCH, ending);
    __syncwarp();

    const u32 last = works ? lesser(first + round_entries(), size) : 0;
    const Batch<W>* next = batches;
#pragma unroll 1
    for (u32 slot = first; slot < last; slot += DEPTH, next += DEPTH / BATCH * tiling.strips) {
      const auto staged = [&](auto field) {
        const auto packs =
            make_pack<DEPTH / BATCH>([&](u32 k) { return next[k * tiling.strips].*field; });
        return make_pack<DEPTH>([&](u32 k) { return packs[k / BATCH][k % BATCH]; });
      };
      const auto rows = staged(&Batch<W>::rows);
      Array<Row, DEPTH> values;
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) {
        if (rows[k] != NOTHING) values[k] = __ldg((const Row*)from[rows[k]]);
      }
      auto weights = staged(&Batch<W>::weights);
      if (members.head_width) {
        weights = make_pack<DEPTH>(
            [&](u32 k) { return W(read_only(by_head[lesser(slot + k, last - 1)])); });
      }
      const auto ends = staged(&Batch<W>::ends);
#pragma unroll
      for (u32 k = 0; k < DEPTH; k++) {
        if (rows[k] != NOTHING)
          accumulator.add(weights[k] * factor, widened(bit_cast<Pack<T, N>>(values[k])), slot + k);
        if (ends[k] != NOTHING) end(ends[k], slot + k);
      }
      if ((slot + DEPTH) % CHUNK == 0 || slot + DEPTH >= last) accumulator.settle();
    }
  }

 private:
  template <class Ending>
  INLINE Batch<W> read_batch(u32 first, Ending ending) const {
    const auto entry = [&](u32 k) { return origin + lesser(first + k, size - 1); };
    Batch<W> batch;
    batch.weights = make_pack<BATCH>([](u32) { return W(1); });
    if (members.weights.base && !members.head_width) {
      batch.weights =
          make_pack<BATCH>([&](u32 k) { return W(read_only(members.weights.row(entry(k)))); });
    }
    members.rows.specialized([&](Integers rows) {
      batch.rows = make_pack<BATCH>([&](u32 k) {
        const u64 row = rows[entry(k)];
        return first + k < size && row != members.padding ? u32(row) : NOTHING;
      });
    });
    batch.ends = make_pack<BATCH>([&](u32 k) { return ending(first + k); });
    return batch;
  }

  const Members<T>& members;
  const Tiling& tiling;
  const u64 origin;
  const u32 size;
  const bool works;
  Batch<W>* const batches;
  const NearRows<const T> from, by_head;
};

}  // namespace serrate
