// Running sums, products and extremes. The twins of src/ops/scan/.
#include "../arithmetic/extremes.cuh"
#include "../arithmetic/products.cuh"
#include "../arithmetic/sums.cuh"
#include "../reduce/reduce.cuh"
#include "scan.cuh"

using namespace serrate;
using T = ELEMENT;

// Runs a monoid whose states are plain numbers.
template <class Op>
struct Merging {
  typename Op::State state = Op::identity();

  INLINE void add(typename Op::State item) { state = Op::merge(state, item); }
  INLINE auto result() const { return state; }
};

// The carry stays apart from the running part, or a large one would swallow small items.
template <class F>
struct Summing {
  F carry = 0, running = 0;

  INLINE void add(F item) { running += item; }
  INLINE F result() const { return carry + running; }
};

// Also runs at a smaller scale, for the results that overflow at their own.
template <class F>
struct SummingTwice {
  static constexpr i32 SHIFT = 64;
  Summing<F> plain, small;

  INLINE void add(F item) { plain.add(item), small.add(item * power_of_two<F>(-SHIFT)); }

  INLINE F result() const {
    return is_finite(plain.result()) ? plain.result() : small.result() * power_of_two<F>(SHIFT);
  }
};

// For factors that pass `is_moderate`. Their product cannot leave the range within a chunk, so the
// carry's exponent is applied as a fixed scale.
template <class F>
struct Multiplying {
  f64 running = 1, scale = 1, more_scale = 1;

  static INLINE Multiplying from(Scaled carry) {
    const i32 first = clamped<i64>(carry.exponent, 1000);
    const i32 second = clamped<i64>(carry.exponent - first, 1000);
    return {carry.value, power_of_two<f64>(first), power_of_two<f64>(second)};
  }

  INLINE void add(F item) { running *= item; }
  INLINE F result() const {
    return sizeof(F) == 4 ? running * scale : running * scale * more_scale;
  }
};

template <class F>
struct MultiplyingScaled {
  Scaled running = {1, 0};

  INLINE void add(F item) { running = running * as_scaled(item).normalized(); }
  INLINE F result() const { return f64(running); }
};

template <class Wrapping>
struct IntegerScan : Reduction<T, u64>, Wrapping {
  using Output = u64;

  static INLINE Chunk<u64> run(Chunk<u64>& items, u64 carry, const Steps& steps) {
    return steps.along(items, Merging<Wrapping>{carry});
  }
};

template <class F>
struct FloatSumScan : Reduction<T, F>, FloatAddition<F> {
  using Output = F;

  static INLINE Chunk<F> run(Chunk<F>& items, typename FloatAddition<F>::State carry,
                             const Steps& steps) {
    const Summing<F> plain = {F(f64(carry))};
    const Chunk<F> results = steps.along(items, plain);
    F nan_unless_finite = 0;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) nan_unless_finite = fma(results[k], F(0), nan_unless_finite);
    if (LIKELY(nan_unless_finite == 0)) return results;

    const F small = f64(as_scaled(carry) * Scaled{1, -SummingTwice<F>::SHIFT});
    run_in_place(items.items, SummingTwice<F>{plain, {small}}, steps.ends, steps.exclusive);
    return items;
  }
};

template <class F>
struct FloatProductScan : Reduction<T, F>, FloatMultiplication<F> {
  using Output = F;
  static constexpr u32 BLOCKS = sizeof(F) == 4 ? 6 : 3;

  // Whether the product of a chunk of such factors is zero, or between 2^-481 and 2^481.
  static INLINE bool is_moderate(F factor) {
    return (fabs(factor) < F(0x1p30)) & ((fabs(factor) > F(0x1p-30)) | (factor == 0));
  }

  static INLINE Chunk<F> run(Chunk<F>& items, Scaled carry, const Steps& steps) {
    const Chunk<F> factors = items;
    bool moderate = true;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) moderate &= is_moderate(factors[k]);
    if (LIKELY(moderate)) return steps.along(factors, Multiplying<F>::from(carry.normalized()));
    run_in_place(items.items, MultiplyingScaled<F>{carry}, steps.ends, steps.exclusive);
    return items;
  }
};

using RunningSum =
    Either<Number<T>::FLOAT, FloatSumScan<Work<T>>, IntegerScan<WrappingAddition<u64>>>;
using RunningProduct =
    Either<Number<T>::FLOAT, FloatProductScan<Work<T>>, IntegerScan<WrappingMultiplication<u64>>>;

struct RunningExtreme : GreatestKey<T> {
  using Output = T;
  static constexpr u32 BLOCKS = resident_blocks<T>;

  static INLINE Chunk<T> run(Chunk<Item>& keys, State carry, const Steps& steps) {
    return map_chunk(steps.along(keys, Merging<GreatestKey<T>>{carry}),
                     [&](State key, u32) { return from_order_key<T>(key, steps.option); });
  }
};

SCAN(running_sum, RunningSum)
SCAN(running_product, RunningProduct)
SCAN(running_extreme, RunningExtreme)
