// What a row program needs besides the plain operations, to run step by step. Each thread takes a
// lane: one iteration of the open loops. The twins of src/program/stepwise/cpu.rs.
#include "../common/block.cuh"
#include "../common/integers.cuh"
#include "effects.cuh"
#include "folds.cuh"

using namespace serrate;

UNTYPED_KERNEL(load_lanes, THREADS)
(u64 lanes, u32 bytes, const void* base, const u64* at, const u8* valid, void* out) {
  const IndexType word = {bytes, false};
  const u64 lane = thread_in_grid();
  if (lane < lanes) word.write(out, lane, !valid || valid[lane] ? word.read(base, at[lane]) : 0);
}

UNTYPED_KERNEL(write_lanes, THREADS)
(u64 lanes, u32 bytes, Action action, u64* base, const u64* at, const u64* values) {
  const IndexType word = {bytes, false};
  const u64 lane = thread_in_grid();
  if (lane >= lanes) return;
  if (action == Action::STORE) word.write(base, at[lane], word.read(values, lane));
  if (action == Action::TALLY) atomicAdd(base + at[lane], values[lane]);
  if (action == Action::REPORT) FirstBad{base}.report(values[lane]);
}

// How many of the ascending `numbers` are less than `limit`.
INLINE u64 count_below(const u64* numbers, u64 count, u64 limit) {
  u64 below = 0;
  for (; count > 0; count /= 2) {
    if (numbers[below + count / 2] < limit) below += count - count / 2;
  }
  return below;
}

// Finds the loop that each of iterations `first..first + lanes` belongs to. The iterations of all
// `loops` are numbered together, and `firsts` has each loop's first.
UNTYPED_KERNEL(find_parents, THREADS)
(u64 lanes, u64 first, const u64* firsts, u64 loops, u64* parents) {
  const u64 lane = thread_in_grid();
  if (lane >= lanes) return;
  parents[lane] = count_below(firsts, loops, first + lane + 1) - 1;
}

// Keeps what rounding loses, so that a sum hardly depends on how its values were batched.
struct CompensatedSum {
  f64 sum = 0, lost = 0;

  INLINE void take(f64 value, u64) {
    const f64 next = sum + value, share = next - sum;
    lost += (sum - (next - share)) + (value - share);
    sum = next;
  }

  INLINE void merge(CompensatedSum other) { take(other.sum, 0), lost += other.lost; }
  INLINE f64 result() const { return is_finite(lost) ? sum + lost : sum; }
};

// The lanes of one owner are neighbours. A state is the two words of a fold.
struct Folding {
  u64 lanes;
  const u64 *owners, *values, *places;
  u64 *first_words, *second_words, *results;

  // A warp takes each owner.
  template <class Fold, class T>
  INLINE void run() const {
    const u64 owner = thread_in_grid() / WARP;
    if (owner < owners[0] || owner > owners[lanes - 1]) return;
    const u64 begin = count_below(owners, lanes, owner),
              end = count_below(owners, lanes, owner + 1);
    Fold fold;
    for (u64 lane = begin + lane_id(); lane < end; lane += WARP) {
      fold.take(bit_cast<T>(values[lane]), places[lane]);
    }
    for (u32 distance = 1; distance < WARP; distance *= 2) {
      fold.merge(shuffle(fold, lane_id() ^ distance));
    }
    if (lane_id() > 0) return;
    u64 words[] = {first_words[owner], second_words[owner]};
    Fold state;
    memcpy(&state, words, sizeof state);
    state.merge(fold);
    memcpy(words, &state, sizeof state);
    first_words[owner] = words[0], second_words[owner] = words[1];
    results[owner] = bit_cast<u64>(state.result());
  }

  template <class T>
  INLINE void run(Reduction reduction) const {
    if (reduction == Reduction::SUM) run<Either<Same<T, f64>, CompensatedSum, SumFold<T>>, T>();
    if (reduction == Reduction::PRODUCT) run<ProductFold<T>, T>();
    if (reduction == Reduction::MINIMUM) run<MinimumFold<T>, T>();
    if (reduction == Reduction::MAXIMUM) run<MaximumFold<T>, T>();
    if (reduction == Reduction::LEAST) run<LeastFold<T>, T>();
    if (reduction == Reduction::GREATEST) run<GreatestFold<T>, T>();
  }
};

UNTYPED_KERNEL(fold_lanes, THREADS)(Folding folding, Reduction reduction, DType dtype) {
  if (dtype == DType::f64) folding.run<f64>(reduction);
  if (dtype == DType::i64) folding.run<i64>(reduction);
  if (dtype == DType::u64) folding.run<u64>(reduction);
}
