// Totals of integers that report an overflow. The twins of the checked calls in src/ops/.
#include "../arithmetic/products.cuh"
#include "../pool/pool.cuh"
#include "../scan/scan.cuh"
#include "dot.cuh"

using namespace serrate;
using T = ELEMENT;
using Long = Total<T>;

struct RowSum : Reduction<T>, ExactSum<T> {
  static constexpr u32 BLOCKS = 4;
};

struct RowProduct : HeavyReduction<T>, ExactMultiplication<T> {
  using Output = Long;
  static constexpr u32 BLOCKS = 4;
  static INLINE Long finish(State product, Span, u64) { return product.wrapped; }
};

using RowDot = Dot<T, ExactTerms<T>>;

template <class Op>
struct CheckedResults {
  Long* out;
  FirstBad overflow;

  INLINE void operator()(u64 row, typename Op::State state, Span span, u64) const {
    out[row] = Op::finish(state, span, 0);
    if (!Op::fits(state)) overflow.report(row);
  }
};

// Wrapping totals are correct until a row's first overflow, so checking each step finds that one.
template <class Wrapping, class Exact>
struct CheckedScan : Reduction<T, Long>, Wrapping {
  using Output = Long;

  static INLINE Chunk<Long> run(Chunk<Long>& items, u64 total, const Steps& steps) {
    u32 overflows = 0;
    const Chunk<Long> results = map_chunk(Chunk<Long>(items), [&](Long item, u32 k) {
      const Long before = total, after = Wrapping::merge(before, item);
      overflows |= u32(!Exact()(before, item, after)) << k;
      total = steps.ends_row(k) ? Wrapping::identity() : after;
      return steps.exclusive ? before : after;
    });
    if (steps.exclusive) overflows &= ~steps.ends;
    if (overflows) steps.overflow.report(steps.first + __ffs(overflows) - 1);
    return results;
  }
};

struct IsSum {
  INLINE bool operator()(Long a, Long b, Long sum) const { return (sum < a) == (i128(b) < 0); }
};

struct IsProduct {
  INLINE bool operator()(Long a, Long b, Long product) const {
    return (unsigned __int128)a * (unsigned __int128)b == (unsigned __int128)product;
  }
};

using RunningSum = CheckedScan<WrappingAddition<Long>, IsSum>;
using RunningProduct = CheckedScan<WrappingMultiplication<Long>, IsProduct>;

struct PooledSum : ExactSum<T> {
  static constexpr bool CHECKED = true;
};

REDUCTION_INTO(exact_sum, RowSum, CheckedResults<RowSum>)
REDUCTION_INTO(exact_product, RowProduct, CheckedResults<RowProduct>)
REDUCTION_INTO(exact_dot, RowDot, CheckedResults<RowDot>)
SCAN(exact_running_sum, RunningSum)
SCAN(exact_running_product, RunningProduct)
POOLING(exact_pool_sum, PooledSum)
